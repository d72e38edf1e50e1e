package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/atombench/atombench/internal/stats"
)

// noisy draws ratios with 10% of noise, one in ten of which a stall has thrown far off.
func noisy(random *rand.Rand, ratio float64, n int) stats.Paired {
	ratios := make([]float64, n)
	for i := range ratios {
		ratios[i] = ratio * math.Exp(0.1*random.NormFloat64())
		if random.IntN(10) == 0 {
			ratios[i] *= math.Exp(2 * random.NormFloat64())
		}
	}
	paired, _ := stats.Pair(ratios)
	return paired
}

func TestPairedRatiosKeepTheirPromises(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{stats.LeastPairs, 16, 128} {
		var alarms, covered, found int
		for range trials {
			if noisy(random, 1, n).PValue() <= 0.05 {
				alarms++
			}
			p := noisy(random, 1.1, n)
			if math.Abs(math.Log(p.Ratio()/1.1)) <= math.Log1p(p.Noise()) {
				covered++
			}
			if p.PValue() <= 0.01 && p.Ratio() > 1.05 {
				found++
			}
		}
		if alarms > trials*7/100 || covered < trials*93/100 || n == 128 && found < trials*99/100 {
			t.Errorf("%d pairs, of %d trials: %d false alarms, %d intervals held the truth, %d found 10%%", n, trials, alarms, covered, found)
		}
	}
	if _, enough := stats.Pair(make([]float64, stats.LeastPairs-1)); enough {
		t.Error("too few pairs gave a ratio")
	}
}
