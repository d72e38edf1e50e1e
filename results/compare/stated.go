package compare

import (
	"slices"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// noteContradictions keeps a file that disagrees with itself from passing.
func (c *comparison) noteContradictions(which string, run *results.Run) {
	for i := range run.Cells {
		cell := &run.Cells[i]
		c.contradictions[cell] = analysis.Contradictions(cell)
		for _, contradiction := range c.contradictions[cell] {
			c.undecided("The %s run contradicts itself in %s: %s.", which, place{cell.Subject, &cell.Setting}, contradiction)
		}
	}
}

// judgeStated takes a figure at its word where the repeats do not bear it out. They then cannot vouch for it, so only the margin applies.
func (c *comparison) judgeStated(p pair, cell *Cell) {
	contradicted := map[string]bool{}
	for _, contradiction := range slices.Concat(c.contradictions[p.before], c.contradictions[p.after]) {
		contradicted[contradiction.Field] = true
	}
	for _, figure := range []struct {
		field  string
		kind   Kind
		of     func(*results.Cell) float64
		change *Change
	}{
		{analysis.FieldGoodput, KindGoodput, func(c *results.Cell) float64 { return c.Goodput }, &cell.Goodput},
		{analysis.FieldOpsPerSec, KindGoodput, func(c *results.Cell) float64 { return c.OpsPerSec }, &cell.Goodput},
		{analysis.FieldP99, KindP99, func(c *results.Cell) float64 { return float64(c.Latency.P99) }, &cell.P99},
	} {
		if figure.change.Regressed || !contradicted[figure.field] {
			continue
		}
		was, is := figure.of(p.before), figure.of(p.after)
		slowdown, format := was/max(is, leastGoodput)/p.goodputLeeway().most-1, words.Number
		if figure.kind == KindP99 {
			slowdown, format = is/max(was, 1)/p.tailLeeway().most-1, nanoseconds
		}
		if was > 0 && slowdown > c.MaxSlowdown {
			cell.Verdict, *figure.change = Regression, Change{Old: was, New: is, Slowdown: slowdown, P: 1, Regressed: true}
			figure.change.adjust(figure.kind)
			c.regress(p.place(), figure.kind, figure.field+" as stated "+figure.change.sentence(format, onOldMachine, longerWork))
		} else if cell.Verdict == Pass {
			cell.Verdict = Undecided
		}
	}
}

// withTrafficOf returns a copy of the run in which each cell that records no
// traffic (distribution, reads, lease and so on) has that of its counterpart, and the number of such cells.
func withTrafficOf(r, other *results.Run) (filled *results.Run, cells int) {
	settings := map[results.CellKey]results.Setting{}
	for i := range other.Cells {
		cell := &other.Cells[i]
		settings[results.CellKey{Subject: cell.Subject, Setting: analysis.Point(cell.Setting)}] = cell.Setting
	}
	filled = new(*r)
	filled.Cells = slices.Clone(r.Cells)
	for i := range filled.Cells {
		cell := &filled.Cells[i]
		if setting, bare := settings[cell.Key()]; bare && setting != cell.Setting {
			cell.Setting = setting
			cells++
		}
	}
	return filled, cells
}
