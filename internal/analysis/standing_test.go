package analysis_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func subject(hazard history.Hazard) results.Subject {
	return results.Subject{Workload: "lock", Strategy: "mine", Hazard: hazard}
}

func loaded(hazard history.Hazard, verdict checker.Verdict) results.Cell {
	return results.Cell{Subject: subject(hazard), Result: checker.Result{Verdict: verdict}}
}

// explored gives verdicts to the hazards in order, from contention on.
func explored(verdicts ...checker.Verdict) []results.Exploration {
	var explorations []results.Exploration
	for i, verdict := range verdicts {
		explorations = append(explorations, results.Exploration{Subject: subject(history.Hazards()[i]), Result: checker.Result{Verdict: verdict}})
	}
	return explorations
}

const pass, violation, undecided, skipped = checker.Pass, checker.Violation, checker.Undecided, checker.Skipped

func TestStandingAndSafety(t *testing.T) {
	passing := loaded(history.Contention, pass)
	outlived := loaded(history.Contention, violation)
	outlived.ChargedTo = history.Expiry
	erring := loaded(history.Contention, undecided)
	erring.Errors = map[string]int64{"READONLY": 9}
	wrongAndErring := erring
	wrongAndErring.Verdict = violation
	struck := loaded(history.LostReply, undecided)
	struck.Errors = map[string]int64{"connection": 9}
	leak := []results.Caveat{{Workload: "lock", Strategy: "mine", Kind: results.CaveatLeak}}
	essential := history.Essential()
	cells := func(list ...results.Cell) []results.Cell { return list }

	for _, c := range []struct {
		name          string
		claims        []history.Hazard
		run           results.Run
		want          checker.Verdict
		reason, label string
	}{
		{"all held", essential, results.Run{Cells: cells(passing), Explorations: explored(pass, pass, pass, violation)}, pass, "", "safe"},
		{"load only", essential, results.Run{Cells: cells(passing)}, pass, "", "no violation under load"},
		{"explored in part", essential, results.Run{Explorations: explored(pass, pass)}, pass, "", "partly explored"},
		{"a hazard skipped", essential, results.Run{Explorations: explored(pass, pass, skipped)}, pass, "", "partly explored"},
		{"only exploration fails", essential, results.Run{Cells: cells(passing), Explorations: explored(pass, violation, pass)}, violation, "lock/mine claims to survive crash", "unsafe"},
		{"only load fails", essential, results.Run{Cells: cells(loaded(history.Crash, violation)), Explorations: explored(pass, pass, pass)}, violation, "crash", "unsafe"},
		{"nothing claimed", nil, results.Run{Cells: cells(loaded(history.Contention, violation))}, pass, "", "unsafe"},
		{"charged to what is not claimed", essential[:2], results.Run{Cells: cells(outlived)}, pass, "", "unsafe"},
		{"charged to what is claimed", essential, results.Run{Cells: cells(outlived)}, violation, "expiry", "unsafe"},
		{"a claim undecided", essential, results.Run{Cells: cells(passing), Explorations: explored(undecided, pass, pass)}, undecided, "contention, which is undecided", "undecided"},
		{"broken outweighs undecided", essential, results.Run{Explorations: explored(undecided, violation)}, violation, "crash", "unsafe"},
		{"undecided where nothing is claimed", essential, results.Run{Cells: cells(passing, struck)}, pass, "", "no violation under load"},
		{"errors where nothing is claimed", nil, results.Run{Cells: cells(erring), Explorations: explored(violation)}, undecided, "errors that no hazard explains", "unsafe"},
		{"errors beside an expected violation", nil, results.Run{Cells: cells(wrongAndErring)}, undecided, "9 READONLY", "unsafe"},
		{"load skipped", essential, results.Run{Cells: cells(loaded(history.Contention, skipped)), Explorations: explored(pass, pass, pass)}, pass, "", "safe"},
		{"everything skipped", essential, results.Run{Explorations: explored(skipped, skipped)}, undecided, "everything was skipped", "skipped"},
		{"a caveat", essential, results.Run{Cells: cells(passing), Caveats: leak}, pass, "", "no violation under load"},
		{"a caveat in a strict run", essential, results.Run{Cells: cells(passing), Caveats: leak, Strict: true}, violation, "lock/mine has a caveat (leak)", "no violation under load"},
		{"stopped", essential, results.Run{Cells: cells(passing), Stopped: "the server died"}, undecided, "the server died", "no violation under load"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.run.Strategies = []results.Strategy{{Workload: "lock", Name: "mine", Claims: c.claims}}
			standing := c.run.Standing()
			if standing.Verdict != c.want {
				t.Errorf("got %+v, want %s", standing, c.want)
			}
			reporttest.MustContain(t, strings.Join(slices.Concat(standing.Broken, standing.Undecided, standing.Caveats), " "), c.reason)
			if got := analysis.Of(&c.run)[0].Matrix[0].Label(); got != c.label {
				t.Errorf("labelled %q, want %q", got, c.label)
			}
		})
	}
}
