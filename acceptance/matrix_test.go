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

// failsUnder is what is known of each strategy, written apart from its claims.
// "contention" stands for every hazard, and "repeats" for lost-reply and resend.
var failsUnder = map[string]map[string]string{
	"counter": {
		"naive": "contention", "pipeline": "contention", "watch": "repeats reconnect", "multi": "repeats", "lua": "repeats",
		"native": "repeats", "cas": "repeats", "locked": "expiry lost-reply", "fenced": "lost-reply",
	},
	"lock": {
		"naive": "crash expiry repeats", "pipeline": "crash expiry repeats", "check-del": "expiry repeats",
		"watch": "repeats reconnect", "lua": "repeats", "native": "repeats", "lua-wait": "repeats",
	},
	"stock": {
		"naive": "contention", "pipeline": "contention", "watch": "repeats reconnect", "lua": "repeats",
		"locked": "expiry repeats", "native": "repeats",
	},
	"reentrant-lock": {"naive": "contention", "watch": "repeats reconnect", "lua": "repeats", "lua-ttl": "repeats"},
	"sliding-window": {
		"naive": "contention", "pipeline": "contention", "watch": "repeats reconnect clock-skew",
		"lua": "repeats clock-skew", "lua-time": "repeats", "lua-list": "repeats clock-skew",
	},
	"fixed-window": {"naive": "contention", "incr-expire": "crash repeats", "multi": "repeats", "lua": "repeats", "native": "repeats"},
	"first-visit":  {"naive": "contention", "watch": "repeats reconnect", "lua": "repeats", "native": "repeats"},
	"token-bucket": {
		"naive": "contention", "watch": "repeats reconnect clock-skew", "lua": "repeats clock-skew", "lua-time": "repeats", "gcra": "repeats",
	},
	"semaphore": {"naive": "contention", "watch": "repeats reconnect clock-skew", "lua": "repeats", "lua-slots": "repeats"},
	"queue": {
		"naive": "contention", "pop": "crash expiry repeats", "watch": "repeats reconnect clock-skew",
		"lua": "repeats", "lmove": "repeats", "stream": "repeats",
	},
}

func expected(s results.Subject) checker.Verdict {
	fails, listed := failsUnder[s.Workload][s.Strategy]
	if !listed {
		fails = failsUnder[s.Workload]["lua"]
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
			all := strategies.For(workload)
			run := bench(t, "explore", "--workload", workload).run
			if len(run.Explorations) != 8*len(all) {
				t.Errorf("%d explorations of %d strategies", len(run.Explorations), len(all))
			}
			for _, e := range run.Explorations {
				optional := slices.Contains([]string{"native", "cas", "lua-wait"}, e.Strategy) && strings.HasPrefix(e.Explanation, "needs ")
				if e.Verdict != expected(e.Subject) && (e.Verdict != checker.Skipped || !optional) {
					t.Errorf("%s under %s: %s (%s)", e.Name(), e.Hazard, e.Verdict, e.Explanation)
				}
				if e.Verdict != checker.Skipped && run.Claims(e.Subject) != (e.Verdict == checker.Pass) {
					t.Errorf("%s under %s: its claim does not match the verdict %s", e.Name(), e.Hazard, e.Verdict)
				}
			}
		})
	}
}
