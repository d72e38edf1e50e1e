package text

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/layout"
	"github.com/atombench/atombench/results/internal/prose"
)

// load shows the speeds at each setting. A sweep shows the costs of its last setting only.
func (r report) load(a *analysis.Analysis) {
	for i, g := range a.Groups {
		r.Heading(3, caption(a, g))
		r.Table(speedTable(g))
		r.List(prose.Notes(g))
		if i == len(a.Groups)-1 {
			r.costs(g)
		}
	}
	if len(a.Groups) > 1 {
		r.Heading(3, "The winner at each setting")
		r.Table(winnerTable(a))
	}
	for _, g := range a.Injected {
		r.Heading(3, fmt.Sprintf("With %s injected: %s", g.Hazard, caption(a, g)))
		r.Table(injectedTable(g))
		r.List(prose.Notes(g))
	}
	if len(a.Injected) > 0 {
		r.legend("A change is from the same load without the hazard; ~ marks one that may be noise.")
	}
}

func caption(a *analysis.Analysis, g *analysis.Group) string {
	return fmt.Sprintf("%s (goodput in %s a second)", g.Load(), a.Workload.Unit)
}

// row starts with the strategy, and leaves the figures blank where it did not run.
func row(e *analysis.Entry, figures ...string) []layout.Cell {
	if !e.Measured() {
		clear(figures)
	}
	return append(layout.Cells(e.Strategy), layout.Cells(figures...)...)
}

func columns(figures ...string) []layout.Column {
	return append(layout.Columns(layout.Words, "strategy"), layout.Columns(layout.Figures, figures...)...)
}

func speedTable(g *analysis.Group) layout.Table {
	table := layout.Table{Columns: append(columns("goodput", "±", "p50", "p99", "p99.9", "max", "trips", "retries"), layout.Column{Title: "verdict"})}
	for _, e := range g.Entries {
		cells := row(e, words.Number(e.Goodput), spread(e.Figures),
			latency(e.Latency.P50), latency(e.Latency.P99), latency(e.Latency.P999), latency(e.Latency.Max),
			known(e.RoundTripsPerOp > 0, perOp(e.RoundTripsPerOp)), known(e.Counted(), perOp(e.RetriesPerOp)))
		table.Rows = append(table.Rows, append(cells, verdictCell(g, e)))
	}
	return table
}

func verdictCell(g *analysis.Group, e *analysis.Entry) layout.Cell {
	cell := layout.Cell{Text: e.Label(), Tone: toneOf(e.Verdict)}
	switch {
	case e.Verdict == checker.Violation:
		cell.Text = violation(e.Cell)
	case e.Verdict != checker.Pass:
	case e.Safety.Level == analysis.Unsafe:
		failed := slices.DeleteFunc(history.Essential(), func(h history.Hazard) bool { return e.Safety.Under(h).Verdict != checker.Violation })
		if failed[0] == history.Contention {
			failed = failed[:1] // which brings the others with it
		}
		cell = layout.Cell{Text: "unsafe: " + strings.ReplaceAll(words.List(failed), " and", ","), Tone: layout.Bad}
	case e.Safety.Level != analysis.Safe:
		cell.Tone = layout.Neutral
	case e.Front && len(g.TiedForFastest()) > 0:
		cell.Text += ", tie for fastest"
	case e.Front && g.RepeatsNeeded == 0 && len(g.Entries) > 1 && g.Entries[1].Contender:
		cell.Text += ", fastest"
	}
	return cell
}

func violation(c *results.Cell) string {
	text := "violation"
	if c.Charged() != c.Hazard {
		text += " by " + string(c.Charged())
	}
	if harm := cmp.Or(prose.Damage(c.Damage), c.Harm); harm != "" {
		text += ": " + harm
	}
	return text
}

func (r report) costs(g *analysis.Group) {
	entries := g.Where(func(e *analysis.Entry) bool { return e.Measured() && e.Counted() })
	if len(entries) == 0 {
		return
	}
	scale, drawings := sparklines(entries)
	table := layout.Table{Columns: append(
		columns("tries", "gave up", "cmds", "bytes", "server", "client", "wait p99", "fair"),
		layout.Column{Title: scale, Kind: layout.Drawing})}
	for i, e := range entries {
		table.Rows = append(table.Rows, row(e, perOp(e.AttemptsPerSuccess), known(e.Failed > 0, words.Count(e.Failed)), perOp(e.CommandsPerOp), fmt.Sprintf("%.0f", e.BytesPerOp),
			latency(e.ServerCPUPerOp), duration(e.ClientCPUPerOp), latency(lo.FromPtr(e.Wait).P99), known(e.Wait != nil, fmt.Sprintf("%.2f", e.Fairness)), drawings[i]))
	}
	r.Table(table)
	r.legend("Trips (round trips), retries, commands, bytes and the CPU time of server and client are per operation; tries are per success. The last column is the latency histogram, on a log scale.")
	if slices.ContainsFunc(entries, func(e *analysis.Entry) bool { return e.Wait != nil }) {
		r.legend("The wait is for the lock. Fair is 1 when all clients get it equally often.")
	}
}

func winnerTable(a *analysis.Analysis) layout.Table {
	table := layout.Table{Columns: []layout.Column{{Title: "setting"}, {Title: "winner"}, {Title: "goodput", Kind: layout.Figures}, {Title: "p99", Kind: layout.Figures}, {Title: "tied with"}}}
	for _, g := range a.Groups {
		cells := layout.Cells(g.Along(a.Swept()), "none", "", "", "")
		if winner := g.Winner(); winner != nil {
			copy(cells[1:], layout.Cells(winner.Strategy, words.Number(winner.Goodput), latency(winner.Latency.P99), strings.Join(g.TiedForFastest(), ", ")))
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func injectedTable(g *analysis.Group) layout.Table {
	table := layout.Table{Columns: append(columns("struck", "goodput", "change", "p99", "change", "max"), layout.Column{Title: "verdict"})}
	for _, e := range g.Entries {
		verdict := verdictCell(g, e)
		switch {
		case e.Verdict == checker.Pass && e.Safety.Under(g.Hazard).Verdict == checker.Violation:
			verdict = layout.Cell{Text: "none seen here, but fails " + string(g.Hazard), Tone: layout.Bad}
		case e.Verdict == checker.Pass && e.Safety.Level != analysis.Unsafe:
			verdict.Text = "no violation under load"
		}
		cells := row(e, known(e.Counted(), words.Count(e.Injected)), words.Number(e.Goodput), e.GoodputChange, latency(e.Latency.P99), e.TailChange, latency(e.Latency.Max))
		table.Rows = append(table.Rows, append(cells, verdict))
	}
	return table
}

// duration drops the space before the unit, for which tables have no room.
func duration(d time.Duration) string { return strings.ReplaceAll(words.Duration(d), " ", "") }

func latency(d time.Duration) string { return known(d > 0, duration(d)) }

// known blanks a figure that the file does not have, which a zero would misstate.
func known(recorded bool, figure string) string {
	if !recorded {
		return ""
	}
	return figure
}

func perOp(x float64) string {
	if x >= 100 {
		return words.Number(x)
	}
	return fmt.Sprintf("%.2f", x)
}

// spread is the far end of the interval of goodput: "4%". It may be empty.
func spread(f results.Figures) string {
	if f.GoodputInterval == nil || f.Goodput == 0 {
		return ""
	}
	return words.Percent(math.Ceil(100*max(f.GoodputInterval.High-f.Goodput, f.Goodput-f.GoodputInterval.Low)/f.Goodput) / 100)
}
