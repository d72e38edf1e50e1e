package results

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
)

// Standing says whether a run's claims held. It decides the exit status.
type Standing struct {
	// Verdict is Violation when a claim broke, or a strict run has a caveat. Otherwise it is Undecided when a
	// claim is, when a cell met errors that nothing explains, when the run was
	// cut short, or when it decided nothing. Otherwise it is Pass.
	Verdict checker.Verdict
	// Broken and Undecided give the grounds, a sentence each.
	Broken, Undecided []string
	// Caveats are grounds too in a strict run, and empty in any other.
	Caveats []string
}

// Summary is the standing in one sentence.
func (s Standing) Summary() string {
	switch {
	case len(s.Broken) > 0:
		return "Not every claim held."
	case len(s.Caveats) > 0:
		return "No claim broke, but a strict run allows no caveat."
	case s.Verdict == checker.Undecided:
		return "No claim broke, but the run is undecided."
	}
	return "Every claim that was put to the test held."
}

// Standing holds each strategy to its claims.
func (r *Run) Standing() Standing {
	var s Standing
	findings := r.Findings()
	for _, own := range lo.PartitionBy(findings, Finding.Name) {
		s.Broken = append(s.Broken, claimsThatEnd(own, checker.Violation, "and does not")...)
		undecided := claimsThatEnd(own, checker.Undecided, "which is undecided")
		if cell, erred := lo.Find(r.Cells, func(c Cell) bool { return c.Name() == own[0].Name() && c.Erred() }); erred && len(undecided) == 0 {
			undecided = []string{words.Because(cell.Name()+" met errors that no hazard explains", words.Tally(cell.Errors))}
		}
		s.Undecided = append(s.Undecided, undecided...)
	}
	decided := slices.ContainsFunc(findings, func(f Finding) bool { return f.Verdict == checker.Pass || f.Verdict == checker.Violation })
	if r.Strict {
		for _, c := range r.Caveats {
			s.Caveats = append(s.Caveats, fmt.Sprintf("%s has a caveat (%s): %s", c.Name(), c.Kind, c.Text))
		}
	}
	if r.Stopped != "" {
		s.Undecided = append(s.Undecided, words.Because("The run stopped early", r.Stopped))
	}
	if !decided && len(s.Undecided) == 0 {
		s.Undecided = []string{"Nothing was put to the test: everything was skipped or undecided."}
	}
	switch {
	case len(s.Broken)+len(s.Caveats) > 0:
		s.Verdict = checker.Violation
	case len(s.Undecided) > 0:
		s.Verdict = checker.Undecided
	default:
		s.Verdict = checker.Pass
	}
	return s
}

// claimsThatEnd has a sentence for one strategy's claims with this verdict, naming together those with the same grounds.
func claimsThatEnd(findings []Finding, verdict checker.Verdict, outcome string) []string {
	claims := lo.Filter(findings, func(f Finding, _ int) bool { return f.Claimed && f.Verdict == verdict })
	return lo.Map(lo.PartitionBy(claims, func(f Finding) string { return f.Explanation }), func(alike []Finding, _ int) string {
		if verdict == checker.Violation && alike[0].OneAtATime() {
			return words.Because(alike[0].Name()+" fails "+alike[0].Circumstance(), alike[0].Explanation)
		}
		hazards := lo.Map(alike, func(f Finding, _ int) history.Hazard { return f.Hazard })
		return words.Because(fmt.Sprintf("%s claims to survive %s, %s", alike[0].Name(), words.List(hazards), outcome), alike[0].Explanation)
	})
}
