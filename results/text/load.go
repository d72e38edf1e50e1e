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

// load shows the speeds at each setting. What does not depend on the setting is shown with the last.
func (r *report) load(a *analysis.Analysis) {
	for i, g := range a.Groups {
		servers := a.AcrossServers(g)
		if g != servers[0] {
			continue
		}
		last := i+len(servers) == len(a.Groups)
		r.Heading(3, a.Workload.Name+": "+caption(a, servers.Load()))
		r.Table(byServer(servers, func(g *analysis.Group) layout.Table {
			if r.detail == short {
				return r.shortTable(g, servers.Leader(), last)
			}
			return r.speedTable(g, servers.Leader())
		}))
		r.List(r.notes(servers))
		if last && r.detail > short {
			r.costs(servers)
		}
	}
	if len(a.Groups) > 1 && r.detail > short {
		r.Heading(3, "The fastest at each setting")
		r.Table(winnerTable(a))
	}
	for _, g := range a.Injected {
		r.Heading(3, fmt.Sprintf("%s with %s injected: %s", a.Workload.Name, g.Hazard, caption(a, g.Load())))
		r.Table(injectedTable(g))
		r.List(prose.Notes(g))
		r.explain("A change is from the same load without the hazard; ~ marks one that may be noise.")
	}
}

func caption(a *analysis.Analysis, load string) string {
	return fmt.Sprintf("%s (goodput in %s a second)", load, a.Workload.Unit)
}

// byServer joins the groups' tables into one, with a column for the server where there are several.
func byServer(servers analysis.Servers, of func(*analysis.Group) layout.Table) layout.Table {
	if len(servers) == 1 {
		return of(servers[0])
	}
	var joined layout.Table
	for _, g := range servers {
		table := of(g)
		if joined.Rows == nil {
			joined.Columns = append(layout.Columns(layout.Words, "server"), table.Columns...)
		}
		for _, cells := range table.Rows {
			joined.Rows = append(joined.Rows, append(layout.Cells(g.Setting.Server), cells...))
		}
	}
	return joined
}

