package compare_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
	"github.com/atombench/atombench/results/internal/reporttest"
)

// The cells and explorations of baseline.
const (
	lua, racy                  = 0, 1
	luaUnderCrash, racyExplore = 1, 4
)

// baseline has a sound strategy that claims the essential hazards, and a racy one that happened to pass under load.
func baseline() *results.Run {
	run := reporttest.Run([]reporttest.Contestant{{Name: "lua", Goodput: 1000}, {Name: "racy", Goodput: 900, Fails: history.Contention}}, reporttest.Load(8))
	run.Strategies[lua].Claims = history.Essential()
	run.Cells[racy].Result = checker.Result{Verdict: checker.Pass}
	for i := range run.Cells {
		for j := range run.Cells[i].Repeats {
			run.Cells[i].Repeats[j].Calibration = &results.Speed{Goodput: 2000, P50: time.Millisecond, P99: time.Millisecond}
		}
	}
	return run
}

// slow multiplies the costs of the first cell, and those of its calibration.
func slow(run *results.Run, goodput, tail, machine float64) {
	for i := range run.Cells[lua].Repeats {
		r := &run.Cells[lua].Repeats[i]
		r.Goodput /= goodput
		r.P99 = time.Duration(float64(r.P99) * tail)
		r.Calibration.Goodput /= machine
		r.Calibration.P99 = time.Duration(float64(r.Calibration.P99) * machine)
	}
}

func gate(t *testing.T, before, after *results.Run) *compare.Report {
	t.Helper()
	report, err := compare.Runs(before, after, 0.2)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestGate(t *testing.T) {
	type run = *results.Run
	const pass, undecided = "pass", "undecided"
	trips := func(was, is float64, retries, refused int64) func(_, _ run) {
		return func(before, after run) {
			before.Cells[lua].RoundTripsPerOp, after.Cells[lua].RoundTripsPerOp = was, is
			before.Cells[lua].Retries, after.Cells[lua].Refused = retries, refused
		}
	}
	backingOff := func(goodput, machine float64) func(_, _ run) {
		return func(before, after run) { before.Cells[lua].Retries = 9; slow(after, goodput, 1, machine) }
	}
	for _, c := range []struct {
		name   string
		change func(before, after run)
		// want is the verdict, or the kind of the one regression.
		want string
	}{
		{"unchanged", func(_, _ run) {}, pass},
		{"made wrong", func(_, r run) { r.Cells[lua].Verdict = checker.Violation }, "verdict"},
		{"made wrong, and the claim dropped", func(_, r run) { r.Cells[lua].Verdict, r.Strategies[lua].Claims = checker.Violation, nil }, "verdict"},
		{"made wrong for exploration", func(_, r run) { r.Explorations[luaUnderCrash].Verdict = checker.Violation }, "verdict"},
		{"made wrong under every hazard", func(_, r run) {
			for i := range r.Explorations {
				r.Explorations[i].Verdict = checker.Violation
			}
		}, "verdict"},
		{"made undecided", func(_, r run) { r.Cells[lua].Verdict = checker.Undecided }, "verdict"},
		{"mended", func(_, r run) { r.Explorations[racyExplore].Verdict = checker.Pass }, pass},
		{"still undecided", func(a, b run) { a.Cells[lua].Verdict, b.Cells[lua].Verdict = checker.Undecided, checker.Undecided }, undecided},
		{"a known race shows under load", func(_, r run) { r.Cells[racy].Verdict = checker.Violation }, pass},
		{"an unclaimed race shows under load", func(a, b run) { a.Explorations, b.Cells[racy].Verdict = nil, checker.Violation }, pass},
		{"a cell vanished", func(_, r run) { r.Cells = r.Cells[:1] }, "vanished"},
		{"a cell is now skipped", func(_, r run) { r.Cells[lua].Verdict = checker.Skipped }, "vanished"},
		{"an exploration vanished", func(_, r run) { r.Explorations = r.Explorations[1:] }, "vanished"},
		{"a cell is new", func(r, _ run) { r.Cells = r.Cells[:1] }, pass},
		{"stopped", func(_, r run) { r.Stopped = "interrupted" }, undecided},
		{"a rare second round trip", trips(1, 1.04, 0, 0), "round-trips"},
		{"a third round trip", trips(2, 3, 0, 0), "round-trips"},
		{"more round trips by retries", trips(6, 9, 100, 0), pass},
		{"more round trips by refusals", trips(1.1, 1.3, 0, 400), pass},
		{"twice as slow", func(_, r run) { slow(r, 2, 1, 1) }, "goodput"},
		{"slower within the margin", func(_, r run) { slow(r, 1.15, 1.15, 1) }, pass},
		{"faster", func(_, r run) { slow(r, 0.5, 0.5, 1) }, pass},
		{"a longer tail", func(_, r run) { slow(r, 1, 2, 1) }, "p99"},
		{"a slower machine", func(_, r run) { slow(r, 2, 2, 2) }, pass},
		{"a faster machine", func(_, r run) { slow(r, 0.5, 1, 0.5) }, pass},
		{"twice as slow on a machine twice as fast", func(_, r run) { slow(r, 1, 1, 0.5) }, "goodput"},
		{"back-off suffers more from a slower machine", backingOff(3.5, 2), pass},
		{"back-off excuses nothing on the same machine", backingOff(2, 1), "goodput"},
		{"too few repeats", func(_, r run) { r.Cells[lua].Repeats = r.Cells[lua].Repeats[:1] }, undecided},
		{"wrong with too few repeats", func(_, r run) { r.Cells[racy].Repeats, r.Cells[lua].Verdict = nil, checker.Violation }, "verdict"},
	} {
		before, after := baseline(), baseline()
		c.change(before, after)
		report := gate(t, before, after)
		got := string(report.Verdict)
		if report.Verdict == compare.Regression && len(report.Regressions) == 1 {
			got = string(report.Regressions[0].Kind)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s: %+v %q", c.name, got, c.want, report.Regressions, report.Undecided)
		}
	}
}

func TestRepeatsNeededAreEnough(t *testing.T) {
	with := func(repeats int) *compare.Report {
		before, after := baseline(), baseline()
		slow(after, 2, 1, 1)
		before.Cells[lua].Repeats, after.Cells[lua].Repeats = before.Cells[lua].Repeats[:repeats], after.Cells[lua].Repeats[:repeats]
		return gate(t, before, after)
	}
	needed := with(2).RepeatsNeeded
	if enough, fewer := with(needed).Verdict, with(needed-1).Verdict; enough != compare.Regression || fewer != compare.Undecided {
		t.Errorf("with %d repeats: %s; with one fewer: %s", needed, enough, fewer)
	}
}

func TestManyNoisyCellsSeldomRaiseAnAlarm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() float64 { return math.Exp(0.3 * random.NormFloat64()) }
	template := baseline()
	noisy := func() *results.Run {
		run := &results.Run{}
		for keys := range 20 {
			cell := template.Cells[lua]
			cell.Keys, cell.Repeats = keys, slices.Clone(cell.Repeats)
			for i := range cell.Repeats {
				cell.Repeats[i].Goodput, cell.Repeats[i].P99 = 1000*noise(), time.Duration(1e6*noise())
			}
			run.Cells = append(run.Cells, cell)
		}
		return run
	}
	const comparisons = 40
	alarms := 0
	for range comparisons {
		if gate(t, noisy(), noisy()).Verdict != compare.Pass {
			alarms++
		}
	}
	if alarms > comparisons/10 {
		t.Errorf("%d of %d comparisons failed", alarms, comparisons)
	}
}

