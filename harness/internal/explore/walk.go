package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// node is a schedule to run: its first moves are given, and then no client is interrupted.
type node struct {
	schedule
	// rank is its scenario's place in the workload's list.
	rank int
	// cost counts its preemptions, and its hazard as one more.
	cost int
}

// walk runs every schedule of one strategy under one hazard, the cheapest
// first. So each runs once, and the first violation is among the simplest.
type walk struct {
	*subject
	hazard history.Hazard
	count  int
	tally  workloads.Tally
	// deadlock is the first one met. The walk goes on, since a violation would say more.
	deadlock *trace
	// strikes collects, during the walk of contention, where each other hazard's walk starts.
	strikes map[history.Hazard][]node
}

// workers is how many schedules run at a time, each on its own key.
func (w *walk) workers() int {
	switch {
	case w.hazard == history.ScriptFlush:
		return 1 // the cache is the whole server's
	case w.entrant.Strategy.ServerClock:
		return 48 // they mostly sleep
	}
	return 6
}

func (w *walk) explore(ctx context.Context, pending []node) (results.Exploration, error) {
	found := results.Exploration{Subject: w.entrant.Under(w.hazard)}
	err := w.run(ctx, pending, &found)
	found.Schedules = w.count
	if errors.Is(err, client.ErrKilledScript) {
		found.Result = checker.Result{Verdict: checker.Undecided, Explanation: err.Error()}
	} else if err != nil {
		return results.Exploration{}, err
	}
	return found, err
}

func (w *walk) run(ctx context.Context, pending []node, found *results.Exploration) error {
	for len(pending) > 0 {
		slices.SortStableFunc(pending, func(a, b node) int { return cmp.Or(a.cost-b.cost, a.rank-b.rank) })
		size := 0
		for size < len(pending) && pending[size].cost == pending[0].cost && w.count+size < w.Bounds.Schedules {
			size++
		}
		if size == 0 {
			found.Result = checker.Result{Verdict: checker.Undecided, Explanation: fmt.Sprintf(
				"no violation in %d schedules, but there are more: raise --max-schedules", w.count)}
			return nil
		}
		wave, rest := pending[:size], slices.Clone(pending[size:])
		outcomes, err := w.runWave(ctx, wave)
		if err != nil {
			return err
		}
		if failed := worstOf(wave, outcomes); failed != nil {
			return w.conclude(ctx, failed, found)
		}
		for i := range outcomes {
			rest = w.branch(rest, wave[i], outcomes[i].points)
		}
		pending = rest
	}
	if w.deadlock != nil {
		return w.conclude(ctx, w.deadlock, found)
	}
	found.Result = w.entrant.Workload.Sufficiency(&w.tally)
	return nil
}

// outcome is what is kept of a schedule's run. Only one that did not pass keeps its whole trace.
type outcome struct {
	points []point
	failed *trace
}

// runWave runs the nodes in batches, and stops after the first batch with a
// failure. Batches have a fixed size, so the count is the same every time.
func (w *walk) runWave(ctx context.Context, wave []node) ([]outcome, error) {
	var outcomes []outcome
	for batch := range slices.Chunk(wave, 48) {
		traces := make([]*trace, len(batch))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(w.workers())
		for i, n := range batch {
			group.Go(func() (err error) {
				traces[i], err = w.performInTime(ctx, n.schedule, w.scouts(n))
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, w.diagnose(err)
		}
		failed := false
		for _, t := range traces {
			w.count++
			w.tally.Add(t.history.Ops)
			o := outcome{points: t.points}
			if t.deadlocked {
				w.deadlock = cmp.Or(w.deadlock, t)
			} else if t.result.Verdict != checker.Pass {
				o.failed, failed = t, true
			}
			outcomes = append(outcomes, o)
		}
		if failed {
			break
		}
	}
	return outcomes, nil
}

// worstOf picks the failure to report: a violation, with damage to show, in the simplest scenario, and short.
func worstOf(wave []node, outcomes []outcome) (worst *trace) {
	var least []int
	for i, o := range outcomes {
		if o.failed == nil {
			continue
		}
		key := []int{1, -min(len(o.failed.result.Damage), 1), wave[i].rank, len(o.failed.events)}
		if o.failed.result.Verdict == checker.Violation {
			key[0] = 0
		}
		if worst == nil || slices.Compare(key, least) < 0 {
			worst, least = o.failed, key
		}
	}
	return worst
}

// scouts reports whether a hazard could be added to the node within the bounds.
func (w *walk) scouts(n node) bool {
	// A scenario that waits before its race belongs to expiry from the start.
	unstruck := w.hazard == history.Contention || w.hazard == history.Expiry && !n.strikes(history.Expiry)
	return unstruck && n.cost < w.Bounds.Preemptions
}

// branch adds the schedules that leave a finished one at some point after its given moves.
func (w *walk) branch(pending []node, parent node, points []point) []node {
	child := func(at int, next move, cost int) node {
		moves := make([]move, at, at+1)
		for i := range moves {
			moves[i] = points[i].taken
		}
		return node{schedule{Scenario: parent.Scenario, Moves: append(moves, next)}, parent.rank, cost}
	}
	given := len(parent.Moves)
	for at := max(given-1, 0); at < len(points); at++ {
		p := &points[at]
		if at >= given {
			for _, other := range p.others {
				if cost := parent.cost + p.switchCost; cost <= w.Bounds.Preemptions {
					pending = append(pending, child(at, move{Client: other}, cost))
				}
			}
		}
		if !w.scouts(parent) {
			continue
		}
		if w.strikes == nil {
			w.strikes = map[history.Hazard][]node{}
		}
		for _, strike := range p.strikes {
			if struck := child(at, strike, parent.cost+1); strike.Hazard == w.hazard {
				pending = append(pending, struck)
			} else {
				w.strikes[strike.Hazard] = append(w.strikes[strike.Hazard], struck)
			}
		}
	}
	return pending
}

// conclude reports a failed schedule, made as short as it can be.
func (w *walk) conclude(ctx context.Context, t *trace, found *results.Exploration) (err error) {
	if t.result.Verdict == checker.Violation || t.deadlocked {
		if t, err = w.shrink(ctx, t); err != nil {
			return err
		}
		if err := w.Site.Intact(); err != nil {
			return err
		}
	}
	found.Result = t.result
	found.Transcript, err = w.keep(t, w.hazard)
	return err
}

// shrink drops one action after another, for as long as the same harm is done.
func (w *walk) shrink(ctx context.Context, t *trace) (*trace, error) {
	for action := range slices.Backward(t.scenario.Actions()) {
		shorter, err := w.perform(ctx, t.without(action))
		if err != nil {
			return nil, err
		}
		if shorter.deadlocked == t.deadlocked && shorter.result.Harm == t.result.Harm && len(shorter.events) <= len(t.events) {
			t = shorter
		}
	}
	return t, nil
}
