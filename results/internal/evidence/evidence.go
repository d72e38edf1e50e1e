// Package evidence sets out what shows a violation, for a run's report and for the gate's.
package evidence

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/layout"
	"github.com/atombench/atombench/results/internal/prose"
)

// clashLines is how much of a counterexample from load is shown.
const clashLines = 5

// Verdict is the verdict with its harm: "violation (stuck)".
func Verdict(result checker.Result) string {
	if result.Harm == "" {
		return string(result.Verdict)
	}
	return fmt.Sprintf("%s (%s)", result.Verdict, result.Harm)
}

// Failure shows what happened, why, and the commands that show it again. dir is the run's folder.
func Failure(doc layout.Document, f analysis.Failure, dir string) {
	circumstance := f.Circumstance()
	var commands []string
	if f.Cell != nil {
		circumstance = "under load" + lo.Ternary(f.Cell.Hazard == history.Contention, "", " with "+string(f.Cell.Hazard)) + " (" + f.Cell.Label() + ")"
	}
	doc.Heading(3, fmt.Sprintf("%s %s: %s", f.Name(), circumstance, Verdict(f.Result)))
	if t := lo.FromPtr(f.Exploration).Transcript; t != nil {
		doc.Table(transcriptTable(t))
		commands = replayCommands(t, dir)
	} else if f.Counterexample != nil {
		Counterexample(doc, f.Counterexample, clashLines)
	}
	if f.Cell != nil && len(f.Cell.Histories) > 0 {
		commands = []string{shellescape.QuoteCommand([]string{"bench", "check", filepath.Join(dir, f.Cell.Histories[0])})}
	}
	doc.Paragraph(strings.Join(lo.Compact(append(prose.Why(f.Finding), prose.Survivor(f.Finding))), " "))
	if d := f.Diagnosis(); len(d.Possible) > 0 {
		doc.Paragraph("It gave:")
		doc.List([]string{d.Outcome})
		doc.Paragraph("One at a time, it could give:")
		doc.List(d.Possible)
	}
	doc.Commands(commands...)
}

func replayCommands(t *results.Transcript, dir string) []string {
	dir = filepath.Join(dir, t.Folder)
	var commands []string
	if t.File != "" {
		replay := []string{"bench", "explore", "--replay", filepath.Join(dir, t.File)}
		if t.Driver != "" {
			replay = append(replay, "--driver", t.Driver)
		}
		commands = append(commands, shellescape.QuoteCommand(replay))
	}
	switch {
	case t.Debug != "" && filepath.Clean(dir) == ".":
		commands = append(commands, t.Debug)
	case t.Debug != "":
		commands = append(commands, fmt.Sprintf("(%s && %s)", shellescape.QuoteCommand([]string{"cd", dir}), t.Debug))
	}
	return commands
}

// transcriptTable has a column for each client. What belongs to none stands in the first.
func transcriptTable(t *results.Transcript) layout.Table {
	table := layout.Table{Columns: layout.Columns(layout.Words, t.Clients...)}
	if len(t.Clients) == 0 {
		return table
	}
	for _, event := range t.Events {
		add := func(text string, tone layout.Tone) {
			cells := make([]layout.Cell, len(t.Clients))
			cells[max(event.Client, 0)] = layout.Cell{Text: text, Tone: tone}
			table.Rows = append(table.Rows, cells)
		}
		prefix := map[results.EventKind]string{results.Sent: "› ", results.Struck: "!! "}[event.Kind]
		add(prefix+event.String(), lo.Ternary(event.Harmful || event.Kind == results.Struck, layout.Bad, layout.Neutral))
		for _, call := range event.Calls {
			add("· "+call, layout.Neutral)
		}
		if event.Change != "" {
			add("["+event.Change+"]", layout.Neutral)
		}
		if event.Harmful {
			add("^^^ "+prose.Harmful, layout.Bad)
		}
	}
	return table
}

// Counterexample shows at most limit operations: the culprit and those just before it.
func Counterexample(doc layout.Document, c *checker.Counterexample, limit int) {
	end := max(slices.IndexFunc(c.Ops, func(op checker.Shown) bool { return op.Culprit })+1, min(limit, len(c.Ops)))
	first := max(0, end-limit)
	table := layout.Table{Columns: slices.Concat(layout.Columns(layout.Figures, "client", "called", "returned"), layout.Columns(layout.Words, "operation", "state after"))}
	if first > 0 {
		table.Rows = append(table.Rows, layout.Cells("", "", "", "("+words.Plural(first, "earlier operation")+")", c.Ops[first-1].After))
	} else if c.Start != "" {
		table.Rows = append(table.Rows, layout.Cells("", "", "", "(before)", c.Start))
	}
	for _, op := range c.Ops[first:end] {
		cells := layout.Cells(op.Who(), words.Brief(time.Duration(op.Call)), words.Brief(time.Duration(op.Return)), op.Text, prose.Effect(op))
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
	doc.Table(table)
}
