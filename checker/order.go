package checker

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// window is a stretch of one key's history, with the state that it starts from.
type window[S comparable] struct {
	start S
	// ops are in order of call.
	ops []Op
	// optional marks answered operations that may have taken effect outside the window. It is nil for a whole history.
	optional []bool
}

func (w *window[S]) isOptional(op int32) bool { return w.optional != nil && w.optional[op] }

// placement is one operation's place in an order.
type placement struct {
	op     int32
	choice uint8
	// guessed marks a placement that had alternatives.
	guessed bool
	// skipped leaves an optional operation out.
	skipped bool
}

// checkpointEvery trades the memory of stored states against the time to replay from one.
const checkpointEvery = 32

// order is a linearization under construction. It grows and shrinks at its
// end, and keeps track of which operations may come next.
type order[S comparable] struct {
	window[S]
	model *Model[S]

	placed      []placement
	state       S
	checkpoints []S
	// fingerprint identifies the set of placed operations.
	fingerprint [2]uint64

	// ops[:called] are those called no later than the deadline, which may therefore come next.
	called int32
	// reads and writes are the answered ones among them that are not yet placed.
	reads, writes flight
	pool          pool
}

func newOrder[S comparable](model *Model[S], w window[S]) *order[S] {
	o := &order[S]{window: w, model: model, state: w.start, placed: make([]placement, 0, len(w.ops))}
	o.admit()
	return o
}

func (o *order[S]) complete() bool { return len(o.reads) == 0 && len(o.writes) == 0 }

// deadline is the earliest return of any unplaced operation.
func (o *order[S]) deadline() int64 { return min(o.reads.deadline(), o.writes.deadline()) }

// due is the unplaced operation that returned first.
func (o *order[S]) due() int32 {
	if len(o.writes) > 0 && o.writes.deadline() <= o.reads.deadline() {
		return o.writes[0].op
	}
	return o.reads[0].op
}

// place appends an operation, which leads to the state next.
func (o *order[S]) place(p placement, next S) {
	if len(o.placed)%checkpointEvery == 0 {
		o.checkpoints = append(o.checkpoints[:len(o.placed)/checkpointEvery], o.state)
	}
	o.placed = append(o.placed, p)
	o.state = next
	if op := &o.ops[p.op]; op.Outcome == history.Unknown {
		if !o.pool.use(p.op, +1) {
			return
		}
	} else {
		o.flightOf(op).remove(p.op)
		o.admit()
	}
	o.toggle(p.op)
}

// cutTo undoes all but the first n placements, which led to the given state.
func (o *order[S]) cutTo(n int, state S) {
	for _, p := range slices.Backward(o.placed[n:]) {
		if op := &o.ops[p.op]; op.Outcome == history.Unknown {
			if !o.pool.use(p.op, -1) {
				continue
			}
		} else {
			o.flightOf(op).insert(p.op, op.Return)
			o.retract()
		}
		o.toggle(p.op)
	}
	o.placed, o.state = o.placed[:n], state
}

// extend repeats placements that were cut off.
func (o *order[S]) extend(placements []placement) {
	for _, p := range placements {
		o.place(p, o.after(o.state, p))
	}
}

// stateAt is the state after the first n placements.
func (o *order[S]) stateAt(n int) S {
	if n == len(o.placed) {
		return o.state
	}
	state := o.checkpoints[n/checkpointEvery]
	for _, p := range o.placed[n-n%checkpointEvery : n] {
		state = o.after(state, p)
	}
	return state
}

func (o *order[S]) after(state S, p placement) S {
	if !p.skipped {
		state, _ = o.model.step(state, &o.ops[p.op], int(p.choice))
	}
	return state
}

func (o *order[S]) flightOf(op *Op) *flight {
	if o.model.observes(op) {
		return &o.reads
	}
	return &o.writes
}

func (o *order[S]) admit() {
	for ; int(o.called) < len(o.ops) && o.ops[o.called].Call <= o.deadline(); o.called++ {
		switch op := &o.ops[o.called]; {
		case op.Outcome.Answered():
			o.flightOf(op).insert(o.called, op.Return)
		case o.model.matters(op):
			like, interchangeable := o.model.likeness(op)
			o.pool.admit(o.called, like, interchangeable)
		}
	}
}

// retract is the reverse of admit, for when the deadline has moved back.
func (o *order[S]) retract() {
	for o.ops[o.called-1].Call > o.deadline() {
		o.called--
		switch op := &o.ops[o.called]; {
		case op.Outcome.Answered():
			o.flightOf(op).remove(o.called)
		case o.model.matters(op):
			o.pool.retract()
		}
	}
}

// toggle adds an operation to the fingerprint, or takes it out again.
func (o *order[S]) toggle(op int32) {
	o.fingerprint[0] ^= scramble(2*uint64(op) + 1)
	o.fingerprint[1] ^= scramble(2*uint64(op) + 2)
}

// scramble is the SplitMix64 generator's nth output.
func scramble(n uint64) uint64 {
	n *= 0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}
