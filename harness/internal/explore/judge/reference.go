package judge

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Reference stands in for a model. It knows what a strategy's operations give when they
// are run one at a time, in any order, by running them on the server once and remembering.
type Reference struct {
	mutex sync.Mutex
	// answers has, for each order that was run and each start of one, what its last turn gave.
	answers map[orderID]answer
	// unrepeatable describes the first order that gave two different answers.
	unrepeatable string
	err          error
}

// NewReference returns one that knows nothing yet. It serves one strategy.
func NewReference() *Reference {
	return &Reference{answers: map[orderID]answer{}}
}

// turn is one thing in an order: an operation with all its inputs, or a wait.
type turn struct {
	client int32
	kind   history.Kind
	arg    int64
	input  schedule.Input
	wait   time.Duration
}

// answer is what an operation gave. A wait gives the zero value.
type answer struct {
	outcome  history.Outcome
	value    int64
	hasValue bool
	text     string
}

func answerOf(run *execute.Run, index int) answer {
	op := &run.Ops[index]
	if op.Outcome != history.OK {
		return answer{outcome: op.Outcome}
	}
	return answer{outcome: op.Outcome, value: op.Value, hasValue: op.HasValue, text: run.Details[index].Text}
}

// describe words a turn with what it gave.
func (t turn) describe(w *workloads.Workload, gave answer) string {
	if t.wait > 0 {
		return workloads.Brief(t.wait) + " passes"
	}
	op := history.Op{Kind: t.kind, Arg: t.arg, Outcome: gave.outcome, Value: gave.value, HasValue: gave.hasValue}
	if w.Looks(&op) && gave.text != "" {
		return "leaving " + workloads.Abridged(gave.text)
	}
	return w.DescribeWith(&op, gave.text)
}

// orderID is a hash of the turns so far, and of the terms.
type orderID uint64

func emptyOrder(terms history.Terms) orderID { return orderID(maphash.Comparable(seed, terms)) }

func (id orderID) then(next turn) orderID {
	return orderID(maphash.Comparable(seed, struct {
		orderID
		turn
	}{id, next}))
}

// Unrepeatable says how the same operations in the same order gave different answers, if they ever did.
func (r *Reference) Unrepeatable() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.unrepeatable
}

// Err returns, once, the trouble that kept an order from being run. No verdict since then can be trusted. A nil Reference has none.
func (r *Reference) Err() error {
	if r == nil {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	err := r.err
	r.err = nil
	return err
}

func (r *Reference) lookUp(id orderID) (answer, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	gave, known := r.answers[id]
	return gave, known
}

// keep remembers what an order gave, and notices if it ever gave something else.
func (r *Reference) keep(w *workloads.Workload, id orderID, order []turn, answers []answer) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.answers) > mostRemembered {
		clear(r.answers)
	}
	for i, gave := range answers {
		id = id.then(order[i])
		if earlier, known := r.answers[id]; known && earlier != gave {
			r.unrepeatable = cmp.Or(r.unrepeatable, fmt.Sprintf("%s, and another time %s", order[i].describe(w, earlier), order[i].describe(w, gave)))
			return
		}
		r.answers[id] = gave
	}
}

// runOrder does the turns one at a time, on the terms of a run, so many times over. It returns an answer
// for each turn. From an operation that ends in an error on, they are all unknown.
func (j Judge) runOrder(ctx context.Context, like *execute.Run, order []turn, times int) []answer {
	asked := schedule.Schedule{Scenario: workloads.Scenario{Period: like.Schedule.Scenario.Period}}
	for _, t := range order {
		action := workloads.Action{Wait: t.wait}
		if t.wait == 0 {
			action = workloads.Action{Client: int(t.client), Op: j.Workload.Ops[t.kind].Name, Arg: t.arg}
		}
		asked.Scenario.Before = append(asked.Scenario.Before, action)
		asked.Inputs = append(asked.Inputs, t.input)
	}
	answers := make([]answer, len(order))
	for range times {
		run, err := j.Executor.Run(ctx, asked)
		if err != nil {
			j.Reference.mutex.Lock()
			j.Reference.err = cmp.Or(j.Reference.err, err)
			j.Reference.mutex.Unlock()
			break
		}
		clear(answers)
		for i, detail := range run.Details {
			if run.Ops[i].Outcome == history.Unknown {
				break
			}
			if detail.Action >= 0 {
				answers[detail.Action] = answerOf(run, i)
			}
		}
		j.Reference.keep(j.Workload, emptyOrder(like.Terms), order, answers)
	}
	return answers
}
