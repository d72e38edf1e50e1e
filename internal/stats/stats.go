// Package stats has the few statistics that ranking and the gate need. None assumes a distribution.
package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// confidence is what an interval aims for.
const confidence = 0.95

// Median returns the median, or 0 of no values.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return benchmath.AssumeNothing.Summary(sample(values), confidence).Center
}

// MedianInterval returns the 95% interval of the median of two values or more. Under
// six there is none, so it returns their range with the lower confidence that it has.
func MedianInterval(values []float64) (low, high, reached float64) {
	summary := benchmath.AssumeNothing.Summary(sample(values), confidence)
	if math.IsInf(summary.Lo, 0) || math.IsInf(summary.Hi, 0) {
		// The range misses the median only when all values fall on one side of it.
		return slices.Min(values), slices.Max(values), 1 - math.Ldexp(2, -len(values))
	}
	return summary.Lo, summary.Hi, summary.Confidence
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

// Ratio is 0 where there is nothing to divide by, since JSON has no infinity.
func Ratio[N ~int64 | ~float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
