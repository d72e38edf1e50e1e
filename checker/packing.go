package checker

import (
	"cmp"
	"iter"
	"slices"
)

// Where replies carry no value, writes of mixed sizes must be packed exactly
// into the gaps between reads. That is bin packing: a search in one fixed order
// drowns in it, while a few short tries in different orders nearly always succeed.

// ranking is an order in which to try the writes in flight.
type ranking uint8

const (
	byReturn ranking = iota
	// byCall is close to the order in which a real server gets commands.
	byCall
	// bySize keeps small writes, which fit anywhere, for later.
	bySize
)

// ranked lists the writes that the limits allow, in the order to try them.
func (b *backtracker[S]) ranked() flight {
	writes := slices.Clone(b.writes[:min(len(b.writes)*b.quarters/4+1, len(b.writes))])
	switch b.ranking {
	case byCall:
		slices.SortFunc(writes, func(x, y flying) int { return cmp.Compare(x.op, y.op) })
	case bySize:
		slices.SortStableFunc(writes, func(x, y flying) int { return b.largerFirst(x.op, y.op) })
	case byReturn:
	}
	return writes
}

func (b *backtracker[S]) largerFirst(x, y int32) int {
	size := func(op int32) int64 { return max(b.ops[op].Arg, -b.ops[op].Arg) }
	return cmp.Compare(size(y), size(x))
}

// rankedUnknowns yields the unknowns on offer, in the order to try them after a run of that many.
func (b *backtracker[S]) rankedUnknowns(run int) iter.Seq[int32] {
	if b.ranking != bySize || run == b.unknowns {
		return b.pool.offers()
	}
	return slices.Values(slices.SortedStableFunc(b.pool.offers(), b.largerFirst))
}

// repack tries short repairs. Those with only the writes that return soonest
// come first: one that returns late is probably not yet applied, and would be
// missed when its turn comes.
func (s *search[S]) repack(goal int64) bool {
	if !s.packing() {
		return false
	}
	for _, back := range []int{0, 4, 16, 32, 64, 128, 256} {
		effort := 100 + 20*back
		tries := []limits{{0, unlimited, 1, bySize}, {0, unlimited, 2, bySize}}
		if back >= 16 {
			tries = []limits{{0, unlimited, 2, bySize}, {0, unlimited, 4, bySize}, {0, unlimited, 4, byCall}}
		}
		if s.pool.classes > 0 && back >= 4 {
			tries = append(tries, limits{2, unlimited, 2, bySize})
		}
		if !s.affords(back, effort) {
			break
		}
		for _, within := range tries {
			if found, _ := s.redo(back, goal, within, effort); found {
				return true
			}
		}
	}
	return false
}

// packing reports whether a write in flight, or the last one guessed, could go in many places.
func (s *search[S]) packing() bool {
	loose := func(f flying) bool {
		op, interchangeable := s.model.likeness(&s.ops[f.op])
		return interchangeable && op.Outcome.Answered() && !op.HasValue && op.Arg != 0
	}
	last, _ := s.before(1)
	return slices.ContainsFunc(s.writes, loose) || last < len(s.placed) && loose(flying{op: s.placed[last].op})
}
