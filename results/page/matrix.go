package page

import (
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

// row is a strategy's line of the safety matrix.
type row struct {
	*results.Safety
	Name  name
	Marks []mark
}

// mark is an entry of the safety matrix.
type mark struct {
	results.Finding
	// Evidence is set for a violation.
	Evidence *failure
}

func (c *chapter) addRows() {
	for _, safety := range c.Matrix {
		r := row{Safety: safety, Name: c.Name(safety.Strategy.Name)}
		for _, hazard := range c.Hazards {
			m := mark{Finding: safety.Under(hazard)}
			if m.Verdict == checker.Violation {
				m.Evidence = c.evidence(safety.Strategy.Name, m.Finding)
			}
			r.Marks = append(r.Marks, m)
		}
		c.Rows = append(c.Rows, r)
	}
}

func (c *chapter) evidence(strategy string, finding results.Finding) *failure {
	for _, f := range c.Failures {
		if f.Name.Text == strategy && (f.Hazard == finding.Hazard || slices.Contains(f.Implies, finding.Hazard)) {
			return f
		}
	}
	return nil
}

// Symbol carries the verdict where colour cannot, and stands alone on a phone.
func (m mark) Symbol() string {
	switch {
	case m.Verdict == checker.Pass && m.Explored():
		return "✓"
	case m.Verdict == checker.Pass:
		return "○"
	case m.Verdict == checker.Violation:
		return "✗"
	case m.Verdict == checker.Undecided:
		return "?"
	}
	return "–"
}

// Tone is the mark's CSS class. A pass under load alone is not coloured as one.
func (m mark) Tone() string {
	if m.Verdict == "" || (m.Verdict == checker.Pass && !m.Explored()) {
		return "open"
	}
	return string(m.Verdict)
}
