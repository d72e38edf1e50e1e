package load

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// drainWaits is how many times a round waits for a lease to end, and drains again. Only a hazard leaves anything held.
// A crashed operation excuses one wait, and a strategy may count the lease from when it first finds what was left behind.
func (r *round) drainWaits() int {
	const longestWait = time.Second
	switch {
	case r.hazard == history.Contention || r.terms.Lease > longestWait:
		return 0
	case r.hazard == history.Crash:
		return 2
	}
	return 1
}

// drain empties every key, untimed and with no hazard, and returns the operations that this took.
func (r *round) drain(ids []int32) ([]history.Op, error) {
	const slack = 20 * time.Millisecond
	w, waits := r.candidate.Workload, r.drainWaits()
	r.hazard = history.Contention
	// No key has more to give than was put in, so a strategy that never runs dry is cut off.
	most := int64(len(w.Ops) * (len(r.timed) + (waits+1)*len(ids)))
	var count atomic.Int64
	recorded := make([][]history.Op, len(r.workers))
	do := func(d *worker, key int, kind history.Kind, arg int64) history.Outcome {
		op, serial := history.Op{Kind: kind, Arg: arg, Key: int32(key)}, count.Add(1)
		if serial > most || r.halted.Load() {
			return history.Failed
		}
		d.perform(&op, ids[key], len(r.timed)+int(serial))
		recorded[d.index] = append(recorded[d.index], op)
		return op.Outcome
	}
	// A hold that the end of the round cut short is not the strategy's fault.
	ender := slices.IndexFunc(w.Ops, func(op workloads.OpSpec) bool { return op.Hold == workloads.EndsHold })
	err := r.together(func(d *worker) {
		if ender >= 0 && d.client.Can(history.Kind(ender)) {
			do(d, slices.Index(ids, d.keyID), history.Kind(ender), 0)
		}
	})
	for pass := 0; err == nil && pass <= waits && !r.draining.Load(); pass++ {
		if pass > 0 {
			time.Sleep(r.terms.Lease + slack)
		}
		err = r.together(func(d *worker) {
			for key := d.index; key < len(ids); key += len(r.workers) {
				w.Drain(r.params, func(kind history.Kind, arg int64) history.Outcome {
					if !d.client.Can(kind) {
						return history.Failed
					}
					return do(d, key, kind, arg)
				})
			}
		})
	}
	return slices.Concat(recorded...), err
}
