package checker

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// clashSpan is how many operations either side of those in flight are compared in pairs.
const clashSpan = 256

// clash looks near the trouble for two operations that fit in neither order, whatever else happened.
func (s *search[S]) clash() (first, second *Op) {
	if s.model.Anchor == nil || s.model.Outlook == nil {
		return nil, nil
	}
	var near []*Op
	for _, p := range slices.Backward(s.placed[max(len(s.placed)-clashSpan, 0):]) {
		near = append(near, &s.ops[p.op])
	}
	for _, ops := range []flight{s.writes, s.reads} {
		for _, f := range ops[:min(len(ops), clashSpan)] {
			near = append(near, &s.ops[f.op])
		}
	}
	for i := int(s.called); i < min(int(s.called)+clashSpan, len(s.ops)); i++ {
		near = append(near, &s.ops[i])
	}
	near = slices.DeleteFunc(near, func(op *Op) bool { return !op.Outcome.Answered() })
	cannotFollow := func(earlier, later *Op) bool {
		state, known := s.model.Anchor(earlier)
		return known && s.model.Outlook(state, later) == Doomed
	}
	for _, a := range near {
		for _, b := range near {
			if a != b && a.Return <= b.Return && cannotFollow(a, b) && (a.Return < b.Call || cannotFollow(b, a)) {
				return a, b
			}
		}
	}
	return nil, nil
}

// refute looks for a short stretch around the culprit that has no legal order
// whatever came before it. It forgets which unknowns were spent, and so may
// miss a violation, but never invents one.
func (s *search[S]) refute(reach, effort int) (why Result, refuted bool) {
	if s.model.Anchor == nil {
		return why, false
	}
	culprit, _ := s.culprit()
	for i, anchors, next := len(s.placed)-1, 0, 1; i >= 0 && next <= reach && s.err == nil; i-- {
		anchor := &s.ops[s.placed[i].op]
		if !anchor.Outcome.Answered() || anchor.Return >= culprit.Call {
			continue
		}
		start, known := s.model.Anchor(anchor)
		if !known {
			continue
		}
		anchors++
		if anchors < next {
			continue
		}
		next *= 4
		if w := s.following(anchor, start, culprit.Return); s.relaxed(w).impossible(effort) {
			return s.accuse(w), true
		}
		// The culprit may only be hard to explain, with something plainly wrong just after it.
		if w := s.following(anchor, start, s.horizon(culprit.Return, 8*reach)); s.relaxed(w).impossible(effort) {
			return s.relaxed(w).deepest(effort).accuse(w), true
		}
		s.err = s.ctx.Err()
	}
	return why, false
}

// relaxed starts a search of a window in which unknowns are never used up.
func (s *search[S]) relaxed(w *window[S]) *search[S] {
	local := newSearch(s.ctx, s.model, *w, s.job)
	local.pool.reusable = true
	return local
}

func (s *search[S]) impossible(effort int) bool {
	return !s.attempt(history.Never, noLimits, effort) && !s.curtailed && s.err == nil
}

// deepest takes the order of an impossible window as far as it goes, which is where to point the reader.
func (s *search[S]) deepest(effort int) *search[S] {
	further := func(back int) bool {
		s.deadEnds = nil // with circles among positions, they only hold for one goal
		found, _ := s.redo(back, s.deadline(), noLimits, effort)
		return found
	}
	for further(0) || further(unlimited) {
		s.placeCertain(history.Never)
	}
	return s
}
