package checker

import (
	"context"
	"math"
	"unsafe"

	"github.com/atombench/atombench/history"
)

const unlimited = math.MaxInt

// limits cut a backtracking attempt short. One that meets none of them is exhaustive.
type limits struct {
	// unknowns is how many unknown operations it may place in a row.
	unknowns int
	// width is how many different answered operations it may try in one place.
	width int
	// quarters is how far down the writes in flight it may look.
	quarters int
	// ranking is the order in which it tries them. Only byReturn can be exhaustive.
	ranking ranking
}

var noLimits = limits{unlimited, unlimited, 4, byReturn}

// position is all that an order's future depends on.
type position[S comparable] struct {
	fingerprint [2]uint64
	state       S
	// run is how many unknowns the order ends in.
	run int
	limits
}

// backtracker extends an order past a deadline by depth-first search.
type backtracker[S comparable] struct {
	*order[S]
	ctx    context.Context
	memory int64

	limits
	// effort is how many more placements it may try.
	effort int
	goal   int64
	// deadEnds are the positions from which a goal could not be reached, and so
	// neither can a later one. The value says whether a limit hid anything there.
	deadEnds map[position[S]]bool
	depth    int
	// curtailed is set when a limit hid some orders, and err when a budget ran out.
	curtailed  bool
	err        error
	ticks      int
	legal      []int32
	lastForced int
}

// What a remembered position and a level of recursion cost, with the slack of maps and stacks that double.
const (
	positionOverhead = 3
	frameBytes       = 2048
	// maxDepth keeps the recursion within the runtime's largest stack.
	maxDepth = 400_000
)

// attempt looks for a way to place everything that returned by goal. On failure the order is as it was.
func (b *backtracker[S]) attempt(goal int64, within limits, effort int) bool {
	b.limits, b.effort, b.goal, b.curtailed = within, effort, goal, false
	if b.deadEnds == nil {
		b.deadEnds = map[position[S]]bool{}
	}
	length, state := len(b.placed), b.state
	if b.descend(0) {
		return true
	}
	b.cutTo(length, state)
	return false
}

func (b *backtracker[S]) passed(goal int64) bool { return b.complete() || b.deadline() > goal }

