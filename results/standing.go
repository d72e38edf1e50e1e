package results

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Standing says whether a run's claims held. It decides the exit status.
type Standing struct {
	// Verdict is Violation when a claim broke, or a strict run has a caveat. Otherwise it is Undecided when a
	// claim is, when a cell met errors that nothing explains, when the run was
	// cut short, or when it decided nothing. Otherwise it is Pass.
	Verdict checker.Verdict
	// Broken and Undecided give the grounds, a sentence each.
	Broken, Undecided []string
}

// Summary is the standing in one sentence.
func (s Standing) Summary() string {
	switch s.Verdict {
	case checker.Violation:
		return "Not every claim held."
	case checker.Undecided:
		return "No claim broke, but the run is undecided."
	}
	return "Every claim that was put to the test held."
}

// Standing holds each strategy to its claims.
func (r *Run) Standing() Standing {
	var s Standing
	decided := false
	for _, safety := range r.safeties() {
		name := safety.Strategy.Workload + "/" + safety.Strategy.Name
		s.Broken = append(s.Broken, safety.claimsThatEnd(checker.Violation, name, "and does not")...)
		undecided := safety.claimsThatEnd(checker.Undecided, name, "which is undecided")
		if i := slices.IndexFunc(safety.Findings, func(f Finding) bool { return f.erred != nil }); i >= 0 && len(undecided) == 0 {
			undecided = []string{because(name+" met errors that no hazard explains", FormatErrors(safety.Findings[i].erred.Errors))}
		}
		s.Undecided = append(s.Undecided, undecided...)
		decided = decided || len(safety.With(checker.Pass))+len(safety.With(checker.Violation)) > 0
	}
	if r.Strict {
		for _, c := range r.Caveats {
			s.Broken = append(s.Broken, because(fmt.Sprintf("%s/%s has a caveat (%s), which a strict run does not allow", c.Workload, c.Strategy, c.Kind), c.Text))
		}
	}
	if r.Stopped != "" {
		s.Undecided = append(s.Undecided, because("The run stopped early", r.Stopped))
	}
	if !decided && len(s.Undecided) == 0 {
		s.Undecided = []string{"Nothing was put to the test: everything was skipped or undecided."}
	}
	switch {
	case len(s.Broken) > 0:
		s.Verdict = checker.Violation
	case len(s.Undecided) > 0:
		s.Verdict = checker.Undecided
	default:
		s.Verdict = checker.Pass
	}
	return s
}

// claimsThatEnd has a sentence for the claims with this verdict, naming together those with the same grounds.
func (s *Safety) claimsThatEnd(verdict checker.Verdict, name, outcome string) []string {
	var grounds []string
	hazards := map[string][]history.Hazard{}
	for _, f := range s.Findings {
		if f.Claimed && f.Verdict == verdict {
			grounds, hazards[f.Explanation] = appendNew(grounds, f.Explanation), append(hazards[f.Explanation], f.Hazard)
		}
	}
	for i, reason := range grounds {
		grounds[i] = because(fmt.Sprintf("%s claims to survive %s, %s", name, FormatList(hazards[reason]), outcome), reason)
	}
	return grounds
}

// Claims reports whether the subject's strategy claims to survive its hazard.
func (r *Run) Claims(subject Subject) bool {
	return slices.ContainsFunc(r.Strategies, func(s Strategy) bool {
		return s.Workload == subject.Workload && s.Name == subject.Strategy && slices.Contains(s.Claims, subject.Hazard)
	})
}

// Erred reports whether the cell met errors that no injected hazard explains. One that passed has met none.
func (c *Cell) Erred() bool {
	if c.Verdict == checker.Pass {
		return false
	}
	for kind := range c.Errors {
		// An injected hazard breaks connections; it never makes the server answer with an error.
		if c.Hazard == history.Contention || (kind != "timeout" && kind != "connection") {
			return true
		}
	}
	return false
}
