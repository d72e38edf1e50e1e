package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results/internal/prose"
)

// failure is a violation with its place on the page.
type failure struct {
	analysis.Failure
	Anchor string
	Name   name
	// Survivor is a strategy to learn from. It has no anchor unless it is part of the run.
	Survivor name
	// Open shows it without a click.
	Open bool
}

// addFailures unfolds the first broken claim, or else the first failure.
func (c *chapter) addFailures() {
	all := c.Analysis.Failures()
	open := max(0, slices.IndexFunc(all, func(f analysis.Failure) bool { return f.Claimed }))
	for i, f := range all {
		c.Failures = append(c.Failures, &failure{Failure: f, Anchor: fmt.Sprintf("failure-%s-%d", c.id, i+1), Name: c.Name(f.Strategy),
			Survivor: c.Name(strings.TrimPrefix(f.Diagnosis().Survivor, f.Workload+"/")), Open: i == open})
	}
}

// HasOps is false where only an audit found the violation.
func (f *failure) HasOps() bool { return f.Counterexample != nil && len(f.Counterexample.Ops) > 0 }

// span is an operation on a timeline.
type span struct {
	checker.Shown
	// From and To are percentages of the timeline's width.
	From, To int
	Note     string
}

// Timeline lists the counterexample's operations by their calls. Calls and returns
// are spaced evenly: only their order matters, and a lease would dwarf a round trip.
func (f *failure) Timeline() []span {
	var moments []int64
	for _, op := range f.Counterexample.Ops {
		moments = append(moments, op.Call, op.Return)
	}
	slices.Sort(moments)
	moments = slices.Compact(moments)
	place := func(moment int64) int {
		i, _ := slices.BinarySearch(moments, moment)
		return 100 * i / max(1, len(moments)-1)
	}
	var spans []span
	for _, op := range f.Counterexample.Ops {
		spans = append(spans, span{op, place(op.Call), place(op.Return), f.note(op)})
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.Call, b.Call) })
	return spans
}

// note words what came of an operation, and when. An exploration's clock only counts steps, so its times are left out.
func (f *failure) note(op checker.Shown) string {
	var parts []string
	switch effect := prose.Effect(op); {
	case op.After != "" && !op.Culprit && !op.Pending:
		parts = append(parts, "then: "+effect)
	case effect != "":
		parts = append(parts, effect)
	}
	if f.Cell != nil {
		parts = append(parts, "called at "+words.Duration(time.Duration(op.Call)))
	}
	switch {
	case op.Unknown:
		parts = append(parts, "never answered")
	case f.Cell != nil:
		parts = append(parts, "took "+words.Duration(time.Duration(op.Return-op.Call)))
	}
	return strings.Join(parts, " · ")
}

// Weaknesses lists one failure of a strategy for each hazard that breaks it.
func (c *chapter) Weaknesses(strategy string) []*failure {
	own := lo.Filter(c.Failures, func(f *failure, _ int) bool { return f.Strategy == strategy })
	return lo.UniqBy(own, func(f *failure) history.Hazard { return f.Hazard })
}

// Picks are the strategies that the answer is about: those that it recommends, or else the only one.
func (c *chapter) Picks() []name {
	picks := lo.Compact(lo.Uniq([]string{c.Recommendation.Strategy, c.Recommendation.WithRetries}))
	if len(c.Matrix) == 1 {
		picks = []string{c.Matrix[0].Strategy.Name}
	}
	return lo.Map(picks, func(strategy string, _ int) name { return c.Name(strategy) })
}
