package results

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Finding is the worst that load and exploration showed of one strategy under one hazard.
type Finding struct {
	Subject
	// Result has an empty Verdict where the hazard was not tested.
	checker.Result
	Claimed bool
	// Exploration is nil unless the hazard was explored, or that was skipped.
	Exploration *Exploration
}

// Explored reports whether the finding rests on an exploration.
func (f Finding) Explored() bool {
	return f.Exploration != nil && f.Exploration.Verdict != checker.Skipped
}

// NotApplicable reports whether the hazard had nowhere to strike.
func (f Finding) NotApplicable() bool {
	return f.Verdict == checker.Pass && f.Explored() && f.Exploration.NotApplicable
}

// Diagnosis is that of the finding's exploration. It may be empty.
func (f Finding) Diagnosis() Diagnosis { return lo.FromPtr(lo.FromPtr(f.Exploration).Diagnosis) }

// OneAtATime reports whether the strategy fails with no hazard and no race, so that contention is not to blame.
func (f Finding) OneAtATime() bool { return f.Hazard == history.Contention && f.Diagnosis().OneAtATime }

// Circumstance says when the finding applies: "under crash".
func (f Finding) Circumstance() string {
	if f.OneAtATime() {
		return "with one client at a time"
	}
	return "under " + string(f.Hazard)
}

// Label is the finding in a word or two: "ok", the harm, "undecided".
func (f Finding) Label() string {
	switch {
	case f.Verdict == "":
		return "not tested"
	case f.Verdict == checker.Violation:
		return cmp.Or(f.Harm, string(checker.Violation))
	case f.Verdict != checker.Pass:
		return string(f.Verdict)
	case f.NotApplicable():
		return "not applicable"
	case f.Explored():
		return "ok"
	}
	return "ok under load"
}

// Findings has an entry for each strategy and hazard with a result, in the order of Strategies and of history.Hazards.
func (r *Run) Findings() []Finding {
	var all []Finding
	// Explorations go first, so that theirs are the grounds kept: they are the same in every run.
	for i, e := range r.Explorations {
		all = append(all, Finding{Subject: e.Subject, Result: e.Result, Exploration: &r.Explorations[i]})
	}
	for _, cell := range r.Cells {
		all = append(all, Finding{Subject: cell.ChargedSubject(), Result: cell.Result})
	}
	var findings []Finding
	for _, same := range lo.PartitionBy(all, func(f Finding) Subject { return f.Subject }) {
		worst := same[0]
		for _, next := range same[1:] {
			switch {
			case worst.Verdict == checker.Skipped:
				worst.Result = next.Result
			case next.Verdict != checker.Skipped:
				worst.Result = worst.Join(next.Result)
			}
		}
		worst.Claimed = r.Claims(worst.Subject)
		findings = append(findings, worst)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(r.describes(a.Subject)-r.describes(b.Subject), slices.Index(history.AllHazards(), a.Hazard)-slices.Index(history.AllHazards(), b.Hazard))
	})
	return findings
}

// describes is the index of the subject's strategy, or -1 in a file that leaves it out.
func (r *Run) describes(subject Subject) int {
	return slices.IndexFunc(r.Strategies, func(s Strategy) bool { return s.Workload == subject.Workload && s.Name == subject.Strategy })
}

// Strategy returns the description of the subject's strategy, or else just its name.
func (r *Run) Strategy(subject Subject) Strategy {
	if i := r.describes(subject); i >= 0 {
		return r.Strategies[i]
	}
	return Strategy{Workload: subject.Workload, Name: subject.Strategy}
}

// Claims reports whether the subject's strategy claims to survive its hazard.
func (r *Run) Claims(subject Subject) bool {
	return slices.Contains(r.Strategy(subject).Claims, subject.Hazard)
}
