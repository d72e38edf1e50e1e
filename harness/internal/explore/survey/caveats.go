package survey

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// caveats looks for true limits that break no promise.
func (s *surveyor) caveats() {
	s.numberRange()
	// Much code is only meant for whole seconds, and many libraries take the lease for a setting that all their callers share.
	s.rightOnlyIf(fmt.Sprintf("its %s is a second or more. With a shorter one", s.workload().Period()), s.Generator().ShortPeriods())
	s.rightOnlyIf(fmt.Sprintf("its %s is under a month. With one of 31 days", s.workload().Period()), s.Generator().LongPeriods())
	s.rightOnlyIf("all callers ask for the same lease. With a longer and a shorter one", s.Generator().MixedLeases())
	s.leaks()
	s.uncheckedResults()
}

func (s *surveyor) caveat(kind results.CaveatKind, format string, args ...any) {
	c := s.Candidate
	s.Caveats = append(s.Caveats, results.Caveat{Workload: c.Workload.Name, Strategy: c.Strategy.Name, Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// magnitudes are where numbers commonly stop being exact.
var magnitudes = []struct {
	value int64
	words string
}{
	{value: 1 << 31, words: "2^31"},
	{value: 1 << 32, words: "2^32"},
	{value: 1e14, words: "10^14, from where Lua writes a number with too few digits"},
	{value: 1 << 53, words: "2^53, from where Lua's numbers are rounded"},
}

func (s *surveyor) numberRange() {
	g := s.Generator()
	highest := int64(math.MaxInt64)
	if library := s.Candidate.Strategy.Library; library != nil && library.Driver() != "" {
		highest = 1<<53 - 1 // which is all that JSON carries to most languages
	}
	exactAt := func(value int64) bool {
		actions, _ := s.withAmounts(g.Natural(g.Base()), min(value+8, highest)) // so that counting down stays above it too
		return s.passes(s.run(execute.Never, g.Restrict(walkOf(g.Base(), actions, g.Probe(g.Base()), g.Probe(g.Base()))))[0])
	}
	if _, counted := s.withAmounts(g.Natural(g.Base()), 1); !counted || s.mostAmount > 0 || !exactAt(1000) {
		return
	}
	for _, magnitude := range magnitudes {
		if !exactAt(magnitude.value) && s.err == nil {
			s.caveat(results.CaveatRange, "Its numbers are exact only below %s. To go higher, leave sums to the server, and pass them on as text.", magnitude.words)
			return
		}
	}
}

// rightOnlyIf adds a caveat if code that is otherwise sound fails the walks.
func (s *surveyor) rightOnlyIf(condition string, walks []workloads.Scenario) {
	if s.misfit || s.Fault != nil {
		return
	}
	// What these walks run into has no bearing on the verdict under the usual terms.
	beyond := s.Beyond
	runs := s.run(execute.Never, walks...)
	s.Beyond = beyond
	if clock.Loops(s.Fault) {
		s.Fault = nil
	}
	for _, run := range runs {
		if result := s.Judge().Verdict(s.ctx, run); result.Verdict != checker.Pass && run.Beyond == "" {
			s.caveat(results.CaveatRange, "It is right only if %s: %s.", condition, strings.TrimSuffix(run.Mark(result.Explanation), "."))
			return
		}
	}
}

// uncheckedResults falsifies each result in turn, and sees whether the rules notice.
func (s *surveyor) uncheckedResults() {
	const absurd, tries = -987_654_321, 50
	j := s.Judge()
	parts := []struct {
		name    string
		falsify func(history.Op) (history.Op, bool)
	}{
		{name: "value", falsify: func(op history.Op) (history.Op, bool) { op.Value = absurd; return op, op.HasValue }},
		{name: s.workload().Value2, falsify: func(op history.Op) (history.Op, bool) { op.Value2 = absurd; return op, op.HasValue2 }},
	}
	for kind, spec := range s.workload().Ops {
		for _, part := range parts {
			tried, noticed := 0, false
			for _, run := range s.Walks {
				if noticed || tried == tries || run.Result.Verdict != checker.Pass {
					continue
				}
				var h *history.History
				for i, op := range run.Ops {
					if falsified, has := part.falsify(op); has && op.Kind == history.Kind(kind) {
						if h == nil {
							h = j.History(run)
						}
						h.Ops[i] = falsified
					}
				}
				if h != nil {
					tried, noticed = tried+1, j.Decide(s.ctx, h).Verdict == checker.Violation
				}
			}
			if tried > 0 && !noticed && !slices.ContainsFunc(s.Walks, func(run *execute.Run) bool {
				return run.Result.Verdict == checker.Violation && spec.Hold == workloads.BeginsHold
			}) {
				s.caveat(results.CaveatUnchecked, "Nothing checks the %s of %s: the rules of %s have no place for it.", part.name, spec.Name, s.workload().Name)
			}
		}
	}
}
