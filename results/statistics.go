package results

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// confidence is what an Interval aims for.
const confidence = 0.95

// Interval holds the true median with the stated confidence.
type Interval struct {
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Confidence float64 `json:"confidence"`
}

// Median returns the median, or 0 of no values.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return benchmath.AssumeNothing.Summary(sample(values), confidence).Center
}

// MedianInterval returns the 95% interval of the median. Under six values there
// is none, so it returns their range with the lower confidence that it has.
func MedianInterval(values []float64) *Interval {
	if len(values) < 2 {
		return nil
	}
	summary := benchmath.AssumeNothing.Summary(sample(values), confidence)
	if math.IsInf(summary.Lo, 0) || math.IsInf(summary.Hi, 0) {
		// The range misses the median only when all values fall on one side of it.
		return &Interval{slices.Min(values), slices.Max(values), 1 - math.Ldexp(2, -len(values))}
	}
	return &Interval{summary.Lo, summary.Hi, summary.Confidence}
}

// PValue is the chance that two samples of one distribution lie at least this
// far apart, by the two-sided Mann-Whitney U test.
func PValue(a, b []float64) float64 {
	return benchmath.AssumeNothing.Compare(sample(a), sample(b)).P
}

// SmallestPValue is what PValue gives for samples of these sizes that do not overlap.
func SmallestPValue(n, m int) float64 {
	p := 2.0 // over the number of ways to interleave the samples
	for i := 1; i <= n; i++ {
		p *= float64(i) / float64(m+i)
	}
	return min(p, 1)
}

// RepeatsNeeded is the size from which two samples can differ at the level alpha.
func RepeatsNeeded(alpha float64) int {
	n := 1
	for SmallestPValue(n, n) > alpha {
		n++
	}
	return n
}

// sample copies the values, which benchmath sorts in place.
func sample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}
