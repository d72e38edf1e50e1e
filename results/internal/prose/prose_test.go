package prose_test

import (
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

func TestNotTested(t *testing.T) {
	run := results.Run{
		Strategies:   []results.Strategy{{Workload: "counter", Name: "naive", NotChecked: []string{"renew"}}},
		Explorations: reporttest.Run(reporttest.Rivals()[:1]).Explorations,
	}
	run.Explorations[3].Result = checker.Result{Verdict: checker.Skipped, Explanation: "needs a private server"}
	reporttest.MustContain(t, strings.Join(prose.NotTested(&run), "\n"),
		"nothing was run under load", "clock-skew and failover", "Skipped lost-reply for counter/naive: needs a private server.", "renew")
}

func TestDamageAgreesWithItsCount(t *testing.T) {
	if got := prose.Damage([]checker.Damage{{Count: 1, What: "units oversold"}, {Count: 2, What: "hits lost"}}); got != "1 unit oversold, 2 hits lost" {
		t.Errorf("got %q", got)
	}
}
