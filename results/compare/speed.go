package compare

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// falseAlarms is the chance that noise alone fails a comparison of two runs. All its tests share it.
const falseAlarms = 0.05

// Cell is how one cell's speed changed.
type Cell struct {
	results.Subject
	results.Setting
	// Verdict is about the changes below, and not the round trips.
	Verdict Verdict `json:"verdict"`
	Goodput Change  `json:"goodput"`
	P99     Change  `json:"p99_ns"`
	// ServerCPU and ServerCommands are per operation. They are set only in a paired comparison.
	ServerCPU      *Change `json:"server_cpu_per_op_ns,omitempty"`
	ServerCommands *Change `json:"server_commands_per_op,omitempty"`
	OldRoundTrips  float64 `json:"old_round_trips_per_op"`
	NewRoundTrips  float64 `json:"new_round_trips_per_op"`
	// OldWait and NewWait are the p99 of the wait to hold, where there is one. Back-off makes it too erratic to judge.
	OldWait time.Duration `json:"old_wait_p99_ns,omitempty"`
	NewWait time.Duration `json:"new_wait_p99_ns,omitempty"`
}

// Change is one measure in both runs.
type Change struct {
	// Old and New are the medians of the repeats, as measured, or else the cell's own figures.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// Adjusted is what New would have been on the old run's machine, or in a paired comparison at the same moments. It is 0 where that was not worked out.
	Adjusted float64 `json:"adjusted,omitempty"`
	// Slowdown is how much longer the same work takes, after allowing for the machine: 1 is twice as long.
	Slowdown float64 `json:"slowdown"`
	// Noise is how far off that may be. It is set only in a paired comparison.
	Noise float64 `json:"noise,omitempty"`
	// P is the chance that noise alone moves the measure this far in this direction.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
	Regressed   bool    `json:"regressed"`
}

func (c *comparison) judgeSpeeds(pairs []pair) {
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return !p.before.Measured() || !p.after.Measured() })
	if len(pairs) == 0 {
		return
	}
	if c.Paired {
		c.judgePairedSpeeds(pairs)
		return
	}
	tests := 2 * len(pairs)
	c.Alpha = falseAlarms / float64(tests)
	var machine []float64
	var unjudged, uncalibrated int
	var resized []pair
	for _, p := range pairs {
		c.judgeRoundTrips(p)
		if p.before.SizeDifference(p.after) != "" {
			// A longer repeat meets more stalls and deeper back-off, so its figures are of another kind.
			c.Cells = append(c.Cells, p.unjudged())
			resized = append(resized, p)
			continue
		}
		cell := p.unjudged()
		if stats.SmallestPValue(len(p.before.Repeats), len(p.after.Repeats))/2 > c.Alpha {
			unjudged++
		} else {
			c.judgeSpeed(p, &cell)
		}
		c.judgeStated(p, &cell)
		c.Cells = append(c.Cells, cell)
		if !p.calibrated() {
			uncalibrated++
		} else if p.before.Rate == 0 {
			machine = append(machine, 1/p.machine(timePerSuccess))
		}
	}
	c.MachineSpeed = stats.Median(machine)
	if len(resized) > 0 {
		c.undecided("The speed of %s cannot be compared, because the repeats differ in size: %s ran with %s.",
			words.Plural(len(resized), "measurement"), resized[0].before.Name(), resized[0].before.SizeDifference(resized[0].after))
	}
	if unjudged > 0 {
		c.RepeatsNeeded = stats.RepeatsNeeded(2 * c.Alpha)
		c.undecided("Too few repeats to judge the speed of %s: %d comparisons need --repeat %d or more in both runs.", words.Plural(unjudged, "measurement"), tests, c.RepeatsNeeded)
	} else if uncalibrated > 0 {
		c.note("Without a calibration load, the speed of %s was compared as measured.", words.Plural(uncalibrated, "measurement"))
	}
}

// unjudged has the pair's figures, as measured.
func (p pair) unjudged() Cell {
	measured := func(m measure) Change {
		return Change{Old: stats.Median(p.before.Sample(m)), New: stats.Median(p.after.Sample(m)), P: 1}
	}
	return Cell{
		Subject: p.after.Subject, Setting: p.after.Setting, Verdict: Undecided,
		OldRoundTrips: p.before.RoundTripsPerOp, NewRoundTrips: p.after.RoundTripsPerOp,
		OldWait: lo.FromPtr(p.before.Wait).P99, NewWait: lo.FromPtr(p.after.Wait).P99,
		Goodput: measured(results.Goodput), P99: measured(results.P99),
	}
}

func (c *comparison) judgeSpeed(p pair, cell *Cell) {
	cell.Verdict = Pass
	c.test(p, &cell.Goodput, timePerSuccess, p.goodputLeeway())
	if p.before.Retries > 0 && len(p.before.Repeats[0].Slices) == 0 && len(p.after.Repeats[0].Slices) > 0 && p.after.Duration > 0 {
		c.note("%s: p99 was not compared, because the old run's method cut long waits off. Make the old run again.", p.place())
	} else {
		c.test(p, &cell.P99, tailLatency, p.tailLeeway())
	}
	cell.Goodput.adjust(KindGoodput)
	cell.P99.adjust(KindP99)
	if cell.Goodput.Regressed {
		cell.Verdict = Regression
		c.regress(p.place(), KindGoodput, "goodput "+cell.Goodput.sentence(words.Number, onOldMachine, longerWork))
	}
	if cell.P99.Regressed {
		cell.Verdict = Regression
		c.regress(p.place(), KindP99, "p99 of an operation "+cell.P99.sentence(nanoseconds, onOldMachine, longerWork))
	}
}

// adjust works out the new figure that the slowdown stands for. Only of goodput is less worse.
func (c *Change) adjust(kind Kind) {
	c.Adjusted = lo.Ternary(kind == KindGoodput, c.Old/(1+c.Slowdown), c.Old*(1+c.Slowdown))
}

// How a figure was adjusted, and what a slowdown means.
const (
	onOldMachine = "once adjusted to the old run's machine"
	longerWork   = "a slowdown of %s in the time for the same work"
)

// sentence gives the adjusted figure beside the measured one, where they differ, since the slowdown follows from it.
func (c Change) sentence(format func(float64) string, adjustment, meaning string) string {
	var adjusted string
	if format(c.Adjusted) != format(c.New) {
		adjusted = ", which is " + format(c.Adjusted) + " " + adjustment
	}
	return fmt.Sprintf("went from %s to %s%s: "+meaning+".", format(c.Old), format(c.New), adjusted, words.Percent(c.Slowdown))
}

// test judges a measure as a cost that has been freed of the machine's part.
func (c *comparison) test(p pair, change *Change, cost measure, explained leeway) {
	was, is := p.steadied(cost)
	ratio := stats.Median(is) / stats.Median(was)
	allowed := min(max(ratio, explained.least), explained.most)
	for i := range is {
		is[i] /= allowed
	}
	change.Slowdown, change.P = ratio/allowed-1, stats.PValue(was, is)/2
	change.Significant = change.P <= c.Alpha
	change.Regressed = change.Significant && change.Slowdown > c.MaxSlowdown
}
