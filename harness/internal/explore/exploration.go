package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/judge"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/explore/search"
	"github.com/atombench/atombench/harness/internal/explore/survey"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// exploration is one strategy under all its hazards.
type exploration struct {
	*Explorer
	found     *survey.Findings
	generator *scenario.Generator
	// races are the scenarios to search. The first few, up to written, came whole from the workload or a file.
	races   []workloads.Scenario
	written int
	// closed are the same with what follows them, made as they are needed.
	closed map[closing]workloads.Scenario

	// visits are the schedules that passed under contention and expiry, which the other hazards go on to strike.
	visits []*search.Visit
	tally  workloads.Tally
	// missed is a violation that needs no strike, and that the search under another hazard came across. It counts against expiry.
	missed   *failure
	verdicts map[history.Hazard]results.Exploration
	caveats  []results.Caveat
}

func (x *Explorer) begin(surveyed *survey.Findings) (*exploration, error) {
	// Load may have emptied the script cache since the survey, or restarted the server.
	found := *surveyed
	err := found.Reload()
	return &exploration{Explorer: x, found: &found, closed: map[closing]workloads.Scenario{}, generator: found.Generator(), verdicts: map[history.Hazard]results.Exploration{}}, err
}

func (e *exploration) under(name history.Hazard) results.Subject {
	return e.found.Candidate.Under(name)
}

func (e *exploration) addScenarios() error {
	if w := e.found.Candidate.Workload; w.Scenarios != nil {
		for i, written := range w.Scenarios(e.generator.Params) {
			if err := w.ValidScenario(written); err != nil {
				return fmt.Errorf("scenario %d of workload %s: %w", i+1, w.Name, err)
			}
			if written.Period == 0 {
				written.Period = e.generator.Base().Period
			}
			e.races = append(e.races, e.generator.Restrict(written))
		}
	}
	e.written = len(e.races)
	e.races = append(e.races, e.generator.Races()...)
	return nil
}

// hazardSearch is the search under one hazard, with what it has found.
type hazardSearch struct {
	*exploration
	hazard history.Hazard
	works  []int
	tried  map[int]bool
	// passed are the schedules for other hazards to strike.
	passed     []*search.Visit
	schedules  int
	operations int
	walks      int
	sampled    bool
	worst      *failure
	// shrinkOps counts the operations spent on making that simpler.
	shrinkOps int
}

func (e *exploration) exploreOne(ctx context.Context, name history.Hazard) error {
	h := &hazardSearch{exploration: e, hazard: name, works: make([]int, len(e.races)), tried: map[int]bool{}}
	err := h.run(ctx)
	verdict := results.Exploration{Subject: e.under(name), Schedules: h.schedules, Operations: h.operations, Scenarios: h.walks + len(h.tried)}
	verdict.Sampled = h.sampled || e.found.Irregular || e.found.Real()
	switch {
	case errors.Is(err, client.ErrKilledScript) && !e.Site.Rehearsal:
		verdict.Result = checker.Result{Verdict: checker.Undecided, Explanation: err.Error()}
		e.verdicts[name] = verdict
		// The server may have been restarted.
		return e.found.Reload()
	case errors.Is(err, errTooMany) && h.worst == nil:
		verdict.Result = checker.Result{Verdict: checker.Undecided, Explanation: fmt.Sprintf("no violation in %d schedules, but there are more: raise Explore.Schedules", h.schedules)}
	case err != nil && !errors.Is(err, errTooMany):
		return err
	case h.worst != nil:
		return h.conclude(ctx, h.worst, verdict)
	case name == history.Expiry && e.found.Beyond != "":
		verdict.Result = e.found.NotTested()
	case h.schedules == 0 && name != history.Contention:
		e.inherit(name, true)
		return nil
	default:
		verdict.Result = e.found.Candidate.Workload.Sufficiency(&e.tally)
		e.visits = append(e.visits, h.passed...)
	}
	e.verdicts[name] = verdict
	return nil
}

var errTooMany = errors.New("there are too many schedules")

