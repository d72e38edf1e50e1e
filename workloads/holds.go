package workloads

import (
	"time"

	"github.com/atombench/atombench/history"
)

// Overrun counts the holds that went on past their lease, and those of them during which another client began one.
type Overrun struct{ Outlived, Overlapped int64 }

// Overruns counts them in a history whose operations are in order of call within each key.
// That is no violation, since no lock can prevent it. It is what fencing tokens are for.
func (w *Workload) Overruns(h *history.History) (count Overrun) {
	type holder struct{ key, client int32 }
	type hold struct {
		Holding
		ending
	}
	holds := map[holder]hold{}
	// taken is the latest grant on each key, by the time that it returned.
	taken := map[int32]*history.Op{}
	for i := range h.Ops {
		op := &h.Ops[i]
		spec, who := &w.Ops[op.Kind], holder{key: op.Key, client: op.Client}
		if spec.Hold == NoHold || spec.Hold == BeginsHold && op.Outcome == history.Refused {
			continue
		}
		held := holds[who]
		if held.Any() && !held.mayBeLive(op) {
			count.Outlived++
			if other := taken[op.Key]; other.Client != op.Client && other.Return < op.Call {
				count.Overlapped++
			}
			held = hold{}
		}
		if op.Outcome == history.OK && spec.Arg == Lease {
			granted := endOf(op, leaseOf(op), h.Rules)
			if spec.Hold == KeepsHold && h.Variants.Has(RenewAdds) {
				granted = held.extendedBy(op, h.Rules)
			}
			held.ending, taken[op.Key] = granted, op
		}
		held.Holding = held.After(spec, op.Outcome)
		if held.Any() {
			holds[who] = held
		} else {
			delete(holds, who)
		}
	}
	return count
}

// MayOutlive reports whether a client may have gone on past the end of a lease:
// during a hold, or within one operation of a strategy that locks internally.
// The operations of each key must be in order of call.
func (w *Workload) MayOutlive(h *history.History, lease time.Duration) bool {
	if w.Period() != history.Lease {
		return false
	}
	granted := map[int32]ending{}
	for i := range h.Ops {
		op := &h.Ops[i]
		own, role := endOf(op, lease, h.Rules), w.Ops[op.Kind].Hold
		held, holding := granted[op.Client]
		if op.Outcome.Answered() && (own.mayBeOver(op) || holding && role > BeginsHold && held.mayBeOver(op)) {
			return true
		}
		if op.Outcome == history.OK && (role == BeginsHold || role == KeepsHold) {
			granted[op.Client] = own
		}
	}
	return false
}
