package explore

import (
	"cmp"
	"context"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/explore/survey"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// This file tries the repeats that come late, for a strategy that has survived the prompt ones.

// strikeAll has the hazard strike each step of client 1 in those schedules. Any rival then does all that it has to, before the repeat.
func (h *hazardSearch) strikeAll(ctx context.Context, plain []schedule.Schedule) error {
	runs, err := h.runAll(ctx, plain)
	if err != nil {
		return err
	}
	var struck []schedule.Schedule
	for _, run := range lo.Compact(runs) {
		if run.Result.Verdict == checker.Violation {
			h.missed = cmp.Or(h.missed, &failure{Run: run})
			continue
		}
		for at, point := range run.Points {
			for _, strike := range point.Strikes {
				if strike.Hazard == h.hazard && strike.Client == 1 {
					moves := append(schedule.Moves(run.Points[:at]), strike, schedule.Move{Client: scenario.Rival})
					struck = append(struck, schedule.Schedule{Scenario: run.Schedule.Scenario, Moves: moves})
				}
			}
		}
	}
	return h.try(ctx, struck...)
}

// measureReceipts finds how long a strategy that survives a lost reply goes on recognising the repeat.
func (e *exploration) measureReceipts(ctx context.Context) (err error) {
	if e.found.Real() || !e.found.Timed() {
		return nil
	}
	alone := e.generator.Closed(e.generator.Failover(), history.LostReply)
	// Once a lease or window is over, a repeat may rightly be a new request.
	most := e.found.Horizon()
	if e.found.Candidate.Workload.Timed() {
		most = alone.Period - e.generator.Early
	}
	kept := survey.Threshold(most, func(delay time.Duration) bool {
		var runs []*execute.Run
		if err == nil {
			runs, err = e.runAll(ctx, []schedule.Schedule{{Scenario: alone, Moves: []schedule.Move{{Client: 1, Hazard: history.LostReply, By: delay}}}})
		}
		return err == nil && runs[0].Result.Verdict == checker.Violation
	})
	if subject := e.under(history.LostReply); kept >= hazard.LongestDelay {
		e.caveats = append(e.caveats, results.Caveat{
			Workload: subject.Workload, Strategy: subject.Strategy, Kind: results.CaveatRetention,
			Text: "It recognises a repeat for only " + workloads.Brief(kept) + ". A later one is taken for a new request.",
		})
	}
	return err
}