func (h *hazardSearch) run(ctx context.Context) error {
	s := search.New(search.Bounds{
		Hazard: h.hazard, Preemptions: h.Bounds.Preemptions, Stalls: h.stalls(), Allowance: h.allowance, Work: h.work, Weight: h.weight,
	})
	if h.found.Real() && h.hazard != history.Contention {
		s.Rounds = max(h.Bounds.Depth/2, 2)
	}
	switch h.hazard {
	case history.Contention, history.Expiry:
		if h.hazard == history.Expiry && !h.timed() {
			return nil
		}
		if h.found.Fault != nil {
			h.worst = &failure{Run: &execute.Run{Result: checker.Result{Verdict: checker.Undecided, Explanation: h.found.Fault.Error()}}}
			return nil
		}
		h.countWalks()
		for i, race := range h.races {
			if h.hazard == history.Expiry || !race.Waits() {
				s.Start(i)
			}
		}
	case history.Failover:
		return h.try(ctx, schedule.Schedule{Scenario: h.generator.Failover(), Failover: true})
	default:
		for _, visit := range h.visits {
			s.Strike(visit)
		}
	}
	if err := h.search(ctx, s); err != nil || h.worst != nil || len(h.races) == h.written {
		return err
	}
	return h.tryRivals(ctx)
}

// timed reports whether time can make a difference, to the strategy or to what is right.
func (e *exploration) timed() bool {
	return e.found.Timed() || e.found.Candidate.Workload.Timed()
}

// stalls reports whether the hazard is tried together with a stall. Where a stall alone breaks the strategy, that would say nothing more.
func (h *hazardSearch) stalls() bool {
	return h.hazard == history.Expiry || h.hazard != history.Contention && h.verdicts[history.Expiry].Verdict != checker.Violation
}

// countWalks takes over the survey's walks: those in which time passes for expiry, and the others for contention.
func (h *hazardSearch) countWalks() {
	for _, run := range h.found.Walks {
		if run.Schedule.Scenario.Waits() == (h.hazard == history.Expiry) {
			h.walks++
			h.count(run)
			h.consider(&failure{Run: run, optional: h.generator.TurnsOnOptional(run.Schedule.Scenario)})
		}
	}
}

func (h *hazardSearch) count(run *execute.Run) {
	h.schedules++
	h.operations += len(run.Ops)
	h.tally.Add(run.Ops)
	h.found.Add(run.Traits)
}

// closing identifies a race with what follows it.
type closing struct {
	race   int
	hazard history.Hazard
}

func (h *hazardSearch) scenario(i int) workloads.Scenario {
	key := closing{race: i}
	if h.timed() && h.generator.WaitsAfter(h.hazard) {
		key.hazard = h.hazard
	}
	closed, made := h.closed[key]
	switch {
	case made:
		return closed
	case i < h.written:
		closed = h.generator.Looked(h.races[i])
	default:
		closed = h.generator.Closed(h.races[i], key.hazard)
	}
	h.closed[key] = closed
	return closed
}

func (h *hazardSearch) work(i int) int {
	if i < h.written {
		return 0 // Whoever wrote it wants all of it.
	}
	if h.works[i] == 0 {
		h.works[i] = scenario.Work(h.scenario(i)) * h.found.Trips
	}
	return h.works[i]
}

// weight favours the plainest races, which show most bugs and show them best.
func (h *hazardSearch) weight(i int) int {
	if race := h.races[i]; i < h.written || len(race.Race) <= 2 && len(race.Before) <= 1 {
		return 4
	}
	return 1
}

// allowance is how many round trips to spend on the schedules with so many departures. Most bugs need two at most.
func (h *hazardSearch) allowance(level int) int {
	trips := 3000 * h.found.Depth
	switch {
	case h.found.Real() && h.hazard != history.Contention && level > 3:
		return 0
	case h.found.Real():
		trips = 150 * h.Bounds.Depth
	case h.found.Candidate.Strategy.Library != nil:
		trips = 400 * h.Bounds.Depth
	}
	if h.hazard == history.Contention || h.hazard == history.Expiry {
		trips *= 2
	}
	return trips / max(2*(level-2), 1)
}

