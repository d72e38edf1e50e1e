package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

// failure is one violation, with whatever shows it.
type failure struct {
	checker.Result
	Anchor  string
	Name    name
	Hazard  history.Hazard
	Claimed bool
	// Implies lists the hazards that were not explored, because this failure needs none of them.
	Implies []history.Hazard
	// Exactly one of Exploration and Cell is set.
	Exploration *results.Exploration
	Cell        *results.Cell
	// Open shows it without a click.
	Open bool
}

// addFailures lists each strategy's failing schedules, and then its failures under load.
func (c *chapter) addFailures() {
	for _, safety := range c.Matrix {
		add := func(f *failure) {
			f.Anchor = fmt.Sprintf("failure-%s-%d", c.id, len(c.Failures)+1)
			f.Name, f.Claimed = c.Name(safety.Strategy.Name), safety.Under(f.Hazard).Claimed
			f.Open = len(c.Failures) == 0
			c.Failures = append(c.Failures, f)
		}
		for _, f := range explored(safety) {
			add(f)
		}
		for _, g := range slices.Concat(c.Groups, c.Injected) {
			if e := g.Entry(safety.Strategy.Name); e != nil && e.Verdict == checker.Violation {
				add(&failure{Result: e.Result, Hazard: e.Charged(), Cell: e.Cell})
			}
		}
	}
	if i := slices.IndexFunc(c.Failures, func(f *failure) bool { return f.Claimed }); i > 0 {
		c.Failures[0].Open, c.Failures[i].Open = false, true
	}
}

func explored(safety *analysis.Safety) []*failure {
	var failures []*failure
	for _, finding := range safety.Findings {
		switch e := finding.Exploration; {
		case e == nil || e.Verdict != checker.Violation:
		case e.Inherited && len(failures) > 0 && failures[0].Hazard == history.Contention:
			failures[0].Implies = append(failures[0].Implies, e.Hazard)
		default:
			failures = append(failures, &failure{Result: e.Result, Hazard: e.Hazard, Exploration: e})
		}
	}
	return failures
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
