package text_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/text"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func terminal(t *testing.T, run *results.Run) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return text.WriteTerminal(w, run, "my runs") })
}

// inOrder ignores where lines break and how columns are padded.
func inOrder(t *testing.T, report string, wants ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(report), " ")
	for _, want := range wants {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, report)
		}
	}
}

func verbose(t *testing.T, run *results.Run) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return text.WriteVerbose(w, run, "my runs") })
}

func TestTerminalEndsWithTheRecommendation(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
	run.Cells[0].Damage = []checker.Damage{{Count: 1412, What: "increments lost"}}
	inOrder(t, terminal(t, run),
		"64 clients, 1 key", "lua", "safe * lost-reply: lost update", "lua-once", "nothing found", "naive", "contention: 1,412 increments lost",
		"Legend", "* marks", "Not tested", "Saved in my runs", "--verbose", "Recommendation", "Use lua")
	inOrder(t, verbose(t, run),
		"64 clients, 1 key", "lua", "tie for fastest", "naive", "violation: 1,412 increments lost", "lua with function", "█",
		"Safety matrix", "naive lost update same same same", "lua ok ok ok lost update",
		"counter/naive under load", "no order explains this",
		"counter/watch under lost-reply", "GET watch → watch", "bench explore --replay 'my runs/watch.json'", "(cd 'my runs' && redis-cli watch)",
		"Not tested", "Recommendation", "Use lua")
}

// The default run has three workloads of about eleven strategies.
func TestDefaultRunFitsAHundredLines(t *testing.T) {
	whole := &results.Run{}
	for _, workload := range []string{"first", "second", "third"} {
		contestants := reporttest.Rivals()
		for i := range 6 {
			contestants = append(contestants, reporttest.Contestant{Name: fmt.Sprint("rival-", i), Goodput: 5000, Fails: history.Hazards()[i%4]})
		}
		run := reporttest.Run(contestants, reporttest.Load(64))
		for i, c := range contestants {
			run.Strategies[i].Workload, run.Cells[i].Workload, run.Strategies[i].JudgedBy = workload, workload, []string{"As measured."}
			whole.Caveats = append(whole.Caveats, results.Caveat{Workload: workload, Strategy: c.Name, Kind: results.CaveatRange, Text: c.Name + " rounds."})
		}
		for i := range run.Explorations {
			run.Explorations[i].Workload = workload
		}
		whole.Strategies, whole.Cells = append(whole.Strategies, run.Strategies...), append(whole.Cells, run.Cells...)
		whole.Explorations = append(whole.Explorations, run.Explorations...)
	}
	report := terminal(t, whole)
	if lines := strings.Count(report, "\n"); lines > 100 {
		t.Errorf("%d lines:\n%s", lines, report)
	}
	inOrder(t, report, "Exact only within a range: first/naive, watch")
	inOrder(t, verbose(t, whole), "How naive was judged: As measured.", "first/rival-5; second/rival-5; third/rival-5 (range): Rival-5 rounds.")
}

func TestEveryServersRowSaysWhatBreaksIt(t *testing.T) {
	report := terminal(t, reporttest.Run(reporttest.Rivals(), reporttest.On("First"), reporttest.On("Last")))
	inOrder(t, report, "First lua-once", "nothing found", "Last lua-once", "nothing found", "fastest on each server", "Under lost-reply, a command is applied")
}

func TestDiagnosisSaysWhatToChange(t *testing.T) {
	run := reporttest.Diagnosed("")
	inOrder(t, terminal(t, run), "counter/mine: unsafe", "contention ok 140 ~12", "crash not applicable", "expiry lost update!", "Its lease is 30s",
		"GET mine → mine [{key}: 1 → missing ] ^^^ this does the harm", "The lease ended before GET.", "Set the option renew.", "bench list counter/lua",
		"seeded sample", "Caveats", "counter/mine (leak): Its key never expires.", "Not every claim held.")
}