// batchSize is fixed, so that the search stops after the same schedules every time.
const batchSize = 4 * execute.Workers

func (h *hazardSearch) search(ctx context.Context, s *search.Search) error {
	defer func() { h.sampled = s.Sampled }()
	for nodes := s.Next(); nodes != nil; nodes = s.Next() {
		for batch := range slices.Chunk(nodes, batchSize) {
			if h.settled(s.Level()) {
				return nil
			}
			if h.schedules+len(batch) > h.Bounds.Schedules {
				return errTooMany
			}
			if err := h.visit(ctx, s, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// settled reports whether to stop looking for a worse harm than the one found: at once for the gravest, and otherwise a level later.
func (h *hazardSearch) settled(level int) bool {
	switch {
	case h.worst == nil:
		return false
	case errors.Is(h.worst.Fault, client.ErrHung) || clock.Loops(h.worst.Fault):
		return true
	case h.worst.Result.Harm == workloads.NotAtomic:
		// Only a broken invariant would say more.
		return len(h.found.Candidate.Workload.Invariants) == 0 || level > h.worst.level
	case h.worst.Result.Verdict == checker.Violation && workloads.Gravity(h.worst.Result.Harm) == workloads.Gravest:
		return true
	}
	return level > h.worst.level+1
}

func (h *hazardSearch) visit(ctx context.Context, s *search.Search, nodes []search.Node) error {
	schedules := make([]schedule.Schedule, len(nodes))
	for i, node := range nodes {
		schedules[i] = schedule.Schedule{Scenario: h.scenario(node.Scenario), Moves: node.Moves}
	}
	judge := h.found.Judge()
	judge.InvariantsOnly = h.worst != nil && h.worst.Result.Harm == workloads.NotAtomic
	runs, err := h.runAllBy(ctx, judge, schedules)
	if err != nil {
		return err
	}
	var failures []*failure
	for i, run := range runs {
		if run == nil {
			continue
		}
		h.count(run)
		h.tried[nodes[i].Scenario] = true
		visit := &search.Visit{Node: nodes[i], Points: run.Points}
		s.Extend(visit)
		if run.Result.Verdict != checker.Pass {
			failures = append(failures, &failure{
				Run: run, level: s.Level(), race: nodes[i].Scenario,
				written: nodes[i].Scenario < h.written, optional: h.generator.TurnsOnOptional(run.Schedule.Scenario),
			})
		} else if h.hazard == history.Contention || h.hazard == history.Expiry && (visit.Stalls > 0 || h.races[visit.Scenario].Waits()) {
			h.passed = append(h.passed, visit)
		}
	}
	return h.considerAll(ctx, failures)
}

// try runs schedules that the search does not branch from.
func (h *hazardSearch) try(ctx context.Context, schedules ...schedule.Schedule) error {
	runs, err := h.runAll(ctx, schedules)
	if err != nil {
		return err
	}
	var failures []*failure
	for _, run := range lo.Compact(runs) {
		h.walks++
		h.count(run)
		if run.Result.Verdict != checker.Pass {
			failures = append(failures, &failure{Run: run})
		}
	}
	return h.considerAll(ctx, failures)
}

// runAll runs and judges schedules.
func (e *exploration) runAll(ctx context.Context, schedules []schedule.Schedule) ([]*execute.Run, error) {
	return e.runAllBy(ctx, e.found.Judge(), schedules)
}

func (e *exploration) runAllBy(ctx context.Context, judge judge.Judge, schedules []schedule.Schedule) ([]*execute.Run, error) {
	runs, err := e.found.RunAll(ctx, schedules, func(run *execute.Run) { run.Result = judge.Verdict(ctx, run) })
	for _, run := range runs {
		if run != nil && e.Site.Rehearsal && clock.Loops(run.Fault) {
			return nil, fmt.Errorf("%w: %w", client.ErrStuck, run.Fault)
		}
	}
	return runs, cmp.Or(err, e.found.JudgeErr())
}
