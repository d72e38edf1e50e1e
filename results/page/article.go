package page

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/charts"
	"github.com/atombench/atombench/results/internal/prose"
)

// article is what the templates read.
type article struct {
	*results.Run
	Standing results.Standing
	Chapters []*chapter
	Pictures pictures
}

// chapter is one workload's part of every section.
type chapter struct {
	*analysis.Analysis
	Rows []row
	// Drawn are the comparisons with charts, and Listed the others.
	Drawn, Listed     []comparison
	ByServer, Scaling []figure
	Failures          []*failure

	id      string
	palette charts.Palette
	// replayed means that there is no matrix to link to.
	replayed bool
}

func newArticle(run *results.Run) (*article, error) {
	a := &article{Run: run, Standing: run.Standing()}
	analyses := analysis.Of(run)
	palette := charts.NewPalette(analyses)
	var failures []*failure
	for i, of := range analyses {
		// Anchors are numbered, so that no name has to be fit for one.
		c := &chapter{Analysis: of, id: fmt.Sprint(i + 1), palette: palette, replayed: run.Replayed}
		c.addFailures()
		c.addRows()
		if err := c.addComparisons(); err != nil {
			return nil, err
		}
		a.Chapters = append(a.Chapters, c)
		failures = append(failures, c.Failures...)
	}
	var err error
	a.Pictures, err = drawPictures(failures)
	return a, err
}

// Subject names what was compared, and on what: "lock and stock on Redis 8.8.0".
func (a *article) Subject() string {
	const mostNamed = 3
	names := lo.Map(a.Chapters, func(c *chapter, _ int) string { return c.Workload.Name })
	subject := words.List(names)
	if len(names) == 0 || len(names) > mostNamed {
		subject = words.Plural(len(names), "workload")
	}
	if a.Server.Name == "" {
		return subject
	}
	return subject + " on " + a.ServerLabel()
}

// Lede sums up the whole run.
func (a *article) Lede() string {
	if a.Replayed {
		replay := a.Explorations[0]
		return fmt.Sprintf("This run replayed one saved schedule on %s, under %s.", replay.Name(), replay.Hazard)
	}
	rows := analysis.Safeties(a.Run)
	strategies := len(rows) - lo.CountBy(rows, (*analysis.Safety).Skipped)
	unsafe := lo.CountBy(rows, func(s *analysis.Safety) bool { return s.Level == analysis.Unsafe })
	var evidence []string
	counts, schedules := prose.Totals(a.Run)
	if counts.CheckedOps > 0 {
		evidence = append(evidence, words.Plural(counts.CheckedOps, "timed operation"))
	}
	if schedules > 0 {
		evidence = append(evidence, words.Plural(schedules, "explored schedule"))
	}
	if len(evidence) == 0 {
		return "This run checked nothing."
	}
	lede := fmt.Sprintf("This run checked %s, from %s.", words.List(evidence), words.Plural(strategies, "strategy"))
	switch {
	case unsafe > 0 && strategies == 1:
		lede += " That strategy is unsafe."
	case unsafe > 0:
		lede += fmt.Sprintf(" It found %s of them unsafe.", words.Count(unsafe))
	}
	return lede
}

// Hazards lists those that head a column of any matrix.
func (a *article) Hazards() []history.Hazard { return analysis.Faced(analysis.Safeties(a.Run)) }

func (a *article) HasLoad() bool { return len(a.Cells) > 0 }

func (a *article) HasLatency() bool { return a.any((*chapter).HasLatency) }

func (a *article) HasScaling() bool {
	return a.any(func(c *chapter) bool { return len(c.Scaling) > 0 })
}

func (a *article) HasFailures() bool {
	return a.any(func(c *chapter) bool { return len(c.Failures) > 0 })
}

func (a *article) any(holds func(*chapter) bool) bool { return slices.ContainsFunc(a.Chapters, holds) }

// name is a strategy wherever it is mentioned: with its colour, and the anchors of its code and of its row in the matrix.
type name struct{ Text, Colour, Anchor, Row string }

func (c *chapter) Name(strategy string) name {
	i := slices.Index(c.Matrix, c.Safety(strategy))
	if i < 0 {
		return name{Text: strategy}
	}
	return name{Text: strategy, Colour: c.palette.Colour(strategy), Anchor: fmt.Sprintf("code-%s-%d", c.id, i+1), Row: lo.Ternary(c.replayed, "", fmt.Sprintf("row-%s-%d", c.id, i+1))}
}
