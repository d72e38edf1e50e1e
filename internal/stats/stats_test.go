package stats_test

import (
	"math"
	"testing"

	"github.com/atombench/atombench/internal/stats"
)

func TestSmallestPValueAgreesWithTheTest(t *testing.T) {
	low, high := []float64{1, 2, 3, 4, 5, 6, 7, 8}, []float64{11, 12, 13, 14, 15, 16, 17, 18}
	for n := 1; n <= len(low); n++ {
		if got, want := stats.SmallestPValue(n, 5), stats.PValue(low[:n], high[:5]); math.Abs(got-want) > 1e-9 {
			t.Errorf("%d against 5: got %g, want %g", n, got, want)
		}
	}
	if got := stats.RepeatsNeeded(0.05); got != 4 {
		t.Errorf("the 5%% level needs %d repeats, want 4", got)
	}
}
