package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

func mayHaveApplied(op *history.Op) bool {
	return op.Outcome == history.OK || op.Outcome == history.Unknown
}

// pick lists the operations that match, in their order.
func pick(ops []history.Op, matches func(op *history.Op) bool) (picked []*history.Op) {
	for i := range ops {
		if matches(&ops[i]) {
			picked = append(picked, &ops[i])
		}
	}
	return picked
}

// byReturn sorts operations by their return, in place.
func byReturn(ops []*history.Op) []*history.Op {
	slices.SortFunc(ops, func(a, b *history.Op) int { return cmp.Compare(a.Return, b.Return) })
	return ops
}

// lastFew is the end of a list of operations with a culprit after it, as evidence.
func lastFew(ops []*history.Op, culprit *history.Op) []*history.Op {
	const shown = 4
	return append(slices.Clone(ops[max(len(ops)-shown, 0):]), culprit)
}

// lastValued is the last operation called, of these kinds, whose reply has a value.
func lastValued(ops []history.Op, kinds ...history.Kind) *history.Op {
	for i := range slices.Backward(ops) {
		if ops[i].HasValue && slices.Contains(kinds, ops[i].Kind) {
			return &ops[i]
		}
	}
	return nil
}

// stuckAudit finds refusals that go on after everything granted must have ended.
//
// A model cannot: an unknown may take effect at any time, so it excuses any one
// refusal. But it takes effect once, and so cannot excuse two that are more than a period apart.
type stuckAudit struct {
	// asks is the operation that gets refused, and ttl the look at the key's expiry.
	asks, ttl history.Kind
	// period is the longest that one grant lasts, and what names it.
	period time.Duration
	what   string
	// excused, if set, picks out the refusals that no wait would end.
	excused func(refusal *history.Op) bool
}

func (a stuckAudit) find(rules history.Rules, ops []history.Op) *checker.Finding {
	// Only the end of a history can be stuck: what follows the last success.
	start := len(ops)
	for start > 0 && (ops[start-1].Outcome != history.OK || ops[start-1].Kind == a.ttl) {
		start--
	}
	var (
		unknowns []*history.Op
		// end is when every known grant is over, and then when each refusal's excuse is.
		end      = ending{until: longAgo}
		noExpiry bool
	)
	for i := range ops {
		switch op := &ops[i]; {
		case op.Kind == a.ttl:
			noExpiry = op.HasValue && op.Value == -1
		case op.Outcome == history.Unknown:
			unknowns = append(unknowns, op)
		case op.Outcome == history.OK:
			end.until = max(end.until, endOf(op, a.period, rules).until)
		}
	}
	if len(unknowns) == 0 {
		return nil // The model sees to it.
	}
	var refusals []*history.Op
	for i := start; i < len(ops); i++ {
		op := &ops[i]
		if op.Kind == a.asks && op.Outcome == history.Refused && !end.mayBeLive(op) && (a.excused == nil || !a.excused(op)) {
			refusals = append(refusals, op)
			end = endOf(op, a.period, rules)
		}
	}
	// A key that is seen to have no expiry needs no further excuse ruled out.
	if len(refusals) <= len(unknowns) && (!noExpiry || len(refusals) < 2) {
		return nil
	}
	first, last := refusals[0], refusals[len(refusals)-1]
	return &checker.Finding{
		Harm: stuck, Evidence: []*history.Op{unknowns[0], first, last}, Damage: []checker.Damage{{Count: 1, What: "keys stuck"}},
		Sentence: fmt.Sprintf("callers were refused for longer than a whole %s (%s), with nothing granted meanwhile: it is stuck", a.what, Brief(a.period)),
	}
}

// Leak says so if the history shows a key that will never go away, and is otherwise empty.
func (w *Workload) Leak(h *history.History) string {
	// An expiry this far beyond the window is as good as none.
	const windows, month = 500, 30 * 24 * time.Hour
	ttl, err := w.Kind(TTL)
	for i := 0; i < len(h.Ops) && err == nil; i++ {
		switch op := &h.Ops[i]; {
		case op.Kind != ttl || !op.HasValue:
		case op.Value == -1:
			return fmt.Sprintf("The key %q was left with no expiry.", h.Keys[op.Key])
		case h.Window > 0 && op.Value/windows > h.Window.Milliseconds() && op.Value > month.Milliseconds():
			return fmt.Sprintf("The key %q is kept for %d windows: is its expiry in the wrong unit?", h.Keys[op.Key], op.Value/h.Window.Milliseconds())
		}
	}
	return ""
}
