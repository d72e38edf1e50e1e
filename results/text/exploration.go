package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/evidence"
	"github.com/atombench/atombench/results/internal/layout"
	"github.com/atombench/atombench/results/internal/prose"
)

// fewStrategies is the most for which a short report tells of each in full.
const fewStrategies = 4

// inQuestion reports whether the run seems to be about this strategy: one of a few, the user's own recipe, or one that breaks a claim.
func (r *report) inQuestion(s *analysis.Safety) bool {
	return len(r.run.Strategies) <= fewStrategies ||
		slices.ContainsFunc(s.Strategy.Code, func(l results.Listing) bool { return l.Language == "yaml" }) ||
		lo.Some(s.Strategy.Claims, s.With(checker.Violation))
}

// safety shows what survives what. Beside load, the short report has that in its table of speeds.
func (r *report) safety(a *analysis.Analysis) {
	rows := lo.Reject(a.Matrix, func(s *analysis.Safety, _ int) bool { return s.Skipped() })
	switch {
	case len(rows) == 0 || len(r.run.Explorations) == 0 && len(a.Hazards) == 1:
	case r.detail == short && len(a.Groups) > 0:
	case len(rows) == 1:
		heading := rows[0].Name() + ": " + rows[0].Label()
		if rows[0].Level == analysis.Safe && slices.ContainsFunc(rows[0].Breaks(), func(f results.Finding) bool { return f.Claimed }) {
			heading = rows[0].Name() + ": a claim is broken"
		}
		r.Heading(3, heading)
		r.Table(r.hazardTable(rows[0]))
	default:
		r.Heading(3, "Safety matrix of "+a.Workload.Name+": the harm that each hazard does")
		r.Table(r.matrix(rows, a.Hazards))
		r.Paragraph(prose.Tried(rows...))
	}
	var notes []string
	for _, s := range rows {
		if len(s.Strategy.JudgedBy) > 0 && (r.detail > short || r.inQuestion(s)) {
			notes = append(notes, "How "+s.Strategy.Name+" was judged: "+strings.Join(s.Strategy.JudgedBy, " "))
		}
		for _, f := range s.Findings {
			repeated := f.Hazard != history.Contention && f.Explanation == s.Under(history.Contention).Explanation
			if f.Explored() && f.Exploration.Verdict == checker.Undecided && !repeated && !f.Claimed { // claims have a section of their own
				notes = append(notes, words.Because(s.Strategy.Name+" is undecided "+f.Circumstance(), f.Exploration.Explanation))
			}
		}
	}
	r.List(notes)
}

