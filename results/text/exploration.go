package text

import (
	"fmt"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/layout"
)

// fewStrategies is the most for which a report shows every transcript.
const fewStrategies = 4

func (r report) matrix(a *analysis.Analysis) {
	table := layout.Table{Columns: layout.Columns(layout.Words, "strategy")}
	for _, hazard := range a.Hazards {
		table.Columns = append(table.Columns, layout.Column{Title: string(hazard)})
	}
	var notes []string
	for _, safety := range a.Matrix {
		if safety.Skipped() {
			continue // it is listed under what was not tested
		}
		cells := layout.Cells(safety.Strategy.Name)
		for _, hazard := range a.Hazards {
			f := safety.Under(hazard)
			cells = append(cells, findingCell(safety, f))
			if f.Explored() && f.Exploration.Verdict == checker.Undecided && !f.Claimed { // claims have a section of their own
				notes = append(notes, fmt.Sprintf("%s is undecided under %s: %s", safety.Strategy.Name, hazard, f.Exploration.Explanation))
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	if len(table.Rows) == 0 {
		return
	}
	r.Heading(3, "Safety matrix: the harm that each hazard does")
	r.Table(table)
	if len(r.run.Explorations) > 0 {
		r.legend(fmt.Sprintf("ok: no violation in any schedule within the bounds. A ! marks a broken claim. Safe means ok under %s.",
			words.List(history.Essential())))
	}
	r.List(notes)
}

func findingCell(safety *analysis.Safety, f results.Finding) layout.Cell {
	cell := layout.Cell{Text: f.Label(), Tone: toneOf(f.Verdict)}
	if safety.Implied(f) {
		cell.Text = "fails too"
	}
	if f.Claimed && f.Verdict == checker.Violation {
		cell.Text += "!"
	}
	return cell
}

// transcripts shows every broken claim, and as many other failures as suit the size of the run.
func (r report) transcripts(a *analysis.Analysis) {
	failures := lo.FilterMap(a.Failures(), func(f analysis.Failure, _ int) (*results.Exploration, bool) {
		return f.Exploration, f.Cell == nil && f.Exploration.Transcript != nil
	})
	for _, exploration := range r.choose(a, failures) {
		r.exploration(exploration)
	}
}

func (r report) choose(a *analysis.Analysis, failures []*results.Exploration) []*results.Exploration {
	if len(r.run.Strategies) <= fewStrategies {
		return failures
	}
	var shown []*results.Exploration
	for _, e := range failures {
		// With no load to report, there is room for what makes each strategy unsafe.
		unsafe := len(r.run.Cells) == 0 && slices.Contains(history.Essential(), e.Hazard) &&
			!slices.ContainsFunc(shown, func(other *results.Exploration) bool { return other.Strategy == e.Strategy })
		if unsafe || r.run.Claims(e.Subject) {
			shown = append(shown, e)
		}
	}
	if len(shown) > 0 || len(failures) == 0 {
		return shown
	}
	// The most telling failure is one that load did not show.
	hidden := slices.IndexFunc(failures, func(e *results.Exploration) bool {
		return !slices.ContainsFunc(a.Groups, func(g *analysis.Group) bool {
			entry := g.Entry(e.Strategy)
			return entry != nil && entry.Verdict == checker.Violation
		})
	})
	return []*results.Exploration{failures[max(hidden, 0)]}
}

// replay is the whole report of a run that replayed one schedule.
func (r report) replay(e *results.Exploration, answer results.Recommendation) {
	r.Heading(1, "One schedule, replayed on "+r.run.Server.Label())
	r.exploration(e)
	r.Paragraph(answer.Headline)
	standing := r.run.Standing()
	r.List(slices.Concat(answer.Details, standing.Broken, standing.Undecided))
}

func (r report) exploration(e *results.Exploration) {
	r.Heading(3, fmt.Sprintf("%s under %s: %s", e.Name(), e.Hazard, verdictPhrase(e.Result)))
	if e.Transcript != nil {
		r.Table(transcriptTable(e.Transcript))
	}
	r.grounds(checker.Result{Explanation: e.Explanation})
	if e.Transcript != nil {
		r.Commands(r.replayCommands(e.Transcript)...)
	}
}

func (r report) replayCommands(t *results.Transcript) []string {
	dir := filepath.Join(r.dir, t.Folder)
	var commands []string
	if t.File != "" {
		commands = append(commands, shellescape.QuoteCommand([]string{"bench", "explore", "--replay", filepath.Join(dir, t.File)}))
	}
	switch {
	case t.Debug != "" && filepath.Clean(dir) == ".":
		commands = append(commands, t.Debug)
	case t.Debug != "":
		commands = append(commands, fmt.Sprintf("(%s && %s)", shellescape.QuoteCommand([]string{"cd", dir}), t.Debug))
	}
	return commands
}

func transcriptTable(t *results.Transcript) layout.Table {
	table := layout.Table{Columns: layout.Columns(layout.Words, t.Clients...)}
	if len(t.Clients) == 0 {
		return table
	}
	for _, event := range t.Events {
		cell := layout.Cell{Text: event.String()}
		switch event.Kind {
		case results.Sent:
			cell.Text = "› " + cell.Text
		case results.Struck:
			cell = layout.Cell{Text: "!! " + cell.Text, Tone: layout.Bad}
		case results.Called, results.Returned:
		}
		cells := make([]layout.Cell, len(t.Clients))
		cells[max(event.Client, 0)] = cell
		table.Rows = append(table.Rows, cells)
	}
	return table
}
