package explore

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Giving up is always legal in a history, so a strategy that deadlocks would
// pass every check. But an operation that gives up with nobody else at work has
// no contention to blame. Unless a refusal would have been right, that is no pass.

// gaveUpAlone notes whether the operation that has just ended in its turn gave up.
// It reports whether to try it again, after the lease of a client that a hazard cut off.
func (t *trace) gaveUpAlone(a *actor) (again bool) {
	last := len(t.history.Ops) - 1
	// A promoted replica has no replica of its own to wait for.
	if t.history.Ops[last].Outcome != history.Failed || t.pair != nil {
		return false
	}
	if a.ended = false; t.cutOff {
		t.cutOff = false
		t.pass(t.terms.Lease+t.params.Late, nil)
		return true
	}
	t.alone = append(t.alone, t.history.Ops[last])
	return false
}

// judgeGiveUps is for a history that passed as it stands.
func (t *trace) judgeGiveUps(check func(*history.History) checker.Result) {
	if len(t.alone) == 0 {
		return
	}
	refusals := *t.history
	refusals.Ops = slices.Clone(refusals.Ops)
	for i, op := range refusals.Ops {
		if slices.Contains(t.alone, op) {
			refusals.Ops[i].Outcome = history.Refused
		}
	}
	if check(&refusals).Verdict == checker.Violation {
		op := &t.alone[len(t.alone)-1]
		t.deadlocked, t.result = true, checker.Result{Verdict: checker.Undecided, Explanation: fmt.Sprintf(
			"client %d's %s gave up with nobody else at work, where it should have succeeded: it loops or is deadlocked", op.Client, t.entrant.Workload.DescribeCall(op))}
	}
}
