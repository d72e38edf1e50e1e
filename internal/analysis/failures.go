package analysis

import (
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// Failure is one violation, with whatever shows it.
type Failure struct {
	// Finding is about this failure alone. Claimed also covers what it implies. Exactly one of its Exploration and Cell is set.
	results.Finding
	Cell *results.Cell
	// Implies lists the hazards that were not explored, because this failure needs none of them.
	Implies []history.Hazard
}

// Failures lists each strategy's failing schedules, and then its failures under load.
func (a *Analysis) Failures() []Failure {
	var failures []Failure
	for _, s := range a.Matrix {
		first := len(failures)
		for _, f := range s.Findings {
			switch e := f.Exploration; {
			case e == nil || e.Verdict != checker.Violation:
			case s.Implied(f):
				failures[first].Implies = append(failures[first].Implies, f.Hazard)
				failures[first].Claimed = failures[first].Claimed || f.Claimed
			default:
				f.Result = e.Result
				failures = append(failures, Failure{Finding: f})
			}
		}
		for _, g := range slices.Concat(a.Groups, a.Injected) {
			if e := g.Entry(s.Strategy.Name); e != nil && e.Verdict == checker.Violation {
				failures = append(failures, Failure{Cell: e.Cell, Finding: results.Finding{Subject: e.ChargedSubject(), Result: e.Result, Claimed: s.Under(e.Charged()).Claimed}})
			}
		}
	}
	return failures
}