func TestFailureWithNoRaceIsNotCalledContention(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals()[:1])
	run.Strategies[0].Claims, run.Explorations[0].Diagnosis = history.Essential(), &results.Diagnosis{OneAtATime: true}
	report := terminal(t, run)
	inOrder(t, report, "counter/naive with one client at a time: violation", "counter/naive fails with one client at a time")
	if strings.Contains(report, "contention") {
		t.Errorf("got:\n%s", report)
	}
}

func TestHoldersAreTimedByTheirWait(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals()[2:3], reporttest.Load(4))
	run.Cells[0].Wait = new(reporttest.HistogramOf(90 * time.Millisecond).Latency())
	inOrder(t, terminal(t, run), "wait p50", "90ms 90ms", "safe")
	run.Cells[0].Outlived, run.Cells[0].Overlapped = 700, 600
	report := terminal(t, run)
	inOrder(t, report, "outlives its lease", "lua 700 (600)", "fencing")
	if strings.Contains(report, " safe") || strings.Contains(report, "Use lua") {
		t.Errorf("got:\n%s", report)
	}
}

func TestMatrixOfEveryHazardKeepsToTheTerminal(t *testing.T) {
	run := &results.Run{}
	for _, name := range []string{"check-del", "a-longer-name"} {
		for i, hazard := range history.Hazards() {
			harm := []string{"counted twice", "two holders"}[i%2]
			run.Explorations = append(run.Explorations, results.Exploration{
				Subject: results.Subject{Workload: "w", Strategy: name, Hazard: hazard},
				Result:  checker.Result{Verdict: lo.Ternary(i == 0, checker.Pass, checker.Violation), Harm: harm},
			})
		}
	}
	for line := range strings.Lines(terminal(t, run)) {
		if runewidth.StringWidth(strings.TrimSpace(line)) > 100 {
			t.Errorf("too wide: %q", line)
		}
	}
}

func TestMarkdownStartsWithIt(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
	image := text.Image{Workload: "counter", Title: "Goodput", Caption: "Higher is better.", Path: "my charts (1)/a.png"}
	inOrder(t, written(t, func(w io.Writer) error { return text.WriteMarkdown(w, run, ".", image) }),
		"## Recommendation", "Use lua", "![Goodput](my%20charts%20%281%29/a.png)", "| lua |", "## Method", "bench run --workload counter")
}

func TestPassUnderLoadIsNeverCalledSafe(t *testing.T) {
	run := reporttest.Run([]reporttest.Contestant{{Name: "setnx", Goodput: 9, Fails: history.Crash}, {Name: "lua", Goodput: 5}}, reporttest.Load(4))
	inOrder(t, terminal(t, run), "lua", "safe", "setnx", "unsafe crash: lost update")
	run.Explorations = nil
	report := terminal(t, run)
	inOrder(t, report, "setnx", "no violation under load")
	if strings.Contains(strings.ToLower(report), "safe") {
		t.Errorf("got:\n%s", report)
	}
}

