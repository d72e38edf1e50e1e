package transcript

import (
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// These are the hazards of a step that stands for like operations, or any steps, that a transcript leaves out. By is their number.
const (
	omitted history.Hazard = "omitted"
	skipped history.Hazard = "skipped"
)

func gap(kind history.Hazard, count int) step {
	return step{Event: execute.Event{Kind: results.Struck, Hazard: kind, By: time.Duration(count)}, index: -2}
}

// folded leaves out the middle of each long row of like operations that nothing interrupts.
func (s *Story) folded(harmful int) (steps []step) {
	const shortestRow = 5
	// whole is the length of the operation that starts at an index, if nothing else happens during it.
	whole := func(start int) int {
		for i := start; i < len(s.steps) && s.steps[i].call == start && s.steps[i].Kind != results.Struck && i != harmful; i++ {
			if s.steps[i].Kind == results.Returned {
				return i + 1 - start
			}
		}
		return 0
	}
	for i := 0; i < len(s.steps); {
		var starts []int
		end := i
		for size := whole(end); size > 0; size = whole(end) {
			first, op := s.steps[i+whole(i)-1].Op, s.steps[end+size-1].Op
			if op.Kind != first.Kind || op.Arg != first.Arg || op.Outcome != first.Outcome {
				break
			}
			starts = append(starts, end)
			end = end + size
		}
		if len(starts) >= shortestRow {
			steps = slices.Concat(steps, s.steps[i:starts[1]], []step{gap(omitted, len(starts)-2)}, s.steps[starts[len(starts)-1]:end])
			i = end
			continue
		}
		steps = append(steps, s.steps[i])
		i++
	}
	return steps
}

// withoutMiddle keeps only the start and the end of a long walk, and the step that did the harm.
func (s *Story) withoutMiddle(steps []step, harmful int) []step {
	const longest, ends = 120, 20
	if len(steps) <= longest || !s.oneAtATime() {
		return steps
	}
	// callFrom is the first place, from one on, at which an operation begins.
	callFrom := func(i int) int {
		return i + max(slices.IndexFunc(steps[i:], func(at step) bool { return at.Kind == results.Called }), 0)
	}
	from, to := callFrom(ends), callFrom(len(steps)-ends)
	if i := slices.IndexFunc(steps[from:to], func(at step) bool { return at.index == harmful }); i >= 0 {
		begins := slices.IndexFunc(steps, func(at step) bool { return at.index == steps[from+i].call })
		after := callFrom(from + i)
		return slices.Concat(steps[:from], gapFor(steps[from:begins]), steps[begins:after], gapFor(steps[after:to]), steps[to:])
	}
	return slices.Concat(steps[:from], gapFor(steps[from:to]), steps[to:])
}

func gapFor(steps []step) []step {
	if len(steps) == 0 {
		return nil
	}
	return []step{gap(skipped, len(steps))}
}
