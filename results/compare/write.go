package compare

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results/internal/evidence"
	"github.com/atombench/atombench/results/internal/layout"
)

// WriteJSON writes the report for scripts.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}

// WriteTerminal writes the report for 100 columns, ending with the answer.
func (r *Report) WriteTerminal(w io.Writer) error {
	doc := layout.Terminal(w)
	r.speeds(doc)
	r.notes(doc)
	r.evidence(doc)
	r.answer(doc)
	return doc.Flush()
}

// WriteMarkdown writes the report for a comment on a pull request, starting with the answer.
func (r *Report) WriteMarkdown(w io.Writer) error {
	doc := layout.Markdown(w)
	r.answer(doc)
	r.evidence(doc)
	r.speeds(doc)
	r.notes(doc)
	return doc.Flush()
}

func (r *Report) answer(doc layout.Document) {
	doc.Heading(2, map[Verdict]string{Pass: "No regression", Regression: words.Plural(len(r.Regressions), "regression"), Undecided: "Undecided"}[r.Verdict])
	var sentences []string
	for _, finding := range r.Regressions {
		sentences = append(sentences, finding.Message)
	}
	doc.List(append(sentences, r.Undecided...))
	judged := slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return c.Verdict == Undecided })
	doc.Paragraph(fmt.Sprintf("Compared %s, and the speed of %s that passed on both sides.", words.Plural(r.Verdicts, "verdict"), words.Plural(len(judged), "load")))
}

func (r *Report) evidence(doc layout.Document) {
	for _, f := range r.failures {
		evidence.Failure(doc, f, r.Folder)
	}
}

func (r *Report) notes(doc layout.Document) {
	if len(r.Notes) > 0 {
		doc.Heading(2, "Notes")
		doc.List(r.Notes)
	}
}

func (r *Report) speeds(doc layout.Document) {
	if len(r.Cells) == 0 {
		return
	}
	doc.Heading(2, "Speed")
	if r.Paired {
		r.pairedSpeeds(doc)
		return
	}
	for _, cells := range lo.PartitionBy(r.Cells, Cell.caption) {
		doc.Heading(3, cells[0].caption())
		doc.Table(layout.Table{Rows: lo.Map(cells, func(c Cell, _ int) []layout.Cell { return c.row() }), Columns: slices.Concat(
			layout.Columns(layout.Words, "strategy"),
			layout.Columns(layout.Figures, "old/s", "new/s", "adj./s", "slower", "old p99", "new p99", "adj.", "slower", "trips"),
			layout.Columns(layout.Words, "speed"))})
	}
	legend := fmt.Sprintf("Old and new are medians as measured, p99 is that of single operations, and adj. is the new one adjusted to the old run's machine. Slower is how much longer the same work then takes, and fails the gate when it is both significant and over %s; ~ is no significant change.",
		words.Percent(r.MaxSlowdown))
	if r.MachineSpeed > 0 {
		legend += fmt.Sprintf(" By the calibration load, the new run's machine had %s of the old one's speed.", words.Percent(r.MachineSpeed))
	}
	doc.Paragraph(legend)
}

func (r *Report) pairedSpeeds(doc layout.Document) {
	for _, c := range r.Cells {
		doc.Heading(3, c.Name()+": "+c.caption())
		table := layout.Table{Columns: slices.Concat(
			layout.Columns(layout.Words, "measure"), layout.Columns(layout.Figures, "old", "new", "adj.", "cost", "±"), layout.Columns(layout.Words, "verdict"))}
		add := func(name string, change *Change, format func(float64) string) {
			if change != nil {
				table.Rows = append(table.Rows, change.pairedRow(name, format))
			}
		}
		add("goodput a second", &c.Goodput, words.Number)
		add("p99 of an operation", &c.P99, nanoseconds)
		add("server CPU", c.ServerCPU, nanoseconds)
		add("commands", c.ServerCommands, twoPlaces)
		table.Rows = append(table.Rows, layout.Cells("round trips", twoPlaces(c.OldRoundTrips), twoPlaces(c.NewRoundTrips), "", "", "", ""))
		if c.NewWait > 0 {
			table.Rows = append(table.Rows, layout.Cells("p99 of the wait to hold", nanoseconds(float64(c.OldWait)), nanoseconds(float64(c.NewWait)), "", "", "", "not judged"))
		}
		doc.Table(table)
	}
	doc.Paragraph(fmt.Sprintf("The two alternated in slices of load. Old and new are medians, and adj. is the new figure by the slices that ran side by side. "+
		"Cost sets that against the old: for goodput, it is how much longer the same work takes. Server CPU, commands and round trips are per operation, "+
		"and commands include those inside scripts. A significant change fails the gate from %s for goodput and p99, %s for server CPU and %s for commands.",
		words.Percent(r.MaxSlowdown), words.Percent(r.MaxCPU), words.Percent(branchAllowance)))
}

func (c Change) pairedRow(name string, format func(float64) string) []layout.Cell {
	row := layout.Cells(name, format(c.Old), format(c.New))
	if c.Adjusted == 0 {
		return append(append(row, layout.Cells("", "", "")...), verdictCells[Undecided])
	}
	row = append(row, layout.Cells(format(c.Adjusted), fmt.Sprintf("%+.1f%%", 100*c.Slowdown), fmt.Sprintf("%.1f%%", 100*c.Noise))...)
	return append(row, lo.Ternary(c.Regressed, layout.Cell{Text: "worse", Tone: layout.Bad}, verdictCells[Pass]))
}

var verdictCells = map[Verdict]layout.Cell{
	Pass:       {Text: "ok", Tone: layout.Good},
	Regression: {Text: "slower", Tone: layout.Bad},
	Undecided:  {Text: "undecided", Tone: layout.Doubtful},
}

func (c Cell) caption() string {
	if c.Hazard == history.Contention {
		return c.Label()
	}
	return c.Label() + ", with " + string(c.Hazard) + " injected"
}

func (c Cell) row() []layout.Cell {
	trips := twoPlaces(c.NewRoundTrips)
	if was := twoPlaces(c.OldRoundTrips); was != trips {
		trips = was + "→" + trips
	}
	return append(layout.Cells(c.Name(),
		words.Number(c.Goodput.Old), words.Number(c.Goodput.New), lo.Ternary(c.Goodput.Adjusted > 0, words.Number(c.Goodput.Adjusted), ""), c.label(c.Goodput),
		nanoseconds(c.P99.Old), nanoseconds(c.P99.New), nanoseconds(c.P99.Adjusted), c.label(c.P99), trips), verdictCells[c.Verdict])
}

func (c Cell) label(change Change) string {
	switch {
	case change.Significant || change.Regressed:
		return fmt.Sprintf("%+.0f%%", 100*change.Slowdown)
	case c.Verdict == Undecided:
		return ""
	}
	return "~"
}

// nanoseconds is blank for a latency that the file does not have.
func nanoseconds(ns float64) string {
	if ns == 0 {
		return ""
	}
	return words.Brief(time.Duration(ns))
}
