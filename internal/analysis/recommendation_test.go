package analysis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func recommend(run *results.Run) (strategy, sentences string) {
	r := analysis.Of(run)[0].Recommendation
	return r.Strategy, strings.Join(append([]string{r.Headline}, r.Details...), "\n")
}

func TestRecommendation(t *testing.T) {
	for _, c := range []struct {
		name     string
		change   func(*results.Run)
		strategy string
		says     []string
	}{
		{"default", func(*results.Run) {}, "lua", []string{
			"Use lua: tied as the fastest strategy that survives contention, crash and expiry", "tie is with function",
			"does not survive lost-reply (lost update)", "If your clients retry, use lua-once", "30% less", "Faster, but unsafe: naive",
		}},
		{"no exploration", func(r *results.Run) { r.Explorations = nil }, "", []string{"no violation under load", "no recommendation"}},
		{"no load", func(r *results.Run) { r.Cells = nil }, "", []string{"watch, lua, function and lua-once", "for clients that retry: lua-once"}},
		{"no cure", func(r *results.Run) { r.Explorations[len(r.Explorations)-1].Verdict = undecided }, "lua", []string{"no ranked strategy survives lost-reply"}},
		{"the fastest can crash the server", func(r *results.Run) { r.Strategies[2].Danger = "it can crash Redis" }, "function", []string{
			"Use function: after lua, the fastest", "Avoid lua: it can crash Redis.",
		}},
		{"all can crash the server", func(r *results.Run) {
			for i := range r.Strategies {
				r.Strategies[i].Danger = "it can crash Redis"
			}
		}, "", []string{"Avoid naive, watch, lua, function and lua-once"}},
		{"the fastest is undecided", func(r *results.Run) { r.Cells[2].Verdict = undecided }, "function", nil},
		{"all unsafe", func(r *results.Run) {
			for i := range r.Cells {
				r.Cells[i].Verdict = violation
			}
		}, "", []string{"No strategy in this run survives contention, crash and expiry"}},
		{"few repeats", func(r *results.Run) {
			for i := range r.Cells {
				r.Cells[i].Repeats = r.Cells[i].Repeats[:2]
			}
		}, "", []string{"too few repeats to name a winner", "--repeat 5"}},
		{"a tie goes to the fewest commands", func(r *results.Run) { r.Cells[2].CommandsPerOp = 4 }, "function", nil},
		{"a tie goes to plain commands", func(r *results.Run) { r.Strategies[3].Code = nil }, "function", nil},
		{"a tie goes to what survives more, however simple the other", func(r *results.Run) {
			r.Cells[3].CommandsPerOp = 4
			for name, verdict := range map[string]checker.Verdict{"lua": violation, "function": pass} {
				r.Explorations = append(r.Explorations, results.Exploration{
					Subject: results.Subject{Workload: "counter", Strategy: name, Hazard: history.Reconnect}, Result: checker.Result{Verdict: verdict},
				})
			}
		}, "function", nil},
		{"the fastest outlives its lease", func(r *results.Run) { r.Cells[2].Outlived, r.Cells[2].Overlapped = 500, 400 }, "function", []string{"fencing"}},
		{"a stall of the machine", func(r *results.Run) { r.Cells[2].Outlived, r.Cells[2].Overlapped = 3, 3 }, "lua", nil},
		{"no hold ends in time", func(r *results.Run) {
			for i := range r.Cells {
				r.Cells[i].Outlived, r.Cells[i].Successes = 12, 0
			}
		}, "", []string{"No strategy is ranked at this lease", "fencing"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
			c.change(run)
			strategy, sentences := recommend(run)
			if strategy != c.strategy {
				t.Errorf("recommended %q, want %q", strategy, c.strategy)
			}
			reporttest.MustContain(t, sentences, c.says...)
		})
	}
}

