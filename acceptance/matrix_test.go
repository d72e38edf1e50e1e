package acceptance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func (k known) verdict(s results.Subject) checker.Verdict {
	fails, listed := k.FailsUnder[s.Strategy]
	if !listed {
		fails = k.FailsUnder["lua"]
	}
	if s.Strategy != "lua-once" {
		fails = strings.ReplaceAll(fails, "repeats", "lost-reply resend")
	}
	if fails == "contention" || strings.Contains(fails, string(s.Hazard)) {
		return checker.Violation
	}
	return checker.Pass
}

func TestTheSafetyMatrix(t *testing.T) {
	t.Parallel()
	for _, workload := range workloads.Names() {
		t.Run(workload, func(t *testing.T) {
			t.Parallel()
			if !thorough && workload != "stock" {
				t.Skip("set ATOMBENCH_THOROUGH to run it")
			}
			all, want := strategies.For(workload), knownOf(t, workload)
			run := bench(t, "explore", "--workload", workload).run
			if len(run.Explorations) != 8*len(all) {
				t.Errorf("%d explorations of %d strategies", len(run.Explorations), len(all))
			}
			for _, e := range run.Explorations {
				optional := slices.Contains([]string{"native", "cas", "lua-wait"}, e.Strategy) && strings.HasPrefix(e.Explanation, "needs ")
				if e.Verdict != want.verdict(e.Subject) && (e.Verdict != checker.Skipped || !optional) {
					t.Errorf("%s under %s: %s (%s)", e.Name(), e.Hazard, e.Verdict, e.Explanation)
				}
				if e.Verdict != checker.Skipped && run.Claims(e.Subject) != (e.Verdict == checker.Pass) {
					t.Errorf("%s under %s: its claim does not match the verdict %s", e.Name(), e.Hazard, e.Verdict)
				}
			}
		})
	}
}
