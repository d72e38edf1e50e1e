package page

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/results"
)

// row is a strategy's line of the safety matrix.
type row struct {
	*analysis.Safety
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
			evidence, _ := lo.Find(c.Failures, func(f *failure) bool {
				return f.Name == r.Name && (f.Hazard == hazard || slices.Contains(f.Implies, hazard))
			})
			r.Marks = append(r.Marks, mark{Finding: safety.Under(hazard), Evidence: evidence})
		}
		c.Rows = append(c.Rows, r)
	}
}

// Repeats reports whether the mark would only say again what contention's says.
func (m mark) Repeats() bool { return m.Evidence != nil && m.Evidence.Hazard != m.Hazard }

// sign is how the matrix shows a kind of finding. The symbol carries the
// verdict where colour cannot.
type sign struct{ Symbol, Class, Meaning string }

var (
	survived  = sign{"✓", "pass", "no violation in any schedule explored"}
	unrefuted = sign{"○", "open", "no violation under load, but not explored"}
	violated  = sign{"✗", "violation", "violation"}
	undecided = sign{"?", "undecided", "undecided"}
	untested  = sign{"–", "open", "skipped or not tested"}
	needless  = sign{"·", "open", "not applicable: the hazard had nowhere to strike"}
)

func (m mark) Sign() sign {
	switch {
	case m.NotApplicable():
		return needless
	case m.Verdict == checker.Pass && m.Explored():
		return survived
	case m.Verdict == checker.Pass:
		return unrefuted
	case m.Verdict == checker.Violation:
		return violated
	case m.Verdict == checker.Undecided:
		return undecided
	}
	return untested
}

// Signs lists those that the matrices use.
func (a *article) Signs() []sign {
	used := map[sign]bool{}
	for _, c := range a.Chapters {
		for _, r := range c.Rows {
			for _, m := range r.Marks {
				used[m.Sign()] = used[m.Sign()] || !r.Skipped()
			}
		}
	}
	return slices.DeleteFunc([]sign{survived, needless, unrefuted, violated, undecided, untested}, func(s sign) bool { return !used[s] })
}