func TestWinnerChangesOnlyBeyondATie(t *testing.T) {
	for watchAlone, want := range map[float64]string{
		300_000: "The winner changes: lua at 16 clients and 64 clients; watch at 1 client.",
		102_000: "The winner does not change",
	} {
		run := reporttest.Run(reporttest.Rivals(), reporttest.Load(1), reporttest.Load(16), reporttest.Load(64))
		i := slices.IndexFunc(run.Cells, func(c results.Cell) bool { return c.Strategy == "watch" })
		run.Cells[i] = reporttest.Contestant{Name: "watch", Goodput: watchAlone}.Cell(history.Contention, reporttest.Load(1))
		_, sentences := recommend(run)
		reporttest.MustContain(t, sentences, "Use lua", want)
	}
}

func TestLatencyDecidesAtAFixedRate(t *testing.T) {
	setting := reporttest.Load(4)
	setting.Rate = 1000
	run := reporttest.Run([]reporttest.Contestant{{Name: "slow", Goodput: 1010}, {Name: "quick", Goodput: 1000}}, setting)
	for i := range run.Cells[0].Repeats {
		run.Cells[0].Repeats[i].P99 *= 3
	}
	if r := analysis.Of(run)[0].Recommendation; r.Strategy != "quick" || len(r.TiedWith) > 0 {
		t.Errorf("got %+v", r)
	}
}

// ties counts the runs in which a rival of the given speed ties, under log-normal noise.
func ties(runs int, rival, noise float64) int {
	random := rand.New(rand.NewPCG(1, 2))
	run := reporttest.Run([]reporttest.Contestant{{Name: "a", Goodput: 1}, {Name: "b", Goodput: 1}}, reporttest.Load(1))
	tied := 0
	for range runs {
		for i, speed := range []float64{1, rival} {
			for j := range run.Cells[i].Repeats {
				run.Cells[i].Repeats[j].Goodput = speed * math.Exp(noise*random.NormFloat64())
			}
			run.Cells[i].Derive()
		}
		tied += len(analysis.Of(run)[0].Groups[0].Ties())
	}
	return tied
}

func TestTwinsTieAndRivalsDoNot(t *testing.T) {
	const runs = 200
	for _, noise := range []float64{0.01, 0.1, 0.4} {
		if tied := ties(runs, 1, noise); tied < runs*0.97 {
			t.Errorf("with noise %g, twins tied in %d runs of %d", noise, tied, runs)
		}
	}
	if tied := ties(runs, 1.4, 0.1); tied > runs*0.03 {
		t.Errorf("a rival 40%% faster tied in %d runs of %d", tied, runs)
	}
}

func TestInjectedHazardIsPricedAgainstPlainLoad(t *testing.T) {
	run := reporttest.Run([]reporttest.Contestant{{Name: "lua", Goodput: 1000}}, reporttest.Load(4))
	run.Cells = append(run.Cells, reporttest.Contestant{Name: "lua", Goodput: 500}.Cell(history.Crash, reporttest.Load(4)))
	a := analysis.Of(run)[0]
	if e := a.Injected[0].Entries[0]; len(a.Groups) != 1 || !strings.HasPrefix(e.GoodputChange, "-5") || strings.Contains(e.TailChange, "~") {
		t.Errorf("got %q and %q", e.GoodputChange, e.TailChange)
	}
}

func TestNoiseDoesNotChangeEitherChoice(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	twins := []reporttest.Contestant{
		{Name: "lua", Goodput: 1, Fails: history.LostReply}, {Name: "eval", Goodput: 1, Fails: history.LostReply}, {Name: "lua-once", Goodput: 1},
	}
	run := reporttest.Run(twins, reporttest.Load(1))
	const runs = 100
	steady := 0
	for range runs {
		for i := range run.Cells {
			for j := range run.Cells[i].Repeats {
				run.Cells[i].Repeats[j].Goodput = math.Exp(0.2 * random.NormFloat64())
			}
			run.Cells[i].Derive()
		}
		if r := analysis.Of(run)[0].Recommendation; r.Strategy == "lua" && r.WithRetries == "lua-once" {
			steady++
		}
	}
	if steady < runs*0.95 {
		t.Errorf("the advice was the same in %d runs of %d", steady, runs)
	}
}
