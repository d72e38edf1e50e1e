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
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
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
	run.Cells[lua].Derive()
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
	trips := func(was, is float64, retries int64) func(_, _ run) {
		return func(before, after run) {
			before.Cells[lua].RoundTrips, after.Cells[lua].RoundTrips, before.Cells[lua].Retries = int64(2000*was), int64(2000*is), retries
			before.Cells[lua].Derive()
			after.Cells[lua].Derive()
		}
	}
	// lock makes a cell of 2,000 operations, in which an acquire takes one round trip.
	lock := func(r run, holds, release, retries int64) {
		cell := &r.Cells[lua]
		cell.OK, cell.Refused, cell.Retries, cell.RoundTrips = 2*holds, 2000-2*holds, retries, 2000+holds*(release-1)+retries
		cell.LatencyByOp = map[string]results.Latency{"acquire": {Count: 2000 - holds}, "release": {Count: holds}}
		cell.Outcomes = map[string]int64{"acquire ok": holds, "acquire refused": 2000 - 2*holds, "release ok": holds}
		cell.FewestRoundTrips = map[string]int64{"acquire ok": 1, "acquire refused": 1, "release ok": release}
		cell.Derive()
	}
	// broken has exploration break a claim in both runs, and load break it in the new one.
	broken := func(explored, loaded string) func(_, _ run) {
		return func(before, after run) {
			for _, r := range []run{before, after} {
				r.Strategies[racy].Claims, r.Explorations[racyExplore].Harm = history.Essential()[:1], explored
			}
			after.Cells[racy].Result = checker.Result{Verdict: checker.Violation, Harm: loaded}
		}
	}
	sized := func(a, b run) { a.Cells[lua].Duration, b.Cells[lua].Duration = time.Second, time.Minute }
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
		{"mended at a price", func(before, after run) {
			before.Explorations[luaUnderCrash].Verdict = checker.Violation
			slow(after, 2, 1, 1)
		}, pass},
		{"slower, and mended where nothing was claimed", func(before, after run) {
			before.Explorations[luaUnderCrash].Verdict, before.Strategies[lua].Claims = checker.Violation, nil
			slow(after, 2, 1, 1)
		}, "goodput"},
		{"an operation is gone", func(_, r run) { r.Strategies[lua].NotChecked = []string{"read"} }, "vanished"},
		{"an operation is added", func(r, _ run) { r.Strategies[lua].NotChecked = []string{"read"} }, pass},
		{"made undecided", func(_, r run) { r.Cells[lua].Verdict = checker.Undecided }, "verdict"},
		{"mended", func(_, r run) { r.Explorations[racyExplore].Verdict = checker.Pass }, pass},
		{"still undecided", func(a, b run) { a.Cells[lua].Verdict, b.Cells[lua].Verdict = checker.Undecided, checker.Undecided }, undecided},
		{"a known race shows under load", func(_, r run) { r.Cells[racy].Verdict = checker.Violation }, pass},
		{"an unclaimed race shows under load", func(a, b run) { a.Explorations, b.Cells[racy].Verdict = nil, checker.Violation }, pass},
		{"a broken claim is broken another way under load", broken("stuck", "two holders"), "verdict"},
		{"a broken claim shows the same harm under load", broken("stuck", "stuck"), undecided},
		{"a race is mended, and load shows another", func(_, r run) {
			r.Explorations[racyExplore].Verdict, r.Cells[racy].Verdict = checker.Pass, checker.Violation
		}, "verdict"},
		{"a claim is broken alike in both runs", func(a, b run) { broken("stuck", "stuck")(a, b); broken("stuck", "stuck")(b, a) }, pass},
		{"exploration finds another harm", func(a, b run) {
			b.Strategies[racy].Claims, b.Explorations[racyExplore].Harm = history.Essential(), "another"
		}, undecided},
		{"a violation is no longer the fault of an unclaimed hazard", func(a, b run) {
			a.Cells[lua].Verdict, a.Cells[lua].ChargedTo, b.Cells[lua].Verdict = checker.Violation, history.ClockSkew, checker.Violation
		}, "verdict"},
		{"a new caveat", func(_, r run) { r.Caveats = reporttest.Diagnosed("").Caveats }, pass},
		{"a new caveat in a strict run", func(_, r run) { r.Caveats, r.Strict = reporttest.Diagnosed("").Caveats, true }, "caveat"},
		{"an old caveat in a strict run", func(a, b run) {
			a.Caveats, b.Caveats, b.Strict = reporttest.Diagnosed("a").Caveats, reporttest.Diagnosed("b").Caveats, true
		}, pass},
		{"holders now outlive the lease", func(_, r run) { r.Cells[lua].Outlived, r.Cells[lua].Overlapped = 900, 800 }, "verdict"},
		{"a hazard that the old run did not know", func(r, _ run) {
			r.Explorations = slices.DeleteFunc(r.Explorations, func(e results.Exploration) bool { return e.Hazard == history.LostReply })
		}, pass},
		{"a cell vanished", func(_, r run) { r.Cells = r.Cells[:1] }, "vanished"},
		{"a cell is now skipped", func(_, r run) { r.Cells[lua].Verdict = checker.Skipped }, "vanished"},
		{"an exploration vanished", func(_, r run) { r.Explorations = r.Explorations[1:] }, "vanished"},
		{"a cell is new", func(r, _ run) { r.Cells = r.Cells[:1] }, pass},
		{"stopped", func(_, r run) { r.Stopped = "interrupted" }, undecided},
		{"stopped before much", func(_, r run) { r.Stopped, r.Explorations, r.Cells[racy].Verdict = "interrupted", nil, checker.Skipped }, undecided},
		{"stopped after going wrong", func(_, r run) {
			r.Stopped, r.Explorations, r.Cells[lua].Verdict = "interrupted", nil, checker.Violation
		}, "verdict"},
		{"a rare second round trip", trips(1, 1.04, 0), "round-trips"},
		{"a third round trip", trips(2, 3, 0), "round-trips"},
		{"more round trips by retries", trips(6, 9, 100), pass},
		{"a longer release, hidden by fewer holds", func(a, b run) { lock(a, 400, 2, 0); lock(b, 150, 3, 0) }, "round-trips"},
		{"a longer release among retries", func(a, b run) { lock(a, 400, 2, 5000); lock(b, 400, 3, 3000) }, "round-trips"},
		{"a few releases, all retried", func(a, b run) { lock(a, 40, 2, 90); lock(b, 40, 4, 90) }, pass},
		{"more holds", func(a, b run) { lock(a, 100, 2, 0); lock(b, 900, 2, 0) }, pass},
		{"a rare outcome took longer", func(a, b run) {
			lock(a, 400, 2, 0)
			lock(b, 400, 2, 0)
			a.Cells[lua].FewestRoundTrips["release refused"], b.Cells[lua].FewestRoundTrips["release refused"] = 1, 2
		}, pass},
		{"more round trips than the mix explains", func(a, b run) { lock(a, 400, 2, 0); lock(b, 400, 2, 0); trips(1.2, 1.5, 0)(a, b) }, "round-trips"},
		{"stated round trips", func(_, r run) { r.Cells[lua].RoundTripsPerOp = 2 }, "round-trips"},
		{"stated goodput", func(_, r run) { r.Cells[lua].Goodput /= 10 }, "goodput"},
		{"stated goodput of the old run", func(r, _ run) { r.Cells[lua].Goodput *= 10 }, "goodput"},
		{"stated operations", func(_, r run) { r.Cells[lua].OpsPerSec /= 10 }, "goodput"},
		{"stated p99", func(_, r run) { r.Cells[lua].Latency.P99 *= 10 }, "p99"},
		{"stated to be faster", func(_, r run) { r.Cells[lua].Goodput *= 10 }, undecided},
		{"a pass with nothing checked", func(_, r run) { r.Cells[lua].CheckedOps = 0 }, undecided},
		{"longer repeats", func(a, b run) { sized(a, b); slow(b, 1, 5, 1) }, undecided},
		{"longer repeats and more round trips", func(a, b run) { sized(a, b); trips(2, 3, 0)(a, b) }, "round-trips"},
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
			cell.Keys, cell.Repeats, cell.Latency = keys, slices.Clone(cell.Repeats), results.Latency{}
			for i := range cell.Repeats {
				cell.Repeats[i].Goodput, cell.Repeats[i].P99 = 1000*noise(), time.Duration(1e6*noise())
			}
			cell.Derive()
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

func TestSlowdownOnAFasterMachineShowsTheAdjustedFigure(t *testing.T) {
	before, after := baseline(), baseline()
	slow(after, 0.8, 1, 0.4)
	report := gate(t, before, after)
	if g := report.Cells[lua].Goodput; g.New < g.Old || math.Abs(g.Adjusted-g.Old/2) > 1 {
		t.Fatalf("got %+v", g)
	}
	reporttest.MustContain(t, report.Regressions[0].Message, "which is "+words.Number(report.Cells[lua].Goodput.Adjusted)+" once adjusted")
}

func TestBrokenVerdictComesWithItsTranscript(t *testing.T) {
	report := gate(t, reporttest.Run([]reporttest.Contestant{{Name: "mine"}}), reporttest.Diagnosed(""))
	for _, write := range []func(io.Writer) error{report.WriteTerminal, report.WriteMarkdown, report.WriteJSON} {
		var out strings.Builder
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		reporttest.MustContain(t, strings.Join(strings.Fields(out.String()), " "), "GET mine", "The lease ended before GET.", "other terms", "new caveat")
	}
}
