package compare_test

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
)

func TestTooFewPairsGiveNoPercentage(t *testing.T) {
	run := &results.Run{Cells: reporttest.Race(rand.New(rand.NewPCG(3, 4)), 0, map[string]float64{"old": 1, "new": 0.5})}
	for i := range run.Cells {
		run.Cells[i].Repeats = run.Cells[i].Repeats[:1]
		run.Cells[i].Repeats[0].Slices = nil
	}
	report, err := compare.Rivals(run, "old", "new", compare.Margins{Slowdown: 0.2, CPU: 0.05})
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := report.WriteTerminal(&table); err != nil || report.Verdict != compare.Undecided || strings.Contains(table.String(), "0.0%") {
		t.Errorf("%v, %s:\n%s", err, report.Verdict, &table)
	}
}

// A tenth more CPU is well within the margin of goodput, and a third of the machine's drift.
func TestRivalsShowATenthMoreServerCPU(t *testing.T) {
	const trials = 100
	for cost, want := range map[float64]int{1: 0, 1 / 1.1: 0, 1.1: trials} {
		failed, random := 0, rand.New(rand.NewPCG(3, 4))
		for range trials {
			run := &results.Run{Cells: reporttest.Race(random, 0.08, map[string]float64{"old": 1, "new": 1 / cost})}
			report, err := compare.Rivals(run, "old", "new", compare.Margins{Slowdown: 0.2, CPU: 0.05})
			if err != nil || report.Verdict == compare.Undecided || report.WriteMarkdown(io.Discard) != nil {
				t.Fatalf("%v, %+v", err, report)
			}
			if len(report.Regressions) == 1 && report.Regressions[0].Kind == compare.KindServerCPU || report.Verdict != compare.Pass && cost <= 1 {
				failed++
			}
		}
		if failed < want-trials/20 || failed > want+trials/20 {
			t.Errorf("at %.2f times the cost, %d of %d failed", cost, failed, trials)
		}
	}
}
