package survey

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/judge"
	"github.com/atombench/atombench/workloads"
)

// walk runs the walks, and adopts the variants without which they do not fit the rules.
func (s *surveyor) walk() {
	walks := s.Generator().Walks(s.Timed() || s.workload().Timed())
	if s.MostWalks > 0 {
		walks = thinned(walks, min(s.MostWalks, len(walks)))
	}
	s.Walks = s.run(execute.Never, walks...)
	if s.err != nil {
		return
	}
	fitted, misfits := s.fit(s.Judge())
	for _, variant := range fitted.Variants {
		s.adopt(variant)
	}
	for _, run := range s.Walks {
		run.Result = fitted.Verdict(s.ctx, run)
	}
	s.misfit = len(misfits) > 0
	s.Prompt = !s.misfit && !fitted.Variants.Has(workloads.Margin) && !fitted.Variants.Has(workloads.Seconds) && !s.Candidate.Strategy.Seconds
	if s.misfit {
		s.Hint = s.hint()
	}
}

// thinned keeps at most so many, evenly spread.
func thinned[T any](walks []T, most int) (kept []T) {
	for i, walk := range walks {
		if i*most/len(walks) != (i+1)*most/len(walks) {
			kept = append(kept, walk)
		}
	}
	return kept
}

// misfits lists the runs that break a judge's rules. It stops once it has found enough.
func (s *surveyor) misfits(j judge.Judge, runs []*execute.Run, enough int) (found []*execute.Run) {
	for _, run := range runs {
		if len(found) < enough && j.Decide(s.ctx, j.History(run)).Verdict == checker.Violation {
			found = append(found, run)
		}
	}
	return found
}

// fit finds the variants that the walks need, and the walks that no variant explains.
// The short ones go first, since a fault that they show spares trying every variant on the long ones.
func (s *surveyor) fit(j judge.Judge) (judge.Judge, []*execute.Run) {
	const longest = 200
	short := lo.Filter(s.Walks, func(run *execute.Run, _ int) bool { return len(run.Ops) <= longest })
	// With a limit of its own, the short ones may be too few to choose by.
	if len(short) > len(s.Walks)/2 {
		if fitted, misfits := s.fitTo(j, short); len(misfits) > 0 {
			return fitted, misfits
		}
	}
	return s.fitTo(j, s.Walks)
}

// fitTo adds one harmless variant after another, each time the one that leaves the fewest walks unexplained.
// Each variant is a sound set of rules, so whatever fits one is sound: a fault stays a misfit under all of them.
func (s *surveyor) fitTo(j judge.Judge, walks []*execute.Run) (judge.Judge, []*execute.Run) {
	misfits := s.misfits(j, walks, len(walks))
	for len(misfits) > 0 {
		best, fewest := j, misfits
		for _, variant := range j.Workload.AllVariants() {
			if variant.Shows != nil || variant.Asked || j.Variants.Has(variant.Name) || !s.mayFollow(variant) {
				continue
			}
			with := j
			with.Variants = j.Variants.With(variant.Name)
			if len(s.misfits(with, misfits, len(misfits))) == len(misfits) {
				continue
			}
			left := s.misfits(with, walks, len(fewest))
			breaksOthers := slices.ContainsFunc(left, func(run *execute.Run) bool { return !slices.Contains(misfits, run) })
			if len(left) < len(fewest) && !breaksOthers {
				best, fewest = with, left
			}
		}
		misfits = fewest
		if len(best.Variants) == len(j.Variants) {
			break
		}
		j = best
	}
	return j, misfits
}

// mayFollow keeps the slack of whole seconds for code that reads a clock and is not given milliseconds to keep.
func (s *surveyor) mayFollow(variant workloads.Variant) bool {
	switch {
	case variant.Name != workloads.Seconds:
		return true
	case !s.CallerClock && !s.ServerClock:
		return false
	}
	return s.Candidate.Strategy.Seconds || s.workload().PeriodOf(s.Candidate.Own) > 0 && !s.splitsSeconds()
}

// hint looks for rules that the walks do fit.
func (s *surveyor) hint() string {
	fits := func(j judge.Judge) bool {
		_, misfits := s.fit(j)
		return len(misfits) == 0
	}
	for _, variant := range s.workload().Variants {
		with := s.Judge()
		with.Variants = with.Variants.With(variant.Name)
		if variant.Asked && !s.Candidate.Variants.Has(variant.Name) && fits(with) {
			return fmt.Sprintf("%s If that is meant, put `%s: %s` under `options`.", variant.Says, variant.Option, variant.On)
		}
	}
	for _, name := range s.workload().Resembles {
		other, err := workloads.Find(name)
		if err == nil && slices.Equal(other.OpNames(), s.workload().OpNames()) && fits(judge.Judge{Workload: other, ClockOffset: s.Candidate.ClockOffset, Real: s.Real(), Memory: s.memory}) {
			return fmt.Sprintf("One operation at a time, it keeps the rules of %s. If that is meant, judge it with `workload: %[1]s`.", name)
		}
	}
	return ""
}
