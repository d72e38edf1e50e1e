package checker

import (
	"slices"
	"sort"

	"github.com/atombench/atombench/history"
)

// tailLength is how much of the order porcupine gets to reconsider when the search has tried everything.
const tailLength = 64

// horizon is the latest return among until and the first few operations not yet called.
func (s *search[S]) horizon(until int64, ahead int) int64 {
	for _, op := range s.ops[s.called:min(int(s.called)+ahead, len(s.ops))] {
		if op.Outcome.Answered() {
			until = max(until, op.Return)
		}
	}
	return until
}

// add puts an operation into a window that ends at until. What is in flight
// then is optional, and an optional read says nothing.
func (w *window[S]) add(m *Model[S], op *Op, until int64, optional bool) {
	optional = op.Outcome.Answered() && (optional || op.Return > until)
	if op.Call <= until && m.matters(op) && (!optional || !m.observes(op)) {
		w.ops = append(w.ops, *op)
		w.optional = append(w.optional, optional)
	}
}

// following cuts out all that can come after anchor, up to the time until.
// What overlaps the anchor may have come before it, and is optional.
func (s *search[S]) following(anchor *Op, start S, until int64) *window[S] {
	if s.longest == 0 {
		for i := range s.ops {
			if op := &s.ops[i]; op.Outcome.Answered() {
				s.longest = max(s.longest, uint64(op.Return-op.Call), 1)
			}
		}
	}
	first := sort.Search(len(s.ops), func(i int) bool {
		return s.ops[i].Call >= anchor.Call || uint64(anchor.Call-s.ops[i].Call) <= s.longest
	})
	w := &window[S]{start: start}
	for _, arrival := range s.pool.arrivals {
		if op := arrival.class.members[arrival.rank-1]; int(op) < first {
			w.add(s.model, &s.ops[op], until, false)
		}
	}
	for i := first; i < len(s.ops) && s.ops[i].Call <= until; i++ {
		if op := &s.ops[i]; op != anchor && op.Return >= anchor.Call {
			w.add(s.model, op, until, op.Call <= anchor.Return)
		}
	}
	return w.withFewUnknowns(anchor)
}

// withFewUnknowns keeps the oldest of each kind of unknown, which can stand for
// the others once it is reusable. Those called before the anchor all become as
// old as the first, and clients that achieve nothing in the window count as one.
func (w *window[S]) withFewUnknowns(anchor *Op) *window[S] {
	active := map[int32]bool{anchor.Client: true}
	for i := range w.ops {
		if w.ops[i].Outcome == history.OK {
			active[w.ops[i].Client] = true
		}
	}
	few, kept := &window[S]{start: w.start}, map[Op]bool{}
	for i, op := range w.ops {
		if op.Outcome == history.Unknown {
			if !active[op.Client] {
				op.Client = bystander
			}
			like := Op{Kind: op.Kind, Arg: op.Arg, Client: op.Client}
			if kept[like] {
				continue
			}
			// Only while that keeps the window in order of call.
			kept[like] = true
			if len(few.ops) == len(kept)-1 && op.Call < anchor.Call {
				op.Call = w.ops[0].Call
			}
		}
		few.ops = append(few.ops, op)
		few.optional = append(few.optional, w.optional[i])
	}
	return few
}

// bystander is a client number that no history uses.
const bystander = -1

// tail cuts out the end of the order with all that could follow it, until everything now in flight has returned.
func (s *search[S]) tail() *window[S] {
	length := max(len(s.placed)-tailLength, 0)
	before := make([]bool, s.called)
	for _, p := range s.placed[:length] {
		before[p.op] = true
	}
	until := s.deadline()
	for _, op := range slices.Concat(s.reads, s.writes) {
		until = max(until, op.returned)
	}
	for _, p := range s.placed[length:] {
		if op := &s.ops[p.op]; op.Outcome != history.Unknown {
			until = max(until, op.Return)
		}
	}
	w := &window[S]{start: s.stateAt(length)}
	for i := 0; i < len(s.ops) && s.ops[i].Call <= until; i++ {
		if i >= len(before) || !before[i] {
			w.add(s.model, &s.ops[i], until, false)
		}
	}
	return w
}
