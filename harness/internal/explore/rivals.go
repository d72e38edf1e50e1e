package explore

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// tryRivals runs the races of one operation against a rival that does much. A sample would
// seldom hit on the order that matters in them, so that order is given and the search has no part.
func (h *hazardSearch) tryRivals(ctx context.Context) error {
	g := h.generator
	switch {
	case h.hazard == history.Contention:
		if err := h.try(ctx, h.closeAll(g.Contests(), scenario.Rival)...); err != nil || h.worst != nil {
			return err
		}
		return h.interrupt(ctx, h.interruptions(), preemption)
	case h.hazard == history.Expiry:
		if err := h.interrupt(ctx, h.interruptions(), preemption); err != nil || h.worst != nil || !h.found.CallerClock {
			return err
		}
		// The delay is an ordinary one, but it matters only as a window or a day ends.
		return h.interrupt(ctx, g.Stragglers(), strikesOf(history.Contention))
	case h.hazard == history.ClockSkew && h.found.CallerClock:
		return h.interrupt(ctx, g.Stragglers(), strikesOf(h.hazard))
	case hazard.Named(h.hazard).Delays:
		return h.interrupt(ctx, g.Repeats(hazard.LongestDelay), strikesOf(h.hazard))
	}
	return nil
}

// interruptions are as many as the depth allows, of those in which time passes for expiry and of the others for contention.
func (h *hazardSearch) interruptions() []workloads.Scenario {
	left := h.allowance(1) / 2
	return lo.Filter(h.generator.Interruptions(), func(race workloads.Scenario, _ int) bool {
		if race.Waits() != (h.hazard == history.Expiry) {
			return false
		}
		left -= scenario.Work(h.generator.Closed(race, h.hazard)) * h.found.Trips
		return left >= 0
	})
}

func (h *hazardSearch) closeAll(races []workloads.Scenario, rival int) []schedule.Schedule {
	return lo.Map(races, func(race workloads.Scenario, _ int) schedule.Schedule {
		return schedule.Schedule{Scenario: h.generator.Closed(race, h.hazard), Rival: rival}
	})
}

// openings lists the ways to let a rival in at a point. Each is the moves that come before the rival's.
type openings func(schedule.Point) [][]schedule.Move

func preemption(point schedule.Point) [][]schedule.Move {
	return lo.Ternary(point.Preempts, [][]schedule.Move{nil}, nil)
}

func strikesOf(name history.Hazard) openings {
	return func(point schedule.Point) [][]schedule.Move {
		return lo.FilterMap(point.Strikes, func(strike schedule.Move, _ int) ([]schedule.Move, bool) {
			return []schedule.Move{strike}, strike.Hazard == name
		})
	}
}

// interrupt runs each race again for each opening in its first operation. The client of its last one then does all that it has to.
func (h *hazardSearch) interrupt(ctx context.Context, races []workloads.Scenario, at openings) error {
	plain := h.closeAll(races, 0)
	for i := range plain {
		plain[i].Moves = []schedule.Move{{Client: races[i].Race[0].Client}}
	}
	runs, err := h.runAll(ctx, plain)
	if err != nil {
		return err
	}
	var interrupted []schedule.Schedule
	for i, run := range runs {
		switch {
		case run == nil:
			continue
		case run.Result.Verdict == checker.Violation && h.hazard == history.Contention:
			h.consider(&failure{Run: run})
			continue
		case run.Result.Verdict == checker.Violation:
			h.missed = cmp.Or(h.missed, &failure{Run: run})
			continue
		}
		race := races[i].Race
		first, rival := race[0].Client, []schedule.Move{{Client: race[len(race)-1].Client}}
		for n, point := range run.Points {
			if point.Taken.Client != first {
				break
			}
			for _, opening := range at(point) {
				moves := slices.Concat(schedule.Moves(run.Points[:n]), opening, rival)
				interrupted = append(interrupted, schedule.Schedule{Scenario: run.Schedule.Scenario, Moves: moves})
			}
		}
	}
	return h.try(ctx, interrupted...)
}
