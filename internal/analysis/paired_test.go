package analysis_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func race(seed uint64, noise float64, speeds map[string]float64) *analysis.Group {
	return analysis.Of(&results.Run{Cells: reporttest.Race(rand.New(rand.NewPCG(seed, 0)), noise, speeds)})[0].Groups[0]
}

func TestPairingSeesThroughDrift(t *testing.T) {
	for seed := range uint64(50) {
		g := race(seed, 0.05, map[string]float64{"first": 1, "twin": 0.99, "slower": 0.9})
		if slower := g.Entry("slower"); slower.Front || !g.Entry("first").Front || !g.Entry("twin").Front || g.Noise() > 0 ||
			math.Abs(slower.Relative-0.9) > 0.04 {
			t.Errorf("seed %d: slower is at %.2f, %v tie for the lead, and the noise is %.2f", seed, slower.Relative, g.TiedForFastest(), g.Noise())
		}
	}
}

func TestANoisyMachineIsSaidToBe(t *testing.T) {
	if g := race(1, 0.6, map[string]float64{"first": 1, "twin": 1}); g.Noise() == 0 {
		t.Errorf("the noise of %.2f went unsaid", g.Entries[1].Noise)
	}
}

func TestEditedRepeatsOutweighTheirSlices(t *testing.T) {
	cells := reporttest.Race(rand.New(rand.NewPCG(1, 0)), 0.05, map[string]float64{"edited": 1, "other": 2})
	for i := range cells[0].Repeats {
		cells[0].Repeats[i].Goodput *= 20
	}
	cells[0].Derive()
	if winner := analysis.Of(&results.Run{Cells: cells})[0].Groups[0].Winner(); winner.Strategy != "edited" {
		t.Errorf("%s won", winner.Strategy)
	}
}
