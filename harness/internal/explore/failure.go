package explore

import (
	"context"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// failure is a run that did not pass.
type failure struct {
	*execute.Run
	// level is its number of departures, and written marks one whose scenario was written by hand.
	level   int
	written bool
	// optional is set if it turns on an operation that a strategy need not have.
	optional bool
	// race is the number of its scenario. The plainer ones come first.
	race int
}

// rank is lower for the failure that says more: a violation, of the worst harm, with damage to show, and simple.
func (f *failure) rank() []int {
	unless := func(preferred bool) int {
		if preferred {
			return 0
		}
		return 1
	}
	return []int{
		unless(f.Result.Verdict == checker.Violation), -workloads.Gravity(f.Result.Harm), f.level,
		unless(f.written), unless(!f.optional), unless(len(f.Result.Damage) > 0), unless(f.Passed == 0), f.Length, f.race,
	}
}

func byRank(a, b *failure) int { return slices.Compare(a.rank(), b.rank()) }

func (h *hazardSearch) consider(f *failure) {
	if f.Result.Verdict != checker.Pass && (h.worst == nil || byRank(f, h.worst) < 0) {
		h.worst = f
	}
}

// considerAll keeps the worst of the failures that the hazard is to blame for.
func (h *hazardSearch) considerAll(ctx context.Context, failures []*failure) error {
	slices.SortStableFunc(failures, byRank)
	failures = slices.DeleteFunc(failures, func(f *failure) bool { return h.worst != nil && byRank(f, h.worst) >= 0 })
	blamed, err := h.blame(ctx, failures)
	if len(blamed) > 0 {
		h.consider(blamed[0])
	}
	return err
}

// blame runs the failures in which time passed again without the strike, and drops those that
// fail all the same. Time alone is their cause, which is for expiry to show.
func (h *hazardSearch) blame(ctx context.Context, failures []*failure) ([]*failure, error) {
	if h.hazard == history.Contention || h.hazard == history.Expiry || h.hazard == history.Failover {
		return failures, nil
	}
	var controls []schedule.Schedule
	for _, f := range failures {
		if f.Passed > 0 {
			control := withoutStrike(f.Followed(), h.hazard)
			controls = append(controls, control, abandoned(control, f.Points))
		}
	}
	runs, err := h.runAll(ctx, controls)
	if err != nil {
		return nil, err
	}
	fails := func(run *execute.Run) bool { return run != nil && run.Result.Verdict == checker.Violation }
	return slices.DeleteFunc(failures, func(f *failure) bool {
		if f.Passed == 0 {
			return false
		}
		control, left := runs[0], runs[1]
		runs = runs[2:]
		// A crash after an operation's last command does no more than a client that goes away,
		// unless that operation took something which must outlive its client.
		if !fails(control) && fails(left) && !h.generator.Consumes() && len(left.Points) == len(f.Points) {
			control = left
		}
		if fails(control) && h.missed == nil {
			h.missed = &failure{Run: control}
		}
		return fails(control)
	}), nil
}

// abandoned has any client that crashed at one of the points finish that operation, and do no more.
func abandoned(control schedule.Schedule, points []schedule.Point) schedule.Schedule {
	if i := slices.IndexFunc(points, func(p schedule.Point) bool { return p.Taken.Hazard == history.Crash }); i >= 0 {
		for index, action := range slices.Backward(control.Scenario.Actions()) {
			if index > points[i].Action && action.Client == points[i].Taken.Client {
				control.Scenario = scenario.Without(control.Scenario, index, index+1)
			}
		}
	}
	return control
}

// withoutStrike keeps the order of the steps, and any time that the strike let pass.
func withoutStrike(struck schedule.Schedule, name history.Hazard) schedule.Schedule {
	control := schedule.Schedule{Scenario: struck.Scenario}
	for _, move := range struck.Moves {
		switch {
		case move.Hazard != name:
			control.Moves = append(control.Moves, move)
		case move.Kind == schedule.Late:
		case name == history.ClockSkew || move.By == 0:
			control.Moves = append(control.Moves, schedule.Move{Client: move.Client})
		default:
			control.Moves = append(control.Moves, schedule.Move{Client: move.Client}, schedule.Move{Kind: schedule.Stall, Client: move.Client, Hazard: history.Expiry, By: move.By})
		}
	}
	return control
}

// conclude reports a failure, made as simple as it can be.
func (h *hazardSearch) conclude(ctx context.Context, f *failure, verdict results.Exploration) (err error) {
	if f.Result.Verdict == checker.Violation || len(f.Alone) > 0 {
		if f, err = h.shrink(ctx, f); err != nil {
			return err
		}
		if err := h.Site.Intact(); err != nil {
			return err
		}
	}
	err = h.report(ctx, f.Run, &verdict)
	h.verdicts[h.hazard] = verdict
	return err
}

// shrink takes one step after another to a simpler schedule, for as long as the same harm is done.
func (h *hazardSearch) shrink(ctx context.Context, f *failure) (*failure, error) {
	// Each round runs many schedules at once, so on the real clock it takes as long as the longest.
	rounds := 60
	if h.found.Real() || f.Schedule.Failover {
		rounds = 3
	}
	h.shrinkOps = 0
	for range rounds {
		next, err := h.firstAlike(ctx, f, h.simpler(f))
		if err != nil {
			return nil, err
		}
		if next == nil {
			break
		}
		f = next
	}
	if f.written || h.found.Real() {
		return f, nil
	}
	h.shrinkOps = 0
	renumbered := f.Followed()
	renumbered.Scenario = scenario.Renumbered(renumbered.Scenario)
	if next, err := h.firstAlike(ctx, f, []schedule.Schedule{renumbered}); next != nil || err != nil {
		return next, err
	}
	return f, nil
}

// mostShrinkOps ends the shrinking of a failure that needs hundreds of operations, where each try is long and few succeed.
const mostShrinkOps = 150_000

// firstAlike finds the first of the schedules that fails as f does.
func (h *hazardSearch) firstAlike(ctx context.Context, f *failure, schedules []schedule.Schedule) (*failure, error) {
	// Few are tried at a time, since the first that will do makes the rest needless.
	atOnce := 16
	if h.found.Real() {
		atOnce = h.found.AtOnce()
	}
	for batch := range slices.Chunk(schedules, atOnce) {
		if h.shrinkOps > mostShrinkOps {
			break
		}
		h.shrinkOps += len(batch) * len(f.Ops)
		runs, err := h.runAll(ctx, batch)
		if err != nil {
			return nil, err
		}
		var alike []*failure
		for _, run := range runs {
			if run != nil && run.Result.Verdict == f.Result.Verdict && run.Result.Harm == f.Result.Harm && (run.Fault == nil || f.Fault != nil) &&
				run.Followed().Has(h.hazard) == f.Followed().Has(h.hazard) && run.Length <= f.Length {
				alike = append(alike, &failure{Run: run, written: f.written})
			}
		}
		if alike, err = h.blame(ctx, alike); len(alike) > 0 {
			return alike[0], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// simpler lists schedules that have less than a failed one, the boldest cuts first.
func (h *hazardSearch) simpler(f *failure) (all []schedule.Schedule) {
	whole := f.Followed()
	add := func(s workloads.Scenario, moves []schedule.Move) {
		// Moves and variants both count on the race staying as it is.
		if kept := h.generator.Restrict(s); f.written || len(kept.Race) == len(s.Race) {
			if !f.written {
				s = kept
			}
			all = append(all, schedule.Schedule{Scenario: s, Moves: moves, Failover: whole.Failover})
		}
	}
	actions := len(whole.Scenario.Actions())
	for size := max(actions/2, 1); size > 0; size /= 2 {
		for to := actions; to-size >= 0; to -= max(size/2, 1) {
			points := slices.DeleteFunc(slices.Clone(f.Points), func(p schedule.Point) bool { return to-size <= p.Action && p.Action < to })
			add(scenario.Without(whole.Scenario, to-size, to), schedule.Moves(points))
		}
	}
	for i, move := range whole.Moves {
		if move.Hazard == h.hazard && move.Kind == schedule.Step && move.By > 0 && move.Hazard != history.ClockSkew {
			prompt := slices.Clone(whole.Moves)
			prompt[i].By = 0
			add(whole.Scenario, prompt)
		} else if move.Kind == schedule.Stall {
			add(whole.Scenario, slices.Delete(slices.Clone(whole.Moves), i, i+1))
			// A wait just before the race can be part of the stall instead.
			if last := len(whole.Scenario.Before) - 1; last >= 0 && whole.Scenario.Before[last].Wait > 0 {
				longer := slices.Clone(whole.Moves)
				longer[i].By += whole.Scenario.Before[last].Wait
				add(scenario.Without(whole.Scenario, last, last+1), longer)
			}
		}
	}
	if !f.written {
		for _, s := range h.generator.Simpler(whole.Scenario) {
			add(s, whole.Moves)
		}
	}
	return all
}
