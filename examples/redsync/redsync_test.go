package redsync

import (
	"slices"
	"testing"

	"github.com/go-redsync/redsync/v4"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// This is all that a project's own test needs: it fails, with transcripts,
// unless the lock survives contention, crash and expiry.
func TestMutex(t *testing.T) {
	run := harnesstest.Check(t, Strategy("redsync"))
	expectBrokenBy(t, run, history.LostReply, history.Resend)
}

func TestSetNXOnExtendRenewsALeaseThatHasEnded(t *testing.T) {
	config := harnesstest.Config(Strategy("set-nx-on-extend", redsync.WithSetNXOnExtend()))
	config.Load = nil
	config.Explore.Depth, config.Explore.Hazards = 1, []history.Hazard{history.Expiry}
	run, err := harness.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	expectBrokenBy(t, run, history.Expiry)
}

func expectBrokenBy(t *testing.T, run *results.Run, want ...history.Hazard) {
	t.Helper()
	var got []history.Hazard
	for _, e := range run.Explorations {
		t.Logf("%s: %s in %d schedules. %s", e.Hazard, e.Verdict, e.Schedules, e.Explanation)
		if e.Verdict != checker.Pass {
			got = append(got, e.Hazard)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("it does not pass under %v, want %v", got, want)
	}
}
