package compare

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Margins are the losses to tolerate: 0.2 for 20%.
type Margins struct {
	// Slowdown is for goodput and p99, and CPU for the server's time per operation.
	Slowdown, CPU float64
}

// Rivals compares two strategies of one workload that alternated in the same run. That leaves
// the machine out of it, so it sees smaller changes than Runs does, and judges the server's work too.
func Rivals(run *results.Run, oldName, newName string, margins Margins) (*Report, error) {
	c := newComparison(only(run, oldName, newName), only(run, newName, newName), margins.Slowdown)
	c.Paired, c.MaxCPU = true, margins.CPU
	// Only the new side need say that the run stopped.
	c.before.Stopped = ""
	return c.judgeAll()
}

// only is the part of a run that is about one strategy, under the name given.
func only(run *results.Run, strategy, name string) *results.Run {
	part := *run
	part.Strategies = renamed(run.Strategies, strategy, name, func(s *results.Strategy) *string { return &s.Name })
	part.Cells = renamed(run.Cells, strategy, name, func(c *results.Cell) *string { return &c.Strategy })
	part.Explorations = renamed(run.Explorations, strategy, name, func(e *results.Exploration) *string { return &e.Strategy })
	part.Caveats = renamed(run.Caveats, strategy, name, func(c *results.Caveat) *string { return &c.Strategy })
	return &part
}

func renamed[T any](all []T, from, to string, name func(*T) *string) []T {
	return lo.FilterMap(all, func(item T, _ int) (T, bool) {
		matches := *name(&item) == from
		*name(&item) = to
		return item, matches
	})
}

// pairedMeasure is one of the things that rivals are compared by.
type pairedMeasure struct {
	kind   Kind
	name   string
	change *Change
	margin float64
	format func(float64) string
	// cost is the new side's over the old one's. It reports false if there are too few pairs.
	cost func() (stats.Paired, bool)
}

// pairedTests is how many measures there are.
const pairedTests = 4

func (c *comparison) pairedMeasures(p pair, cell *Cell) []pairedMeasure {
	measures := []pairedMeasure{
		{
			kind: KindGoodput, name: "goodput", change: &cell.Goodput, margin: c.MaxSlowdown, format: words.Number,
			cost: func() (stats.Paired, bool) { return analysis.Paired(p.before, p.after, analysis.SliceGoodput) },
		},
		{kind: KindP99, name: "p99 of an operation", change: &cell.P99, margin: c.MaxSlowdown, format: nanoseconds, cost: p.tails},
	}
	if p.before.ServerCPUPerOp > 0 && p.after.ServerCPUPerOp > 0 {
		cell.ServerCPU = &Change{Old: float64(p.before.ServerCPUPerOp), New: float64(p.after.ServerCPUPerOp), P: 1}
		measures = append(measures, pairedMeasure{
			kind: KindServerCPU, name: "server CPU per operation", change: cell.ServerCPU, margin: c.MaxCPU, format: nanoseconds,
			cost: func() (stats.Paired, bool) { return analysis.Paired(p.after, p.before, analysis.SliceCPU) },
		})
	} else {
		c.noteOnce("Server CPU was not compared, because the server does not report it.")
	}
	if p.before.ServerCommandsPerOp > 0 && p.after.ServerCommandsPerOp > 0 {
		cell.ServerCommands = &Change{Old: p.before.ServerCommandsPerOp, New: p.after.ServerCommandsPerOp, P: 1}
		measures = append(measures, pairedMeasure{
			kind: KindCommands, name: "commands per operation, with those inside scripts,", change: cell.ServerCommands, margin: branchAllowance, format: twoPlaces,
			cost: func() (stats.Paired, bool) { return analysis.Paired(p.after, p.before, analysis.SliceCommands) },
		})
	} else {
		c.noteOnce("The commands inside scripts were not compared, because they are counted only on a private server.")
	}
	return measures
}

// tails pairs whole repeats, since a slice is too short to have a p99.
func (p pair) tails() (stats.Paired, bool) {
	ratios := make([]float64, min(len(p.before.Repeats), len(p.after.Repeats)))
	for i := range ratios {
		ratios[i] = tailLatency(p.after.Repeats[i].Speed) / tailLatency(p.before.Repeats[i].Speed)
	}
	return stats.Pair(ratios)
}

func (c *comparison) judgePairedSpeeds(pairs []pair) {
	c.Alpha = falseAlarms / float64(pairedTests*len(pairs))
	for _, p := range pairs {
		c.judgeRoundTrips(p)
		cell := p.unjudged()
		cell.Verdict = Pass
		for _, m := range c.pairedMeasures(p, &cell) {
			c.judgePaired(p, m, &cell)
		}
		c.Cells = append(c.Cells, cell)
	}
	if c.RepeatsNeeded > 0 {
		c.undecided("Too few repeats to judge speed: that takes --repeat %d or more.", c.RepeatsNeeded)
	}
}

func (c *comparison) judgePaired(p pair, m pairedMeasure, cell *Cell) {
	cost, enough := m.cost()
	if !enough {
		c.RepeatsNeeded = stats.LeastPairs
		cell.Verdict = lo.Ternary(cell.Verdict == Pass, Undecided, cell.Verdict)
		return
	}
	change := m.change
	change.Slowdown, change.Noise, change.P = cost.Ratio()-1, cost.Noise(), cost.PValue()/2
	change.adjust(m.kind)
	change.Significant = change.P <= c.Alpha
	change.Regressed = change.Significant && change.Slowdown > m.margin
	switch {
	case change.Regressed:
		cell.Verdict = Regression
		c.regress(p.place(), m.kind, m.name+" "+change.sentence(m.format, "side by side", lo.Ternary(m.kind == KindGoodput, longerWork, "that is %s more")))
	case change.Noise > m.margin && change.Slowdown+change.Noise > m.margin:
		c.note("%s: the machine was too noisy to rule out that %s is %s worse. Raise --repeat.", p.place(), m.name, words.Percent(change.Slowdown+change.Noise))
	}
}

func twoPlaces(x float64) string { return fmt.Sprintf("%.2f", x) }
