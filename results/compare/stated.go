package compare

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/results"
)

// noteContradictions keeps a file that disagrees with itself from passing.
func (c *comparison) noteContradictions(which string, run *results.Run) {
	for i := range run.Cells {
		cell := &run.Cells[i]
		for _, contradiction := range cell.Contradictions() {
			c.undecided("The %s run contradicts itself in %s: %s.", which, place{cell.Subject, &cell.Setting}, contradiction)
		}
	}
}

// judgeStated takes a figure at its word where the repeats do not bear it out. They then cannot vouch for it, so only the margin applies.
func (c *comparison) judgeStated(p pair, cell *Cell) {
	contradicted := map[string]bool{}
	for _, contradiction := range slices.Concat(p.before.Contradictions(), p.after.Contradictions()) {
		contradicted[contradiction.Field] = true
	}
	for _, figure := range []struct {
		field  string
		kind   Kind
		of     func(*results.Cell) float64
		change *Change
	}{
		{results.FieldGoodput, KindGoodput, func(c *results.Cell) float64 { return c.Goodput }, &cell.Goodput},
		{results.FieldOpsPerSec, KindGoodput, func(c *results.Cell) float64 { return c.OpsPerSec }, &cell.Goodput},
		{results.FieldP99, KindP99, func(c *results.Cell) float64 { return float64(c.Latency.P99) }, &cell.P99},
	} {
		if figure.change.Regressed || !contradicted[figure.field] {
			continue
		}
		was, is := figure.of(p.before), figure.of(p.after)
		slowdown, words := was/max(is, leastGoodput)/p.goodputLeeway().most-1, results.FormatNumber
		if figure.kind == KindP99 {
			slowdown, words = is/max(was, 1)/p.tailLeeway().most-1, nanoseconds
		}
		if was > 0 && slowdown > c.MaxSlowdown {
			cell.Verdict, *figure.change = Regression, Change{Old: was, New: is, Slowdown: slowdown, P: 1, Regressed: true}
			c.regress(p.place(), figure.kind, fmt.Sprintf("%s as stated went from %s to %s, a slowdown of %s after allowing for the machine.",
				figure.field, words(was), words(is), results.FormatPercent(slowdown)))
		} else if cell.Verdict == Pass {
			cell.Verdict = Undecided
		}
	}
}
