package compare

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/results"
)

// falseAlarms is the chance that noise alone fails a comparison of two runs. All its tests share it.
const falseAlarms = 0.05

// Cell is how one cell's speed changed.
type Cell struct {
	results.Subject
	results.Setting
	// Verdict is about goodput and p99 only.
	Verdict       Verdict `json:"verdict"`
	Goodput       Change  `json:"goodput"`
	P99           Change  `json:"p99_ns"`
	OldRoundTrips float64 `json:"old_round_trips_per_op"`
	NewRoundTrips float64 `json:"new_round_trips_per_op"`
}

// Change is one measure in both runs.
type Change struct {
	// Old and New are the medians of the repeats, as measured.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// Slowdown is how much longer the same work takes, after allowing for the machine: 1 is twice as long.
	Slowdown float64 `json:"slowdown"`
	// P is the chance that noise alone makes the new run look this much slower.
	P         float64 `json:"p"`
	Regressed bool    `json:"regressed"`
}

func (c *comparison) judgeSpeeds(pairs []pair) {
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return !p.before.Measured() || !p.after.Measured() })
	if len(pairs) == 0 {
		return
	}
	c.Alpha = falseAlarms / float64(2*len(pairs))
	var machine []float64
	unjudged := 0
	for _, p := range pairs {
		c.judgeRoundTrips(p)
		cell := Cell{
			Subject: p.after.Subject, Setting: p.after.Setting, Verdict: Pass,
			OldRoundTrips: p.before.RoundTripsPerOp, NewRoundTrips: p.after.RoundTripsPerOp,
			Goodput: c.change(p, results.Goodput, true), P99: c.change(p, results.P99, false),
		}
		if cell.Goodput.Regressed {
			cell.Verdict = Regression
			c.regress(p.place(), KindGoodput, fmt.Sprintf("goodput went from %s to %s a second, %s slower after allowing for the machine.",
				results.FormatNumber(cell.Goodput.Old), results.FormatNumber(cell.Goodput.New), results.FormatPercent(cell.Goodput.Slowdown)))
		}
		if cell.P99.Regressed {
			cell.Verdict = Regression
			c.regress(p.place(), KindP99, fmt.Sprintf("p99 went from %s to %s, %s longer after allowing for the machine.",
				nanoseconds(cell.P99.Old), nanoseconds(cell.P99.New), results.FormatPercent(cell.P99.Slowdown)))
		}
		if results.SmallestPValue(len(p.before.Repeats), len(p.after.Repeats))/2 > c.Alpha {
			cell.Verdict = Undecided
			unjudged++
		}
		if was := results.Median(calibration(p.before, results.Goodput)); was > 0 {
			machine = append(machine, results.Median(calibration(p.after, results.Goodput))/was)
		}
		c.Cells = append(c.Cells, cell)
	}
	c.MachineSpeed = results.Median(machine)
	if unjudged > 0 {
		c.RepeatsNeeded = results.RepeatsNeeded(2 * c.Alpha)
		c.undecided("Too few repeats to judge the speed of %s: %s need --repeat %d or more in both runs.",
			results.Plural(unjudged, "cell"), results.Plural(2*len(pairs), "comparison"), c.RepeatsNeeded)
	}
}

func calibration(cell *results.Cell, measure func(results.Speed) float64) (values []float64) {
	for _, r := range cell.Repeats {
		if r.Calibration != nil {
			values = append(values, measure(*r.Calibration))
		}
	}
	return values
}

func (c *comparison) change(p pair, measure func(results.Speed) float64, higherIsBetter bool) Change {
	was, is := p.before.Sample(measure), p.after.Sample(measure)
	change := Change{Old: results.Median(was), New: results.Median(is), P: 1}
	a, b := calibration(p.before, measure), calibration(p.after, measure)
	if len(a) == len(was) && len(b) == len(is) {
		for i := range was {
			was[i] /= a[i]
		}
		for i := range is {
			is[i] /= b[i]
		}
	}
	if results.Median(was) > 0 && results.Median(is) > 0 {
		ratio := results.Median(is) / results.Median(was)
		if higherIsBetter {
			ratio = 1 / ratio
		}
		if change.Slowdown = ratio - 1; ratio > 1 {
			change.P = results.PValue(was, is) / 2
		}
	}
	change.Regressed = change.P <= c.Alpha && change.Slowdown > c.MaxSlowdown
	return change
}