func TestWhichTranscriptsAreShown(t *testing.T) {
	claiming := reporttest.Run(reporttest.Rivals(), reporttest.Load(4))
	claiming.Strategies[2].Claims, claiming.Strategies[3].Claims = history.Hazards(), history.Hazards()
	implied := reporttest.Run(reporttest.Rivals())
	implied.Strategies[0].Claims = []history.Hazard{history.Crash}
	for name, c := range map[string]struct {
		run  *results.Run
		want int
	}{
		"a full run shows none":             {reporttest.Run(reporttest.Rivals(), reporttest.Load(4)), 0},
		"a few strategies show all":         {reporttest.Run(reporttest.Rivals()[:4]), 4},
		"beside load, only the unsafe":      {reporttest.Run(reporttest.Rivals()[:4], reporttest.Load(4)), 1},
		"broken claims are always shown":    {claiming, 2},
		"also where contention is to blame": {implied, 1},
	} {
		if got := strings.Count(terminal(t, c.run), "time passes"); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAwkwardRunsKeepToTheTerminal(t *testing.T) {
	run := reporttest.Run([]reporttest.Contestant{
		{Name: reporttest.Hostile, Goodput: 9, Fails: history.Contention}, {Name: reporttest.Long, Goodput: 5e6, Fails: history.LostReply}, {Name: "idle"},
	}, reporttest.Load(1), reporttest.Load(2000))
	run.Cells = append(run.Cells, reporttest.Contestant{Name: "idle"}.Cell(history.Crash, reporttest.Load(1)))
	for _, run := range []*results.Run{run, {}, reporttest.Diagnosed(reporttest.Hostile)} {
		for line := range strings.SplitSeq(terminal(t, run)+verbose(t, run), "\n") {
			command := strings.HasPrefix(line, "  bench ") || strings.HasPrefix(line, "  (cd ")
			if words.Printable(line) != line || (runewidth.StringWidth(line) > 100 && !command) {
				t.Errorf("bad line %q", line)
			}
		}
	}
}

func TestLongCounterexampleIsCutOnlyInARun(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals()[:1], reporttest.Load(4))
	result := &run.Cells[0].Result
	for range 10 {
		result.Counterexample.Ops = append([]checker.Shown{{Text: "earlier", Unknown: true}}, result.Counterexample.Ops...)
	}
	inOrder(t, verbose(t, run), "(7 earlier operations)", "no order explains this")
	alone := written(t, func(w io.Writer) error { return text.WriteResult(w, *result) })
	inOrder(t, alone, "violation (lost update)", "before naive", "never", "no order explains this")
	if strings.Count(alone, "earlier") != 10 {
		t.Errorf("got:\n%s", alone)
	}
}

func TestReplayIsOneScheduleAndNoMore(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals())
	run.Replayed, run.Explorations = true, run.Explorations[:1]
	run.Explorations[0].Transcript.Folder = "../shard"
	inOrder(t, terminal(t, run), "One schedule, replayed", "counter/naive under contention: violation (lost update)", "A B", "add(1)",
		"told two clients 1.", "--replay shard/naive.json", "breaks counter/naive: lost update")
	run.Explorations[0].Result = checker.Result{Verdict: checker.Pass}
	report := terminal(t, run)
	inOrder(t, report, "add(1)", "does not break counter/naive", "nothing of any other schedule")
	if lower := strings.ToLower(report); strings.Contains(lower, "safe") || strings.Contains(lower, "recommend") {
		t.Errorf("got:\n%s", report)
	}
}

func TestOperationsInFlightSaySo(t *testing.T) {
	result := checker.Result{Verdict: checker.Violation, Counterexample: &checker.Counterexample{Ops: []checker.Shown{
		{Text: "add(1)", Unknown: true, After: "1"}, {Text: "add(2)", Pending: true}, {Text: "add(3)", Unknown: true},
	}}}
	inOrder(t, written(t, func(w io.Writer) error { return text.WriteResult(w, result) }),
		"never add(1) 1, if it took effect", "add(2) in flight, and helps in no place", "never add(3) may or may not")
}

func TestCaptionShowsALeaseThatMatters(t *testing.T) {
	for _, c := range []struct {
		lease time.Duration
		wait  *results.Latency
		shown bool
	}{{10 * time.Second, nil, false}, {time.Second, nil, true}, {10 * time.Second, &results.Latency{}, true}} {
		run := reporttest.Run(reporttest.Rivals(), results.Setting{Clients: 1, Lease: c.lease})
		run.Cells[1].Wait = c.wait
		if strings.Contains(terminal(t, run), "lease") != c.shown {
			t.Errorf("%+v", c)
		}
	}
}

func TestRateCountsTurns(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals()[2:3], results.Setting{Clients: 1, Rate: 2000})
	for i := range run.Cells[0].Repeats {
		run.Cells[0].Repeats[i].VisitsPerSec = 700
	}
	run.Cells[0].Derive()
	inOrder(t, terminal(t, run), "2,000 turns/s", "could not be held by lua (700 turns/s)")
}