func (r *report) notes(servers analysis.Servers) (all []string) {
	for _, g := range servers {
		for _, note := range append(lo.Ternary(r.detail > short, prose.Ties(g), nil), prose.Notes(g)...) {
			all = append(all, known(len(servers) > 1, g.Setting.Server+": ")+note)
		}
	}
	return all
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

// speedColumns starts a table of speeds, and explains it.
func (r *report) speedColumns(g *analysis.Group, leader *analysis.Entry, latencies ...string) []layout.Column {
	noise := "±"
	if leader != nil {
		noise = "ratio"
		r.explain("Goodput is useful work, and trips the round trips of an operation. Ratio is goodput over the leader's at the same moments, ± its noise.")
	} else {
		r.explain("Goodput is useful work, ± its noise, and trips the round trips of an operation.")
	}
	if slices.ContainsFunc(g.Entries, (*analysis.Entry).Waited) {
		latencies[0] = "wait " + latencies[0]
		r.explain("Latency after \"wait\" runs from a client's first try until it holds.")
	}
	if slices.ContainsFunc(g.Entries, func(e *analysis.Entry) bool {
		return e.Safety.Level == analysis.Safe || e.Safety.Level == analysis.Unsafe
	}) && len(r.run.Explorations) > 0 {
		r.explain("Safe means that no schedule or load broke it under " + words.Choice(history.Essential()) + ".")
	}
	return columns(slices.Concat([]string{"goodput", noise}, latencies, []string{"trips"})...)
}

// shortTable leaves out the strategies that were skipped, which are listed as not tested.
func (r *report) shortTable(g *analysis.Group, leader *analysis.Entry, withBreaks bool) layout.Table {
	table := layout.Table{Columns: append(r.speedColumns(g, leader, "p50", "p99"), layout.Column{Title: "verdict"})}
	if withBreaks {
		table.Columns = append(table.Columns, layout.Column{Title: "what breaks it"})
	}
	for _, e := range g.Where(func(e *analysis.Entry) bool { return e.Verdict != checker.Skipped || !e.Safety.Skipped() }) {
		verdict := layout.Cell{Text: e.Label(), Tone: verdictCell(g, e).Tone}
		if fastest(g, e) {
			verdict.Text += " *"
			r.explain("* marks the fastest" + known(g.Setting.Server != "", " on each server") + ", and whatever ties with it.")
		}
		if e.Safety.Level == analysis.Unsafe {
			r.explain("Violation means that this load broke it, and unsafe that only a schedule or another load did.")
		}
		cells := row(e, words.Number(e.Goodput), precision(e, leader), latency(e.Headline().P50), latency(e.Headline().P99), known(e.RoundTripsPerOp > 0, perOp(e.RoundTripsPerOp)))
		cells = append(cells, verdict)
		if withBreaks {
			cells = append(cells, layout.Cell{Text: known(e.Measured(), r.breaks(e))})
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func (r *report) speedTable(g *analysis.Group, leader *analysis.Entry) layout.Table {
	table := layout.Table{Columns: append(r.speedColumns(g, leader, "p50", "p99", "p99.9", "max"), layout.Column{Title: "retries", Kind: layout.Figures}, layout.Column{Title: "verdict"})}
	for _, e := range g.Entries {
		felt := e.Headline()
		cells := row(e, words.Number(e.Goodput), precision(e, leader), latency(felt.P50), latency(felt.P99), latency(felt.P999), latency(felt.Max),
			known(e.RoundTripsPerOp > 0, perOp(e.RoundTripsPerOp)), known(e.Counted(), perOp(e.RetriesPerOp)))
		table.Rows = append(table.Rows, append(cells, verdictCell(g, e)))
	}
	return table
}

// fastest reports whether a safe strategy leads its rivals, or ties for the lead.
func fastest(g *analysis.Group, e *analysis.Entry) bool {
	return e.Front && e.Safety.Level == analysis.Safe && g.RepeatsNeeded == 0 && len(g.Entries) > 1 && g.Entries[1].Contender
}

func verdictCell(g *analysis.Group, e *analysis.Entry) layout.Cell {
	cell := layout.Cell{Text: e.Label(), Tone: toneOf(e.Verdict)}
	switch {
	case e.Verdict == checker.Violation:
		cell.Text = violation(e.Cell)
	case e.Verdict != checker.Pass:
	case e.Safety.Level == analysis.Unsafe:
		failed := slices.DeleteFunc(history.Essential(), func(h history.Hazard) bool { return e.Safety.Under(h).Verdict != checker.Violation })
		if e.Safety.Under(history.Contention).OneAtATime() {
			return layout.Cell{Text: "unsafe, with no race", Tone: layout.Bad}
		}
		if failed[0] == history.Contention {
			failed = failed[:1] // which brings the others with it
		}
		cell = layout.Cell{Text: "unsafe: " + strings.ReplaceAll(words.List(failed), " and", ","), Tone: layout.Bad}
	case e.Outlives():
		cell.Tone = layout.Bad
	case e.Safety.Level != analysis.Safe:
		cell.Tone = layout.Neutral
	case fastest(g, e):
		cell.Text += lo.Ternary(len(g.TiedForFastest()) > 0, ", tie for fastest", ", fastest")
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

func (r *report) costs(servers analysis.Servers) {
	entries := lo.Filter(servers.Entries(), func(e *analysis.Entry, _ int) bool { return e.Measured() && e.Counted() })
	if len(entries) == 0 {
		return
	}
	scale, drawings := sparklines(entries)
	table := layout.Table{Columns: append(
		columns("tries", "gave up", "cmds", "bytes", "server", "client", "op p99", "fair"),
		layout.Column{Title: scale, Kind: layout.Drawing})}
	for i, e := range entries {
		table.Rows = append(table.Rows, row(e, perOp(e.AttemptsPerSuccess), known(e.Failed > 0, words.Count(e.Failed)), perOp(e.CommandsPerOp), fmt.Sprintf("%.0f", e.BytesPerOp),
			latency(e.ServerCPUPerOp), words.Brief(e.ClientCPUPerOp), known(e.Waited(), latency(e.Latency.P99)), known(e.Wait != nil, fmt.Sprintf("%.2f", e.Fairness)), drawings[i]))
		table.Rows[i][0].Text += known(len(servers) > 1, " on "+e.Server)
	}
	r.Table(table)
	r.explain("Retries, commands, bytes and the CPU time of server and client are per operation; tries are per success. Beside them is the latency histogram, on a log scale.")
	if slices.ContainsFunc(entries, func(e *analysis.Entry) bool { return e.Wait != nil }) {
		r.explain("Op p99 is that of single operations, refused tries included. Fair is 1 when all clients hold equally often.")
	}
}

func winnerTable(a *analysis.Analysis) layout.Table {
	table := layout.Table{Columns: []layout.Column{{Title: "setting"}, {Title: "fastest"}, {Title: "goodput", Kind: layout.Figures}, {Title: "p99", Kind: layout.Figures}, {Title: "tied with"}}}
	for _, g := range a.Groups {
		cells := layout.Cells(g.Along(a.Swept()), "none", "", "", "")
		if winner := g.Winner(); winner != nil && g.RepeatsNeeded == 0 {
			copy(cells[1:], layout.Cells(winner.Strategy, words.Number(winner.Goodput), latency(winner.Headline().P99), strings.Join(g.TiedForFastest(), ", ")))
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

func latency(d time.Duration) string { return known(d > 0, words.Brief(d)) }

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

// precision is the entry's ratio to the leader with its noise, "0.93 ±2%", or without a leader the noise of its goodput.
func precision(e, leader *analysis.Entry) string {
	if leader == nil {
		return spread(e.Figures)
	}
	ratio, noise := analysis.Relative(e.Cell, leader.Cell)
	return fmt.Sprintf("%.2f %4s", ratio, known(noise > 0, "±"+words.Percent(math.Ceil(100*noise)/100)))
}

// spread is the far end of the interval of goodput: "4%". It may be empty.
func spread(f results.Figures) string {
	if f.GoodputInterval == nil || f.Goodput == 0 {
		return ""
	}
	return words.Percent(math.Ceil(100*max(f.GoodputInterval.High-f.Goodput, f.Goodput-f.GoodputInterval.Low)/f.Goodput) / 100)
}
