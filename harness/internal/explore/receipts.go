package explore

import (
	"context"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/explore/survey"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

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
