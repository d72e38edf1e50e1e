package checker

import (
	"context"
	"errors"
	"slices"
)

// search looks for a legal order of one key's operations.
//
// It runs ahead greedily. Where it gets stuck it tries repairs of growing
// reach and effort, in turn with proofs that no repair exists. So the work
// stays near the trouble, and the cost of a history is linear in its length.
type search[S comparable] struct {
	backtracker[S]
	job keyJob
	// guesses are the lengths of the order before each placement that had alternatives.
	guesses []int32
	noted   int
	// lastRepair is how long the order was then.
	lastRepair int
	// longest is the duration of the longest answered operation, once it has been needed.
	longest uint64
}

// The placements that the first level of repairs may try, and the guesses that
// it may take back. Each level has four times those of the last.
const (
	baseEffort = 2000
	baseReach  = 16
)

// When dead ends are forgotten: after that many placements with no trouble, or above that many of them.
const (
	forgetAfter = 256
	forgetAbove = 1 << 17
)

var errBrief = errors.New("no counterexample was found quickly")

func newSearch[S comparable](ctx context.Context, m *Model[S], w window[S], job keyJob) *search[S] {
	return &search[S]{job: job, backtracker: backtracker[S]{order: newOrder(m, w), ctx: ctx, memory: job.memory}}
}

func (m *Model[S]) guided(ctx context.Context, job keyJob) Result {
	s := newSearch(ctx, m, window[S]{start: m.Init, ops: job.ops}, job)
	for s.advance(); !s.complete(); s.advance() {
		if result, repaired := s.repair(); !repaired {
			return result
		}
	}
	if err := m.certify(ctx, job.ops, s.placed); err != nil {
		return undecided(err)
	}
	return Result{Verdict: Pass}
}

// repair gets the order past the operation that it is stuck on, or else says why it cannot.
func (s *search[S]) repair() (why Result, repaired bool) {
	// Dead ends far behind will not be met again.
	if len(s.placed)-s.lastRepair > forgetAfter || len(s.deadEnds) > forgetAbove {
		s.deadEnds = nil
	}
	s.lastRepair = len(s.placed)
	goal := s.deadline()
	if s.repack(goal) {
		return why, true
	}
	for level := 0; s.err == nil; level++ {
		effort, reach := baseEffort<<(2*level), baseReach<<(2*level)
		for _, within := range s.portfolio(level) {
			for back, fromStart := 0, false; back <= reach && !fromStart && s.affords(back, effort); back = max(4, 4*back) {
				repaired, fromStart = s.redo(back, goal, within, effort)
				if repaired {
					return why, true
				}
				if fromStart && !s.curtailed && s.err == nil {
					return s.accuse(s.tail()), false
				}
			}
		}
		if level == 0 {
			if first, second := s.clash(); first != nil {
				return s.accusePair(first, second), false
			}
		}
		if why, refuted := s.refute(reach, 4*effort); refuted {
			return why, false
		}
		if s.job.brief {
			s.err = errBrief
		}
	}
	return undecided(s.err), false
}

// portfolio lists the limits to try at a level, the most frugal with unknowns
// first: one spent where it was not needed may be missed much later.
func (s *search[S]) portfolio(level int) (all []limits) {
	for _, unknowns := range []int{0, 1, 2, unlimited} {
		if unknowns == unlimited && s.model.Interchangeable != nil {
			all = append(all, limits{unknowns, unlimited, noLimits.quarters, bySize})
		}
		all = append(all, limits{unknowns, unlimited, noLimits.quarters, byReturn})
		if level > 0 && s.model.Choices > 1 {
			// A wrong choice can lie far back, where a wide attempt drowns in reorderings.
			all = append(all, limits{unknowns, 1, noLimits.quarters, byReturn})
		}
		if s.pool.classes == 0 {
			break
		}
	}
	return all
}

// before is the length of the order without that many guesses, and how many it then keeps.
func (s *search[S]) before(back int) (length, kept int) {
	for ; s.noted < len(s.placed); s.noted++ {
		if s.placed[s.noted].guessed {
			s.guesses = append(s.guesses, int32(s.noted))
		}
	}
	kept = max(len(s.guesses)-back, 0)
	if kept < len(s.guesses) {
		return int(s.guesses[kept]), kept
	}
	return len(s.placed), kept
}

// affords reports whether merely retracing that many guesses leaves most of the effort for searching.
func (s *search[S]) affords(back, effort int) bool {
	length, _ := s.before(back)
	return s.err == nil && len(s.placed)-length <= effort/4
}

// redo takes back that many guesses and searches from there. On failure the order is as it was.
func (s *search[S]) redo(back int, goal int64, within limits, effort int) (found, fromStart bool) {
	length, kept := s.before(back)
	undone := slices.Clone(s.placed[length:])
	s.cutTo(length, s.stateAt(length))
	if s.attempt(goal, within, effort) {
		s.guesses, s.noted = s.guesses[:kept], length
		return true, kept == 0
	}
	s.extend(undone)
	return false, kept == 0
}

// culprit is the operation that the order is stuck on. If the one that is due
// is legal but would doom another, that other is the culprit, and clash places the first.
func (s *search[S]) culprit() (culprit *Op, clash []placement) {
	if op, doomed := s.victim(s.state, -1); doomed {
		return &s.ops[op], nil
	}
	due := s.due()
	if next, choice, legal := s.model.firstStep(s.state, &s.ops[due]); legal {
		if op, doomed := s.victim(next, due); doomed {
			return &s.ops[op], []placement{{op: due, choice: uint8(choice)}}
		}
	}
	return &s.ops[due], nil
}
