package results

import (
	"cmp"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Level sums up a strategy's findings under the essential hazards.
type Level string

// Only Safe and Unrefuted strategies can win a comparison, and Unrefuted ones only where none is Safe.
const (
	// Safe passed exploration under every essential hazard, and never failed one under load.
	Safe Level = "safe"
	// Unrefuted showed no violation, but was not explored under every essential hazard.
	Unrefuted Level = "unrefuted"
	// Unsafe failed an essential hazard, under load or in exploration.
	Unsafe Level = "unsafe"
	// Unsettled is undecided under an essential hazard.
	Unsettled Level = "undecided"
	// Untested faced no essential hazard.
	Untested Level = "untested"
)

// Safety is a row of the safety matrix.
type Safety struct {
	Strategy Strategy
	Level    Level
	// Findings has one entry for each hazard that the strategy faced, in the order of history.Hazards.
	Findings []Finding
}

// Finding is an entry of the safety matrix: the worst that load and exploration showed under one hazard.
type Finding struct {
	Hazard history.Hazard
	// Result has an empty Verdict where the hazard was not tested.
	checker.Result
	Claimed bool
	// Exploration is nil unless the hazard was explored, or that was skipped.
	Exploration *Exploration
	// erred is a cell that met unexplained errors.
	erred *Cell
}

// Explored reports whether the finding rests on an exploration.
func (f Finding) Explored() bool {
	return f.Exploration != nil && f.Exploration.Verdict != checker.Skipped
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
	case f.Explored():
		return "ok"
	}
	return "ok under load"
}

// weigh takes one more result into account. A skipped one yields to any that ran.
func (f *Finding) weigh(result checker.Result) {
	switch {
	case f.Verdict == "" || f.Verdict == checker.Skipped:
		f.Result = result
	case result.Verdict != checker.Skipped:
		f.Result = f.Join(result)
	}
}

// Under returns the finding under one hazard.
func (s *Safety) Under(hazard history.Hazard) Finding {
	if i := slices.IndexFunc(s.Findings, func(f Finding) bool { return f.Hazard == hazard }); i >= 0 {
		return s.Findings[i]
	}
	return Finding{Hazard: hazard, Claimed: slices.Contains(s.Strategy.Claims, hazard)}
}

// With lists the hazards under which the strategy got a verdict.
func (s *Safety) With(verdict checker.Verdict) []history.Hazard {
	var hazards []history.Hazard
	for _, f := range s.Findings {
		if f.Verdict == verdict {
			hazards = append(hazards, f.Hazard)
		}
	}
	return hazards
}

// Label is the level in a reader's words. Without exploration it never says "safe".
func (s *Safety) Label() string {
	switch {
	case s.Level == Unrefuted && !slices.ContainsFunc(s.Findings, Finding.Explored):
		return "no violation under load"
	case s.Level == Unrefuted:
		return "partly explored"
	case s.Level == Untested && len(s.With(checker.Skipped)) == len(s.Findings):
		return string(checker.Skipped)
	case s.Level == Untested:
		return "partly tested"
	}
	return string(s.Level)
}

func (s *Safety) level() Level {
	level, explored := Untested, 0
	for _, hazard := range history.Essential() {
		switch f := s.Under(hazard); {
		case f.Verdict == checker.Violation:
			return Unsafe
		case f.Verdict == checker.Undecided:
			level = Unsettled
		case f.Verdict == checker.Pass && level != Unsettled:
			level = Unrefuted
			if f.Explored() {
				explored++
			}
		}
	}
	if explored == len(history.Essential()) {
		return Safe
	}
	return level
}

// safeties has a row for each strategy with a result, in the order in which the run describes them.
func (r *Run) safeties() []*Safety {
	strategies := slices.Clone(r.Strategies)
	findings := map[Subject]*Finding{}
	finding := func(subject Subject) *Finding {
		if findings[subject] == nil {
			findings[subject] = &Finding{Hazard: subject.Hazard, Claimed: r.Claims(subject)}
			if !slices.ContainsFunc(strategies, func(s Strategy) bool { return s.Workload == subject.Workload && s.Name == subject.Strategy }) {
				strategies = append(strategies, Strategy{Workload: subject.Workload, Name: subject.Strategy})
			}
		}
		return findings[subject]
	}
	// Explorations go first, so that theirs are the grounds kept: they are the same in every run.
	for i := range r.Explorations {
		exploration := &r.Explorations[i]
		f := finding(exploration.Subject)
		f.Exploration = exploration
		f.weigh(exploration.Result)
	}
	for i := range r.Cells {
		cell := &r.Cells[i]
		f := finding(Subject{cell.Workload, cell.Strategy, cell.Charged()})
		f.weigh(cell.Result)
		if cell.Erred() {
			f.erred = cell
		}
	}
	var rows []*Safety
	for _, strategy := range strategies {
		row := &Safety{Strategy: strategy}
		for _, hazard := range history.Hazards() {
			if f := findings[Subject{strategy.Workload, strategy.Name, hazard}]; f != nil {
				row.Findings = append(row.Findings, *f)
			}
		}
		if len(row.Findings) > 0 {
			row.Level = row.level()
			rows = append(rows, row)
		}
	}
	return rows
}