// hazardTable is one strategy's row of the matrix, turned on its side, with how much was tried.
func (r *report) hazardTable(s *analysis.Safety) layout.Table {
	table := layout.Table{Columns: slices.Concat(
		layout.Columns(layout.Words, "hazard", "result"), layout.Columns(layout.Figures, "scenarios", "schedules"), layout.Columns(layout.Words, "what happens"))}
	for _, f := range s.Findings {
		if s.Implied(f) {
			r.explain("The other hazards were not explored, since it fails without them.")
			continue
		}
		e := lo.FromPtr(f.Exploration)
		cells := layout.Cells(string(f.Hazard), "", known(e.Scenarios > 0 && !e.Inherited, words.Count(e.Scenarios)),
			known(e.Schedules > 0 && !e.Inherited, known(e.Sampled, "~")+words.Count(e.Schedules)), f.Hazard.Meaning())
		cells[1] = r.findingCell(f, f.Label())
		if f.OneAtATime() {
			cells[0].Text, cells[4].Text = "none", "one client works at a time"
		}
		if e.Sampled {
			r.explain("~ means that the deepest schedules were a seeded sample.")
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func (r *report) matrix(rows []*analysis.Safety, hazards []history.Hazard) layout.Table {
	table := layout.Table{Columns: layout.Columns(layout.Words, "strategy")}
	for _, hazard := range hazards {
		table.Columns = append(table.Columns, layout.Column{Title: string(hazard)})
	}
	for _, s := range rows {
		cells := layout.Cells(s.Strategy.Name)
		var left results.Finding
		for _, hazard := range hazards {
			f := s.Under(hazard)
			label := f.Label()
			switch {
			case s.Implied(f) || f.Verdict == checker.Violation && left.Verdict == f.Verdict && left.Harm == f.Harm:
				label = "same"
				r.explain(`"same" is the harm to its left.`)
			case f.NotApplicable():
				label = "n/a"
				r.explain(`"n/a" is not applicable: the hazard had nowhere to strike.`)
			case f.OneAtATime():
				label += ", no race"
			}
			cells = append(cells, r.findingCell(f, label))
			left = f
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func (r *report) findingCell(f results.Finding, label string) layout.Cell {
	switch {
	case f.NotApplicable():
		return layout.Cell{Text: label}
	case f.Verdict == checker.Pass && f.Explored():
		r.explain(`"ok" means no violation in any schedule that was tried.`)
	case f.Verdict == checker.Violation && f.Claimed:
		label += "!"
		r.explain(brokenClaim)
	}
	return layout.Cell{Text: label, Tone: toneOf(f.Verdict)}
}

const brokenClaim = "! marks a broken claim: a hazard that the strategy is meant to survive."

// breaks words what breaks a strategy, naming together the hazards that do the same harm: "crash, expiry: stuck".
func (r *report) breaks(e *analysis.Entry) string {
	if e.Safety.Level == analysis.Safe && len(e.Safety.Breaks()) == 0 {
		return lo.Ternary(len(e.Safety.With(checker.Undecided)) > 0 || e.Outlives(), "", "nothing found")
	}
	if e.Verdict == checker.Violation && e.Charged() == history.Contention && len(e.Damage) > 0 && !e.Safety.Under(history.Contention).OneAtATime() {
		return r.hazardName(e.Safety.Under(history.Contention)) + ": " + prose.Damage(e.Damage)
	}
	return strings.Join(lo.Map(lo.PartitionBy(e.Safety.Breaks(), results.Finding.Label), func(alike []results.Finding, _ int) string {
		return strings.Join(lo.Map(alike, func(f results.Finding, _ int) string { return r.hazardName(f) }), ", ") + ": " + alike[0].Label()
	}), "; ")
}

func (r *report) hazardName(f results.Finding) string {
	name := lo.Ternary(f.OneAtATime(), "one client at a time", string(f.Hazard))
	r.hazards = append(r.hazards, f.Hazard)
	if f.Claimed {
		r.explain(brokenClaim)
		name += "!"
	}
	return name
}

// failures shows as many as suit the report's detail. A broken claim is always among them.
func (r *report) failures(a *analysis.Analysis) {
	all := a.Failures()
	var shown []analysis.Failure
	for _, own := range lo.PartitionBy(all, analysis.Failure.Name) {
		safety := a.Safety(own[0].Strategy)
		claimed := lo.Filter(own, func(f analysis.Failure, _ int) bool { return f.Claimed })
		harm := func(f analysis.Failure) string { return f.Harm }
		switch {
		case r.detail == verbose || r.detail == article && r.inQuestion(safety):
			shown = append(shown, lo.UniqBy(own, func(f analysis.Failure) string { return fmt.Sprint(f.Hazard, f.Cell != nil) })...)
		case len(claimed) > 0:
			shown = append(shown, lo.UniqBy(claimed, harm)...)
		case r.inQuestion(safety) && len(a.Groups) == 0:
			shown = append(shown, lo.UniqBy(own, harm)...)
		case (r.detail == article || r.inQuestion(safety)) && safety.Level == analysis.Unsafe:
			shown = append(shown, own[0])
		}
	}
	for _, f := range shown {
		evidence.Failure(r, f, r.dir)
	}
	r.omitted += len(all) - len(shown)
}

// caveats gives those of the strategies in question in full. Of the others, the short report gives only the kinds.
func (r *report) caveats(analyses []*analysis.Analysis) {
	var told, named []results.Caveat
	for _, a := range analyses {
		for _, s := range a.Matrix {
			if r.detail > short || r.run.Strict || r.inQuestion(s) {
				told = append(told, s.Caveats...)
			} else {
				named = append(named, s.Caveats...)
			}
		}
	}
	if len(told) > 0 {
		r.Heading(lo.Ternary(r.detail == short, 3, 2), "Caveats: true limits, which break no claim")
		r.List(prose.Caveats(told))
	}
	r.section("", "Caveats, which break no claim. ", lo.Map(lo.PartitionBy(named, func(c results.Caveat) results.CaveatKind { return c.Kind }), func(alike []results.Caveat, _ int) string {
		return fmt.Sprintf("%s: %s.", cmp.Or(caveatMeanings[alike[0].Kind], string(alike[0].Kind)), prose.Named(alike))
	}))
}

var caveatMeanings = map[results.CaveatKind]string{
	results.CaveatRange:     "Exact only within a range",
	results.CaveatLeak:      "Keys that never expire or only grow",
	results.CaveatRetention: "State kept only for a time",
	results.CaveatUnchecked: "A result that nothing checks",
}
