package analysis

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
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
	Strategy results.Strategy
	Level    Level
	Caveats  []results.Caveat
	// Findings has one entry for each hazard that the strategy faced, in the order of history.Hazards.
	Findings []results.Finding
}

// Under returns the finding under one hazard, which has no verdict if there is none.
func (s *Safety) Under(hazard history.Hazard) results.Finding {
	none := results.Finding{Subject: results.Subject{Hazard: hazard}, Claimed: slices.Contains(s.Strategy.Claims, hazard)}
	return lo.FindOrElse(s.Findings, none, func(f results.Finding) bool { return f.Hazard == hazard })
}

// With lists the hazards under which the strategy got a verdict.
func (s *Safety) With(verdict checker.Verdict) []history.Hazard {
	return lo.FilterMap(s.Findings, func(f results.Finding, _ int) (history.Hazard, bool) { return f.Hazard, f.Verdict == verdict })
}

// Label is the level in a reader's words. Without exploration it never says "safe".
func (s *Safety) Label() string {
	switch {
	case s.Level == Unrefuted && !slices.ContainsFunc(s.Findings, results.Finding.Explored):
		return "no violation under load"
	case s.Level == Unrefuted:
		return "partly explored"
	case s.Skipped():
		return string(checker.Skipped)
	case s.Level == Untested:
		return "partly tested"
	}
	return string(s.Level)
}

// Breaks lists the violations that stand by themselves.
func (s *Safety) Breaks() []results.Finding {
	return lo.Filter(s.Findings, func(f results.Finding, _ int) bool { return f.Verdict == checker.Violation && !s.Implied(f) })
}

// Tried gives the most scenarios that any hazard was explored in, and the schedules of all hazards.
func (s *Safety) Tried() (scenarios, schedules int) {
	for _, f := range s.Findings {
		if f.Explored() && !f.Exploration.Inherited {
			scenarios, schedules = max(scenarios, f.Exploration.Scenarios), schedules+f.Exploration.Schedules
		}
	}
	return scenarios, schedules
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

// Safeties has a row for each strategy with a result, in the order in which the run describes them.
func Safeties(run *results.Run) []*Safety {
	return lo.Map(lo.PartitionBy(run.Findings(), results.Finding.Name), func(findings []results.Finding, _ int) *Safety {
		row := &Safety{Strategy: run.Strategy(findings[0].Subject), Findings: findings}
		row.Caveats = lo.Filter(run.Caveats, func(c results.Caveat, _ int) bool { return c.Name() == findings[0].Name() })
		row.Level = row.level()
		return row
	})
}

// Name is the strategy's full name: "lock/lua".
func (s *Safety) Name() string { return s.Findings[0].Name() }

// Skipped reports whether nothing at all ran.
func (s *Safety) Skipped() bool { return len(s.With(checker.Skipped)) == len(s.Findings) }

// Implied reports whether a violation needs no hazard, since exploration found one under contention alone.
func (s *Safety) Implied(f results.Finding) bool {
	contended := s.Under(history.Contention).Exploration
	return f.Hazard != history.Contention && f.Verdict == checker.Violation && contended != nil && contended.Verdict == checker.Violation
}
