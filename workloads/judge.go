package workloads

import (
	"context"
	"fmt"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Check judges a history by the workload's model and audits. It reorders h.Ops.
//
// It does not ask whether the history shows enough: that is a question for a
// whole cell, exploration or file, which a Tally answers.
func (w *Workload) Check(ctx context.Context, h *history.History, options checker.Options) checker.Result {
	spec := checker.Spec{
		Model:    func(ops []history.Op) checker.Judge { return w.Model(h.Rules, ops) },
		Describe: w.Describe,
	}
	if w.Audit != nil {
		spec.Audit = func(ops []history.Op) *checker.Finding { return w.Audit(h.Rules, ops) }
	}
	var result checker.Result
	if w.Serial {
		result = w.checkInvariants(h)
	} else {
		result = checker.Check(ctx, h, spec, options)
	}
	if h.Error != "" {
		unexplained := checker.Result{Verdict: checker.Undecided, Explanation: "an error that no hazard explains: " + h.Error}
		return unexplained.Join(result)
	}
	return result
}

// Judge is Check for a history that stands alone, and so must also show enough.
func (w *Workload) Judge(ctx context.Context, h *history.History, options checker.Options) checker.Result {
	var tally Tally
	tally.Add(h.Ops)
	return w.Check(ctx, h, options).Join(w.Sufficiency(&tally))
}

// Tally counts operations by kind and outcome.
type Tally [][history.Failed + 1]int64

// Add counts more operations.
func (t *Tally) Add(ops []history.Op) {
	for i := range ops {
		op := &ops[i]
		if missing := int(op.Kind) + 1 - len(*t); missing > 0 {
			*t = append(*t, make(Tally, missing)...)
		}
		(*t)[op.Kind][op.Outcome]++
	}
}

// Sufficiency is a pass unless the operations show too little to judge: none
// succeeded, or one kind never got an answer.
func (w *Workload) Sufficiency(t *Tally) checker.Result {
	var succeeded int64
	for kind, outcomes := range *t {
		name := w.Ops[kind].Name
		if unanswered := outcomes[history.Unknown] + outcomes[history.Failed]; unanswered > 0 && outcomes[history.OK]+outcomes[history.Refused] == 0 {
			return checker.Result{Verdict: checker.Undecided, Explanation: fmt.Sprintf("no %s ever got an answer (%d tried)", name, unanswered)}
		}
		if name != TTL && (!w.Serial || w.IsWork(history.Kind(kind))) {
			succeeded += outcomes[history.OK]
		}
	}
	if succeeded == 0 {
		return checker.Result{Verdict: checker.Undecided, Explanation: "no operation succeeded"}
	}
	return checker.Result{Verdict: checker.Pass}
}

// Coverage is a pass unless an operation that every strategy must have was never tried.
func (w *Workload) Coverage(t *Tally) checker.Result {
	for kind, spec := range w.Ops {
		if !spec.Optional && spec.Name != w.Closing && (kind >= len(*t) || (*t)[kind] == [history.Failed + 1]int64{}) {
			return checker.Result{Verdict: checker.Undecided, Explanation: "no " + spec.Name + " was tried"}
		}
	}
	return checker.Result{Verdict: checker.Pass}
}
