package historytest

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/atombench/atombench/history"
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
	shape := Shape{Header: h.Header}
	for i, op := range simulators[h.Workload](shape, nil).intruders(h.Ops[:at], now) {
		op.Client, op.Call, op.Return, op.Outcome = 1<<30+int32(i), now, now+1, history.OK
		h.Ops = append(h.Ops, op)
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
