package workloads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// CustomName is the workload that a recipe declares for itself.
const CustomName = "custom"

// The operations that Custom adds.
const (
	Setup   = "setup"
	Observe = "observe"
)

// The harms of a workload with no model.
const (
	BrokenInvariant = "broken invariant"
	NotAtomic       = "not atomic"
)

// Invariant is a condition on the state that must hold whenever no client is at work.
type Invariant struct {
	Text string
	// Place is its file and line.
	Place string
}

// Custom declares a workload with no model: a strategy's own operations, run one at a time, are the reference.
//
// The strategy also has an Observe, and may have a Setup. The reply to Observe has the state
// as its Text, and as its Value the first invariant that is broken, counted from 1, or else 0.
func Custom(ops []OpSpec, hasSetup bool, invariants []Invariant) *Workload {
	w := &Workload{
		Name:       CustomName,
		Summary:    "your own operations: as if one at a time, and every invariant holds",
		Unit:       "operations",
		Ops:        append(slices.Clip(ops), OpSpec{Name: Observe}),
		Closing:    Observe,
		Serial:     true,
		Invariants: invariants,
	}
	if hasSetup {
		w.Ops = append(w.Ops, OpSpec{Name: Setup})
		w.Opening = Setup
	}
	w.Traffic = func(c Client, p Params) { w.anyOperation(c, p, len(ops)) }
	return w
}

// anyOperation does one of the first few kinds of operation, with any of its arguments.
func (w *Workload) anyOperation(c Client, p Params, kinds int) {
	// What the setup provides may be used up, so a key is soon replaced.
	turnsPerKey := int32(max(8*p.Clients/p.Keys, 64))
	key := c.Pick()
	if opening, err := w.Kind(w.Opening); err == nil && !c.SetUp(key, func() bool { return c.Do(key, opening, 0) == history.OK }) {
		return
	}
	if key.Arrival >= turnsPerKey {
		c.Replace(key)
	}
	kind := c.Rand().IntN(kinds)
	if c.Do(key, history.Kind(kind), c.Rand().Int64N(w.Ops[kind].Combinations())).Answered() {
		c.Score()
	}
}

// IsWork reports whether an operation is one of those that clients race, and neither the opening nor the closing one.
func (w *Workload) IsWork(kind history.Kind) bool {
	name := w.Ops[kind].Name
	return name != w.Opening && name != w.Closing
}

// Looks reports whether an operation is the closing one.
func (w *Workload) Looks(op *history.Op) bool { return w.Ops[op.Kind].Name == w.Closing }

// Broken returns the invariant that a look at the state found broken, if any.
func (w *Workload) Broken(op *history.Op) (Invariant, bool) {
	if !w.Looks(op) || op.Value < 1 || op.Value > int64(len(w.Invariants)) {
		return Invariant{}, false
	}
	return w.Invariants[op.Value-1], true
}

// Violated is the verdict on a state that breaks the invariant.
func (i Invariant) Violated(state string) checker.Result {
	return checker.Result{
		Verdict: checker.Violation, Harm: BrokenInvariant,
		Explanation: fmt.Sprintf("the invariant `%s` does not hold for %s", i.Text, Abridged(state)),
	}
}

// Abridged cuts short a result or a state that is too long to read.
func Abridged(text string) string {
	const longest = 300
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// checkInvariants is all that a history can show without a model.
func (w *Workload) checkInvariants(h *history.History) checker.Result {
	unprepared := map[int32]bool{}
	for i := range h.Ops {
		if op := &h.Ops[i]; w.Ops[op.Kind].Name == w.Opening && op.Outcome != history.OK {
			unprepared[op.Key] = true
		}
	}
	result := checker.Result{Verdict: checker.Pass}
	for i := range h.Ops {
		op := &h.Ops[i]
		if invariant, broken := w.Broken(op); broken && !unprepared[op.Key] {
			violation := invariant.Violated(h.States[op.Key])
			violation.Damage = []checker.Damage{{Count: 1, What: "keys with a broken invariant"}}
			result = result.Join(violation)
		}
	}
	return result
}
