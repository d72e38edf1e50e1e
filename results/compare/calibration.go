package compare

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/results"
)

// measure takes one figure from a repeat, or from its calibration.
type measure = func(results.Speed) float64

// leastGoodput stands in for none at all, so that it can be divided by.
const leastGoodput = 1e-3

// Costs are measures of which more is worse. None is ever 0 or infinite.
func timePerSuccess(s results.Speed) float64 { return 1 / max(s.Goodput, leastGoodput) }
func medianLatency(s results.Speed) float64  { return float64(max(s.P50, 1)) }
func tailLatency(s results.Speed) float64    { return float64(max(s.P99, 1)) }

// leeway is the range of ratios, new cost over old, that the change of machine can explain.
type leeway struct{ least, most float64 }

// powers is the leeway of a cost that follows the calibration's to a power between low and high.
func powers(machine, low, high float64) leeway {
	a, b := math.Pow(machine, low), math.Pow(machine, high)
	return leeway{min(a, b), max(a, b)}
}

// goodputLeeway and tailLeeway were fitted to runs of unchanged code whose
// calibrations differed by up to four times. Where the machines are alike, both shrink to nothing.
func (p pair) goodputLeeway() leeway {
	machine := p.machine(timePerSuccess)
	switch {
	case p.before.Rate > 0:
		// The calibration holds the rate on any machine, so only its latency tells of one.
		return powers(p.machine(medianLatency), 0, 1)
	case p.before.Hold > 0 || p.before.Injected > 0:
		// Holds and stalls last as long on any machine.
		return powers(machine, 0, 2)
	case p.before.Retries > 0 || p.before.Wait != nil:
		// Back-off is slept, which hides a slower machine; but on one, more attempts collide.
		return powers(machine, 0.5, 2)
	}
	return powers(machine, 1, 1)
}

// A tail can be all back-off, which no machine changes, or all waiting for a core.
func (p pair) tailLeeway() leeway { return powers(p.machine(tailLatency), 0, 1.5) }

func (p pair) calibrated() bool {
	bare := func(r results.Repeat) bool { return r.Calibration == nil }
	return len(p.before.Repeats) > 0 && len(p.after.Repeats) > 0 &&
		!slices.ContainsFunc(p.before.Repeats, bare) && !slices.ContainsFunc(p.after.Repeats, bare)
}

// machine is the new run's calibration cost over the old one's: above 1 on a slower machine.
func (p pair) machine(cost measure) float64 {
	if !p.calibrated() {
		return 1
	}
	return stats.Median(calibration(p.after, cost)) / stats.Median(calibration(p.before, cost))
}

// steadied returns each repeat's cost as it would have been, had the machine kept its median speed throughout that run.
func (p pair) steadied(cost measure) (before, after []float64) {
	steady := func(cell *results.Cell) []float64 {
		costs := cell.Sample(cost)
		if p.calibrated() {
			passes := calibration(cell, cost)
			usual := stats.Median(passes)
			for i := range costs {
				costs[i] *= usual / passes[i]
			}
		}
		return costs
	}
	return steady(p.before), steady(p.after)
}

func calibration(cell *results.Cell, cost measure) []float64 {
	return lo.Map(cell.Repeats, func(r results.Repeat, _ int) float64 { return cost(*r.Calibration) })
}
