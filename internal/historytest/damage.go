package historytest

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Damage changes one operation of a history, which usually makes it illegal.
func Damage(r *rand.Rand, h *history.History) {
	i := r.IntN(len(h.Ops))
	switch op := &h.Ops[i]; {
	case r.IntN(4) == 0 && len(h.Ops) > 1:
		h.Ops = slices.Delete(h.Ops, i, i+1)
	case r.IntN(4) == 0 && op.Outcome.Answered():
		other := h.Ops[r.IntN(len(h.Ops))].Call
		op.Call, op.Return = other, other+(op.Return-op.Call)/2
	case op.HasValue:
		op.Value += []int64{-2, -1, 1, 2}[r.IntN(4)]
	case op.Outcome == history.OK:
		op.Outcome = history.Refused
	case op.Outcome == history.Refused:
		op.Outcome = history.OK
	default:
		op.Outcome, op.Return = history.Failed, op.Call
	}
}

// BreakNearEnd plants one sure violation in the last twentieth of a legal history on one key.
func BreakNearEnd(h *history.History) {
	slices.SortFunc(h.Ops, func(a, b history.Op) int { return cmp.Compare(a.Call, b.Call) })
	at := len(h.Ops) - len(h.Ops)/20
	now := h.Ops[at].Call
	intruder := history.Op{Client: 1 << 30, Call: now, Return: now + 1, Outcome: history.OK}
	copies := 1
	switch h.Workload {
	case "counter", "stock":
		// A read goes back to a value from before the latest that had been seen.
		var seen []history.Op
		for _, op := range slices.Backward(h.Ops[:at]) {
			if op.HasValue && op.Return < now && (len(seen) == 0 || op.Return < seen[0].Call && op.Value != seen[0].Value) {
				if seen = append(seen, op); len(seen) == 2 {
					break
				}
			}
		}
		stale := seen[1]
		intruder.Kind = history.Kind(slices.Index(h.Kinds, "read"))
		intruder.Value, intruder.HasValue, intruder.Reserved, intruder.HasReserved = stale.Value, true, stale.Reserved, stale.HasReserved
	case "lock", "reentrant-lock":
		intruder.Kind, intruder.Arg, intruder.HasArg, copies = workloads.LockAcquire, 5000, true, 2
	default:
		copies = 2*int(h.Limit) + 2
	}
	for range copies {
		h.Ops = append(h.Ops, intruder)
		intruder.Client++
	}
}

// Widen stretches some operations far to one side or the other, which keeps a legal history legal.
func Widen(r *rand.Rand, h *history.History) {
	for i := range h.Ops {
		if op := &h.Ops[i]; op.Outcome.Answered() {
			switch by := r.Int64N(6*(op.Return-op.Call) + 1); r.IntN(6) {
			case 0:
				op.Call -= by
			case 1:
				op.Return += by
			}
		}
	}
}