// inTime polls the context now and then.
func (b *backtracker[S]) inTime() bool {
	b.ticks++
	if b.ticks%256 == 0 && b.err == nil {
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

// placeCertain places what cannot be wrong, until the goal is passed: reads that
// are legal, and writes that the model calls forced. Never branching on these
// is what removes porcupine's blow-up with the number of clients.
func (b *backtracker[S]) placeCertain(goal int64) {
	b.placeReads(goal)
	for !b.passed(goal) && b.inTime() && b.placeForced() {
		b.placeReads(goal)
	}
}

func (b *backtracker[S]) placeReads(goal int64) {
	for tried := int32(0); tried < b.called && len(b.reads) > 0 && !b.passed(goal) && b.inTime(); {
		b.legal = b.legal[:0]
		for _, read := range b.reads {
			if read.op >= tried {
				if _, legal := b.model.step(b.state, &b.ops[read.op], 0); legal {
					b.legal = append(b.legal, read.op)
				}
			}
		}
		tried = b.called
		for _, op := range b.legal {
			b.place(placement{op: op}, b.state)
		}
	}
}

func (b *backtracker[S]) placeForced() bool {
	if b.model.Outlook == nil {
		return false
	}
	// Replies come in runs, forwards or backwards, so the next one is usually beside the last.
	i := max(b.lastForced-1, 0)
	for range b.writes {
		if i >= len(b.writes) {
			i = 0
		}
		write := b.writes[i]
		op := &b.ops[write.op]
		b.lastForced, i = i, i+1
		switch outlook := b.model.Outlook(b.state, op); {
		// Leaving out an optional operation that is due may bring in reads that must come first.
		case outlook == Forced && !b.isOptional(b.due()):
			if next, choice, legal := b.model.firstStep(b.state, op); legal {
				b.place(placement{op: write.op, choice: uint8(choice)}, next)
				return true
			}
		case outlook == Doomed && b.isOptional(write.op):
			b.place(placement{op: write.op, skipped: true}, b.state)
			return true
		}
	}
	return false
}

// victim finds an operation in flight, other than except, that could never follow the state.
func (b *backtracker[S]) victim(state S, except int32) (int32, bool) {
	if b.model.Outlook == nil && b.model.NotBefore == nil {
		return 0, false
	}
	notBefore := int64(math.MinInt64)
	if b.model.NotBefore != nil {
		notBefore = b.model.NotBefore(state)
	}
	for _, ops := range [...]flight{b.writes, b.reads} {
		for _, other := range ops {
			if b.model.Outlook == nil && other.returned >= notBefore {
				break
			}
			if other.op != except && !b.isOptional(other.op) &&
				(other.returned < notBefore || b.model.Outlook(state, &b.ops[other.op]) == Doomed) {
				return other.op, true
			}
		}
	}
	return 0, false
}

// descend searches on from the current order, which ends in a run of that many unknowns.
func (b *backtracker[S]) descend(run int) bool {
	length := len(b.placed)
	b.placeCertain(b.goal)
	if b.passed(b.goal) {
		return true
	}
	if len(b.placed) > length || b.unknowns == unlimited {
		run = 0
	}
	b.effort -= len(b.placed) - length
	if _, doomed := b.victim(b.state, -1); doomed {
		return false
	}
	here := position[S]{b.fingerprint, b.model.canonical(b.state), run, b.limits}
	if curtailed, dead := b.deadEnds[here]; dead {
		b.curtailed = b.curtailed || curtailed
		return false
	}
	// Entered at once, since reusable unknowns can lead in a circle.
	b.deadEnds[here] = false
	frame := frameBytes + 16*len(b.writes) + 4*b.pool.classes // each keeps its candidates
	used := int64(len(b.deadEnds))*int64(unsafe.Sizeof(here))*positionOverhead + int64(b.depth)*int64(frame)
	if b.err == nil && (used > b.memory || b.depth > maxDepth) {
		b.err = errMemory
	}
	before := b.curtailed
	b.curtailed = false
	found := b.tryWrites() || b.trySkipping() || b.tryUnknowns(run)
	if found || b.curtailed && b.exhausted() {
		delete(b.deadEnds, here)
	} else if b.curtailed {
		b.deadEnds[here] = true
	}
	b.curtailed = b.curtailed || before
	return found
}

func (b *backtracker[S]) exhausted() bool {
	if b.effort <= 0 || !b.inTime() {
		b.curtailed = true
		return true
	}
	return false
}

func (b *backtracker[S]) tryWrites() bool {
	writes, tried := b.ranked(), 0
	b.curtailed = b.curtailed || b.ranking != byReturn || len(writes) < len(b.writes)
	for i := 0; i < len(writes) && !b.exhausted(); i++ {
		if tried == b.width {
			b.curtailed = true
			break
		}
		found, viable := b.try(writes[i].op, 0, writes[:i])
		if found {
			return true
		}
		if viable {
			tried++
		}
	}
	return false
}

// trySkipping leaves out an optional operation once it is due.
func (b *backtracker[S]) trySkipping() bool {
	due := b.due()
	return b.isOptional(due) && !b.exhausted() && b.follow(placement{op: due, skipped: true}, b.state, 0)
}

func (b *backtracker[S]) tryUnknowns(run int) bool {
	for op := range b.rankedUnknowns(run) {
		if run == b.unknowns {
			b.curtailed = true
			break
		}
		if b.exhausted() {
			break
		}
		if found, _ := b.try(op, run+1, nil); found {
			return true
		}
	}
	return false
}

// try places op next in each legal way, unless one of the earlier operations stands for it.
func (b *backtracker[S]) try(op int32, run int, earlier flight) (found, viable bool) {
	b.effort--
	for choice := range b.model.choices() {
		next, legal := b.model.step(b.state, &b.ops[op], choice)
		if !legal || b.hasTwin(op, earlier) {
			continue
		}
		if _, doomed := b.victim(next, op); doomed {
			continue
		}
		viable = true
		if b.follow(placement{op: op, choice: uint8(choice), guessed: true}, next, run) {
			return true, true
		}
	}
	return false, viable
}

func (b *backtracker[S]) hasTwin(op int32, earlier flight) bool {
	like, interchangeable := b.model.likeness(&b.ops[op])
	if !interchangeable {
		return false
	}
	for _, other := range earlier {
		if b.ops[other.op].Arg != like.Arg || b.isOptional(other.op) != b.isOptional(op) {
			continue
		}
		if otherLike, swaps := b.model.likeness(&b.ops[other.op]); swaps && otherLike == like {
			return true
		}
	}
	return false
}

func (b *backtracker[S]) follow(p placement, next S, run int) bool {
	length, state := len(b.placed), b.state
	b.place(p, next)
	b.depth++
	found := b.descend(run)
	b.depth--
	if !found {
		b.cutTo(length, state)
	}
	return found
}

// advance extends the order without backtracking, for as long as the operation that is due fits.
func (b *backtracker[S]) advance() {
	for b.placeCertain(history.Never); !b.complete() && b.inTime(); b.placeCertain(history.Never) {
		due := b.due()
		next, choice, legal := b.model.firstStep(b.state, &b.ops[due])
		if !legal && b.placeEnabler(&b.ops[due]) {
			continue
		}
		if !legal {
			return
		}
		if _, doomed := b.victim(next, due); doomed {
			return
		}
		b.place(placement{op: due, choice: uint8(choice), guessed: true}, next)
	}
}

// placeEnabler places the write in flight that returns first, of those that are legal and help an operation that is not.
func (b *backtracker[S]) placeEnabler(stuck *Op) bool {
	if b.model.Enables == nil {
		return false
	}
	for _, write := range b.writes {
		op := &b.ops[write.op]
		if op == stuck || !b.model.Enables(op, stuck) {
			continue
		}
		if next, choice, legal := b.model.firstStep(b.state, op); legal {
			b.place(placement{op: write.op, choice: uint8(choice), guessed: true}, next)
			return true
		}
	}
	return false
}
