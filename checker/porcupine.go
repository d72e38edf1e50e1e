package checker

import (
	"context"
	"errors"
	"math"

	"github.com/anishathalye/porcupine"

	"github.com/atombench/atombench/history"
)

// entryOverhead is what porcupine keeps for each cached state besides its bit set.
const entryOverhead = 256

var errSteps = errors.New("porcupine ran out of steps")

func (m *Model[S]) unaided(ctx context.Context, job keyJob) Result {
	switch legal, err := m.askPorcupine(ctx, &window[S]{start: m.Init, ops: job.ops}, job.memory, unlimited); {
	case err != nil:
		return undecided(err)
	case legal:
		return Result{Verdict: Pass}
	}
	return Result{Verdict: Violation, Harm: unexplained, Explanation: "porcupine finds no legal order of the operations on key " + quote(job.key)}
}

// progress is the state that porcupine works on.
//
// Porcupine must place every operation, so those that may be left out (unknown
// and optional ones) never return, and an extra operation closes the window
// after the others. Past that, they are accepted without effect.
type progress[S comparable] struct {
	state S
	// latestCall keeps an optional operation from following one that was called after its return.
	latestCall int64
	closed     bool
}

type entry struct {
	// op is nil for the operation that closes the window.
	op       *Op
	required bool
}

func (m *Model[S]) progress(from progress[S], e entry, choice int) (progress[S], bool) {
	switch {
	case e.op == nil:
		return progress[S]{closed: true}, true
	case from.closed:
		return from, !e.required
	case e.op.Return < from.latestCall:
		return from, false
	}
	next, legal := m.step(from.state, e.op, choice)
	return progress[S]{state: next, latestCall: max(from.latestCall, e.op.Call)}, legal
}

// askPorcupine has porcupine search a window by itself, with none of the model's hints.
func (m *Model[S]) askPorcupine(ctx context.Context, w *window[S], memory int64, steps int) (legal bool, err error) {
	ops := make([]porcupine.Operation, 0, len(w.ops)+1)
	end := int64(math.MinInt64)
	for i := range w.ops {
		op := &w.ops[i]
		if op.Outcome == history.Failed {
			continue
		}
		e, returned := entry{op: op, required: op.Outcome.Answered() && !w.isOptional(int32(i))}, int64(history.Never)
		if e.required {
			returned, end = op.Return, max(end, op.Return)
		}
		ops = append(ops, porcupine.Operation{Input: e, Call: op.Call, Return: returned})
	}
	ops = append(ops, porcupine.Operation{Input: entry{}, Call: end, Return: end})

	// Porcupine has no budget of memory, so its cache is counted from outside:
	// a legal step adds an entry, unless it finds an equal one.
	model := m.porcupineModel(w.start)
	step, equal := model.Step, model.Equal
	entries := memory / int64(len(ops)/8+entryOverhead)
	model.StepContext = nil
	model.Step = func(state, input, output any) (bool, any) {
		steps--
		switch {
		case err != nil:
			return false, state
		case steps < 0:
			err = errSteps
		case entries < 0:
			err = errMemory
		case steps%64 == 0:
			err = ctx.Err()
		}
		legal, next := step(state, input, output)
		if legal {
			entries--
		}
		return legal, next
	}
	model.Equal = func(a, b any) bool {
		same := equal(a, b)
		if same {
			entries++
		}
		return same
	}
	if porcupine.CheckOperations(model, ops) {
		return true, nil
	}
	return false, err
}

func (m *Model[S]) porcupineModel(start S) porcupine.Model {
	first := progress[S]{state: start, latestCall: math.MinInt64}
	equal := func(a, b any) bool {
		x, y := a.(progress[S]), b.(progress[S])
		x.state, y.state = m.canonical(x.state), m.canonical(y.state)
		return x == y
	}
	if m.choices() == 1 {
		return porcupine.Model{Init: func() any { return first }, Equal: equal, Step: func(from, e, _ any) (bool, any) {
			if next, legal := m.progress(from.(progress[S]), e.(entry), 0); legal {
				return true, next
			}
			return false, from
		}}
	}
	branching := porcupine.NondeterministicModel{Init: func() []any { return []any{first} }, Equal: equal,
		Step: func(from, e, _ any) (states []any) {
			for choice := range m.Choices {
				if next, legal := m.progress(from.(progress[S]), e.(entry), choice); legal {
					states = append(states, next)
				}
			}
			return states
		}}
	return branching.ToModel()
}
