package text

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results/internal/layout"
	"github.com/atombench/atombench/results/internal/prose"
)

// clashLines is how much of a counterexample a run's report shows.
const clashLines = 5

// WriteResult writes a verdict for a terminal, with its damage and its whole counterexample.
func WriteResult(w io.Writer, result checker.Result) error {
	r := report{Document: layout.Terminal(w)}
	r.Heading(3, verdictPhrase(result))
	r.grounds(result)
	if c := result.Counterexample; c != nil {
		r.counterexample(c, len(c.Ops))
	}
	return r.Flush()
}

func verdictPhrase(result checker.Result) string {
	if result.Harm == "" {
		return string(result.Verdict)
	}
	return fmt.Sprintf("%s (%s)", result.Verdict, result.Harm)
}

func (r report) grounds(result checker.Result) {
	if result.Explanation != "" {
		r.Paragraph(words.Sentence(result.Explanation))
	}
	if len(result.Damage) > 0 {
		r.Paragraph("Damage: " + prose.Damage(result.Damage) + ".")
	}
}

// clashes shows the violations under load: one a strategy, however many
// settings it failed at, and of those that nobody claimed, one an injected hazard.
func (r report) clashes(a *analysis.Analysis) {
	strategies := map[string]bool{}
	hazards := map[history.Hazard]bool{}
	for _, g := range slices.Concat(a.Groups, a.Injected) {
		for _, e := range g.Entries {
			expected := g.Hazard != history.Contention && !e.Safety.Under(e.Charged()).Claimed
			if e.Verdict != checker.Violation || strategies[e.Strategy] || (expected && hazards[g.Hazard]) {
				continue
			}
			strategies[e.Strategy], hazards[g.Hazard] = true, true
			load := "load"
			if g.Hazard != history.Contention {
				load += " with " + string(g.Hazard)
			}
			if len(a.Groups) > 1 {
				load += " at " + g.Along(a.Swept())
			}
			r.Heading(3, fmt.Sprintf("%s under %s: %s", e.Name(), load, verdictPhrase(e.Result)))
			r.grounds(checker.Result{Explanation: e.Explanation}) // the damage is in the table
			if e.Counterexample != nil {
				r.counterexample(e.Counterexample, clashLines)
			}
			if len(e.Histories) > 0 {
				r.Commands(shellescape.QuoteCommand([]string{"bench", "check", filepath.Join(r.dir, e.Histories[0])}))
			}
		}
	}
}

// counterexample shows at most limit operations: the culprit and those just before it.
func (r report) counterexample(c *checker.Counterexample, limit int) {
	end := max(slices.IndexFunc(c.Ops, func(op checker.Shown) bool { return op.Culprit })+1, min(limit, len(c.Ops)))
	first := max(0, end-limit)
	table := layout.Table{Columns: slices.Concat(layout.Columns(layout.Figures, "client", "called", "returned"), layout.Columns(layout.Words, "operation", "state after"))}
	if first > 0 {
		table.Rows = append(table.Rows, layout.Cells("", "", "", "("+words.Plural(first, "earlier operation")+")", c.Ops[first-1].After))
	} else if c.Start != "" {
		table.Rows = append(table.Rows, layout.Cells("", "", "", "(before)", c.Start))
	}
	for _, op := range c.Ops[first:end] {
		cells := layout.Cells(op.Who(), duration(time.Duration(op.Call)), duration(time.Duration(op.Return)), op.Text, prose.Effect(op))
		if op.Unknown {
			cells[2].Text = "never"
		}
		if op.Culprit {
			cells[4].Tone = layout.Bad
		}
		table.Rows = append(table.Rows, cells)
	}
	if end < len(c.Ops) {
		table.Rows = append(table.Rows, layout.Cells("", "", "", "("+words.Plural(len(c.Ops)-end, "more operation")+")", ""))
	}
	r.Table(table)
}
