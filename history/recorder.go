package history

import (
	"slices"
	"sync/atomic"
)

// Recorder collects the operations of many clients in one array. A client
// takes a numbered slot and then fills it, so recording needs no lock, no
// allocation and no merge afterwards.
type Recorder struct {
	slots []Op
	taken atomic.Int64
}

// Reset empties the recorder and makes room for capacity operations. It reuses
// the array, so earlier results of Ops are overwritten.
func (r *Recorder) Reset(capacity int) {
	r.slots = slices.Grow(r.slots[:0], capacity)[:capacity]
	r.taken.Store(0)
}

// Take returns the next slot and its number, or nil when the recorder is full.
// The caller must overwrite the slot.
func (r *Recorder) Take() (*Op, int) {
	n := int(r.taken.Add(1) - 1)
	if n >= len(r.slots) {
		return nil, n
	}
	return &r.slots[n], n
}

// Ops returns the slots that were taken, by number. No client may be at work.
func (r *Recorder) Ops() []Op {
	return r.slots[:min(int(r.taken.Load()), len(r.slots))]
}

// Full reports whether every slot has been taken.
func (r *Recorder) Full() bool { return int(r.taken.Load()) >= len(r.slots) }
