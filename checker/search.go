package checker

import (
	"context"
	"errors"
	"slices"

	"github.com/atombench/atombench/history"
)

// search looks for a legal order of one key's operations.
//
// It runs ahead greedily. Where it gets stuck it tries repairs of growing
// reach and effort, in turn with proofs that no repair exists. So the work
// stays near the trouble, and the cost of a history is linear in its length.
type search[S comparable] struct {
	backtracker[S]
	// guesses are the lengths of the order before each placement that had alternatives.
	guesses []int32
	noted   int
	// longest is the duration of the longest answered operation, once it has been needed.
	longest uint64
}

// baseEffort is the effort of the first level of repairs. Each level has four times that of the last.
const baseEffort = 2000

var errBrief = errors.New("no counterexample was found quickly")

func (m *Model[S]) guided(ctx context.Context, job keyJob) Result {
	s := &search[S]{backtracker: backtracker[S]{
		order: newOrder(m, window[S]{start: m.Init, ops: job.ops}), ctx: ctx, memory: job.memory,
	}}
	for s.advance(); !s.complete(); s.advance() {
		switch proof := s.repair(job.brief); {
		case proof != nil:
			return s.accuse(job, proof)
		case s.err != nil:
			return undecided(s.err)
		}
	}
	if err := m.certify(ctx, job.ops, s.placed); err != nil {
		return undecided(err)
	}
	return Result{Verdict: Pass}
}

// repair gets the order past the operation that it is stuck on, or returns a
// window that has no legal order, or runs out of budget.
func (s *search[S]) repair(brief bool) *window[S] {
	goal := s.deadline()
	for level := 0; s.err == nil; level++ {
		if brief && level > 1 {
			s.err = errBrief
			break
		}
		for _, within := range s.portfolio(level) {
			for back := 0; back <= 16<<(2*level) && s.err == nil; back = max(4, 4*back) {
				found, fromStart := s.redo(back, goal, within)
				if found {
					return nil
				}
				if fromStart && !s.curtailed && s.err == nil {
					return s.tail()
				}
				if fromStart {
					break
				}
			}
		}
		if proof := s.refute(level); proof != nil {
			return proof
		}
	}
	return nil
}

// portfolio lists the limits to try at a level, the most frugal with unknowns
// first: one spent where it was not needed may be missed much later.
func (s *search[S]) portfolio(level int) (all []limits) {
	effort := baseEffort << (2 * level)
	for _, unknowns := range []int{0, 1, 2, unlimited} {
		all = append(all, limits{effort, unknowns, unlimited})
		if level > 0 {
			// A narrow attempt reaches far back, where a wide one drowns in reorderings.
			all = append(all, limits{effort, unknowns, 1})
		}
		if s.pool.classes == 0 {
			break
		}
	}
	return all
}

// redo takes back that many guesses and searches from there. On failure the order is as it was.
func (s *search[S]) redo(back int, goal int64, within limits) (found, fromStart bool) {
	for ; s.noted < len(s.placed); s.noted++ {
		if s.placed[s.noted].guessed {
			s.guesses = append(s.guesses, int32(s.noted))
		}
	}
	kept := max(len(s.guesses)-back, 0)
	length := len(s.placed)
	if kept < len(s.guesses) {
		length = int(s.guesses[kept])
	}
	undone := slices.Clone(s.placed[length:])
	s.cutTo(length, s.stateAt(length))
	within.effort += 4 * len(undone)
	if s.attempt(goal, within) {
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

// refute looks for a short stretch before the culprit that has no legal order
// whatever came before it. It forgets which unknowns were spent, and so may
// miss a violation, but never invents one.
func (s *search[S]) refute(level int) *window[S] {
	if s.model.Anchor == nil {
		return nil
	}
	culprit, _ := s.culprit()
	limit := 16 << (2 * level)
	for i, anchors, next := len(s.placed)-1, 0, 1; i >= 0 && next <= limit && s.err == nil; i-- {
		anchor := &s.ops[s.placed[i].op]
		if !anchor.Outcome.Answered() || anchor.Return >= culprit.Call {
			continue
		}
		start, known := s.model.Anchor(anchor)
		if !known {
			continue
		}
		if anchors++; anchors < next {
			continue
		}
		next *= 4
		w := s.following(anchor, start, s.horizon(culprit.Return, anchors-1))
		local := backtracker[S]{order: newOrder(s.model, *w), ctx: s.ctx, memory: s.memory}
		local.pool.reusable = true
		found := local.attempt(history.Never, limits{16 * baseEffort << (2 * level), unlimited, unlimited})
		if !found && !local.curtailed && local.err == nil {
			return w
		}
		s.err = s.ctx.Err()
	}
	return nil
}
