package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// LeastPairs is how many it takes to estimate a ratio.
	LeastPairs = 8
	// trimmed is the share that is dropped at each end, since a stall of the machine hits only one side of a pair.
	trimmed = 0.2
)

// Paired is the typical ratio within pairs of measurements that were taken close together in time.
// It is the trimmed mean of the ratios' logarithms, with Tukey and McLaughlin's standard error.
type Paired struct {
	mean, standardError, freedom float64
}

// Pair estimates the ratio. It reports false if there are too few. Each must be above 0.
func Pair(ratios []float64) (Paired, bool) {
	n := len(ratios)
	if n < LeastPairs {
		return Paired{}, false
	}
	logs := make([]float64, n)
	for i, ratio := range ratios {
		logs[i] = math.Log(ratio)
	}
	slices.Sort(logs)
	cut := int(trimmed * float64(n))
	kept := float64(n - 2*cut)
	mean := stat.Mean(logs[cut:n-cut], nil)
	for i := range cut {
		logs[i], logs[n-1-i] = logs[cut], logs[n-1-cut]
	}
	squares := stat.Variance(logs, nil) * float64(n-1)
	return Paired{mean: mean, standardError: math.Sqrt(squares / (kept * (kept - 1))), freedom: kept - 1}, true
}

// Ratio is the estimate.
func (p Paired) Ratio() float64 { return math.Exp(p.mean) }

// Noise is how far the ratio's 95% interval reaches above it, as a share of it.
func (p Paired) Noise() float64 {
	return math.Expm1(p.standardError * p.student().Quantile((1+confidence)/2))
}

// PValue is the chance that noise alone takes a ratio of 1 this far, in either direction.
func (p Paired) PValue() float64 {
	switch {
	case p.mean == 0:
		return 1
	case p.standardError == 0:
		return 0
	}
	return 2 * p.student().Survival(math.Abs(p.mean)/p.standardError)
}

func (p Paired) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: p.freedom} }
