package analysis

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/results"
)

// SliceGoodput, SliceCPU and SliceCommands are measures for Paired. Each is 0 where it is not known.
func SliceGoodput(s results.Slice) float64  { return max(s.Goodput, leastGoodput) }
func SliceCPU(s results.Slice) float64      { return float64(s.ServerCPUPerOp) }
func SliceCommands(s results.Slice) float64 { return s.ServerCommandsPerOp }

// leastGoodput stands in for none at all, so that it can be divided by.
const leastGoodput = 1e-3

// Paired estimates a's measure over b's, from the slices that they ran in the same cycles.
// The cells must be rivals in one run. It reports false if they have too few such slices.
func Paired(a, b *results.Cell, measure func(results.Slice) float64) (stats.Paired, bool) {
	if !sliced(a) || !sliced(b) {
		return stats.Paired{}, false
	}
	var ratios []float64
	for i := range min(len(a.Repeats), len(b.Repeats)) {
		for _, ours := range a.Repeats[i].Slices {
			theirs, found := lo.Find(b.Repeats[i].Slices, func(s results.Slice) bool { return s.Cycle == ours.Cycle })
			if found && measure(ours) > 0 && measure(theirs) > 0 {
				ratios = append(ratios, measure(ours)/measure(theirs))
			}
		}
	}
	return stats.Pair(ratios)
}

// sliced reports whether each repeat has slices that bear it out, which those of an edited file may not.
func sliced(c *results.Cell) bool {
	return lo.EveryBy(c.Repeats, func(r results.Repeat) bool {
		return slices.ContainsFunc(r.Slices, func(s results.Slice) bool { return s.Goodput <= r.Goodput*(1+roundingShare) }) &&
			slices.ContainsFunc(r.Slices, func(s results.Slice) bool { return s.Goodput >= r.Goodput*(1-roundingShare) })
	})
}

// Relative is a's goodput over b's: from paired slices, or else from the medians. noise is 0 where it is not known.
func Relative(a, b *results.Cell) (ratio, noise float64) {
	if paired, enough := Paired(a, b, SliceGoodput); enough && a.Goodput > 0 {
		return paired.Ratio(), paired.Noise()
	}
	return stats.Ratio(a.Goodput, b.Goodput), 0
}

// goodputDiffers reports whether two rivals lie further apart than both the margin and the noise.
func goodputDiffers(a, b *results.Cell, alpha float64) bool {
	paired, enough := Paired(a, b, SliceGoodput)
	if !enough {
		return differ(a, b, results.Goodput, alpha)
	}
	return max(paired.Ratio(), 1/paired.Ratio()) > 1+TieMargin && paired.PValue() <= alpha
}
