package transcript

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/results"
)

// gap is a step that stands for those which a transcript leaves out.
func gap(format string, count int) step {
	return step{Event: execute.Event{Kind: results.Struck}, index: -2, leftOut: fmt.Sprintf(format, count)}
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
			end += size
		}
		if len(starts) >= shortestRow {
			steps = slices.Concat(steps, s.steps[i:starts[1]], []step{gap("%d more like it", len(starts)-2)}, s.steps[starts[len(starts)-1]:end])
			i = end
			continue
		}
		steps = append(steps, s.steps[i])
		i++
	}
	return steps
}

// withoutMiddle keeps only the operations at the start and the end of a long walk, and the one that did the harm.
func (s *Story) withoutMiddle(steps []step, harmful int) (kept []step) {
	const longest, ends = 120, 20
	if len(steps) <= longest || !s.oneAtATime() {
		return steps
	}
	shown := map[int]bool{}
	for i, at := range steps {
		if at.Kind != results.Struck && (i < ends || i >= len(steps)-ends || at.index == harmful) {
			shown[at.call] = true
		}
	}
	left := 0
	for i, at := range steps {
		if i >= ends && i < len(steps)-ends && at.index != harmful && (at.Kind == results.Struck || !shown[at.call]) {
			left++
			continue
		}
		if left > 0 {
			kept = append(kept, gap("%d more steps, one at a time", left))
		}
		kept = append(kept, at)
		left = 0
	}
	return kept
}