func TestRunsThatCannotBeCompared(t *testing.T) {
	for want, change := range map[string]func(*results.Run){
		"--clients 4 against --clients 8": func(r *results.Run) { r.Cells[lua].Clients, r.Cells[racy].Clients = 4, 4 },
		"has no results":                  func(r *results.Run) { r.Cells, r.Explorations = nil, nil },
		"3 generators":                    func(r *results.Run) { r.Merged = 3 },
		"cluster of 3":                    func(r *results.Run) { r.Server.Primaries = 3 },
		"share no workload": func(r *results.Run) {
			r.Explorations, r.Cells[lua].Workload, r.Cells[racy].Workload = nil, "lock", "lock"
		},
	} {
		before := baseline()
		change(before)
		if _, err := compare.Runs(before, baseline(), 0.2); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryFormatNamesTheRegression(t *testing.T) {
	before, after := baseline(), baseline()
	slow(after, 2, 1, 1)
	before.Cells[racy].Strategy = reporttest.Hostile
	report := gate(t, before, after)
	for name, write := range map[string]func(io.Writer) error{"table": report.WriteTerminal, "markdown": report.WriteMarkdown, "json": report.WriteJSON} {
		var out strings.Builder
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		text := strings.Join(strings.Fields(out.String()), " ")
		if !strings.Contains(text, "a slowdown of 100%") || strings.Contains(text, "\x1b") || json.Valid([]byte(text)) != (name == "json") {
			t.Errorf("%s:\n%s", name, &out)
		}
	}
}
