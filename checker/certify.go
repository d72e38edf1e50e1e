package checker

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/history"
)

const (
	runOps = 32
	// windowOps keeps porcupine's quadratic cost small.
	windowOps = 64 * runOps
	// batchOps is how much one goroutine confirms at a time.
	batchOps = 2 * windowOps
)

func badOrder(format string, args ...any) error {
	return fmt.Errorf("the search proposed a wrong order, which is a bug in atombench: "+format, args...)
}

// certify confirms a proposed order without trusting the search. It is the
// only way from a search to a pass: every answered operation must be there once, each at a
// time inside its recorded interval, and porcupine must accept every window.
func (m *Model[S]) certify(ctx context.Context, ops []Op, order []placement) error {
	if err := checkPlaces(ops, order); err != nil {
		return err
	}
	if len(order) <= batchOps {
		return m.confirmBatch(m.Init, ops, order)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for state := m.Init; len(order) > 0; {
		start, batch := state, order[:min(batchOps, len(order))]
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return m.confirmBatch(start, ops, batch)
		})
		state, order = m.replay(state, ops, batch), order[len(batch):]
	}
	return group.Wait()
}

// checkPlaces narrows each operation to the earliest instant that keeps times from decreasing.
func checkPlaces(ops []Op, order []placement) error {
	present := make([]bool, len(ops))
	now := int64(math.MinInt64)
	for _, p := range order {
		op := &ops[p.op]
		now = max(now, op.Call)
		switch {
		case present[p.op]:
			return badOrder("operation %d is there twice", p.op)
		case now > op.Return:
			return badOrder("operation %d is placed after its return", p.op)
		case op.Outcome == history.Failed:
			return badOrder("operation %d had no effect", p.op)
		}
		present[p.op] = true
	}
	for i := range ops {
		if ops[i].Outcome.Answered() && !present[i] {
			return badOrder("operation %d is missing", i)
		}
	}
	return nil
}

// replay gives the state that the next window starts from. Whether the steps are legal is for porcupine to say.
func (m *Model[S]) replay(state S, ops []Op, order []placement) S {
	for _, p := range order {
		state, _ = m.step(state, &ops[p.op], int(p.choice))
	}
	return state
}

// confirmBatch gives porcupine the placed operations, window by window. Their
// times become ranks, since porcupine would be free to reorder equal ones.
//
// With the order fixed, porcupine's time goes on bookkeeping, which it does for
// each entry. So an entry is a short run of operations, each of which must be legal.
func (m *Model[S]) confirmBatch(state S, ops []Op, order []placement) error {
	var (
		entries []porcupine.Operation
		end     S
	)
	model := porcupine.Model{
		Init: func() any { return state },
		Step: func(before, run, _ any) (legal bool, after any) {
			end = before.(S)
			for _, p := range run.([]placement) {
				end, legal = m.step(end, &ops[p.op], int(p.choice))
				if !legal {
					break
				}
			}
			return legal, end
		},
	}
	for window := range slices.Chunk(order, windowOps) {
		entries = entries[:0]
		for run := range slices.Chunk(window, runOps) {
			rank := int64(len(entries))
			entries = append(entries, porcupine.Operation{Input: run, Call: rank, Return: rank})
		}
		if !porcupine.CheckOperations(model, entries) {
			return badOrder("porcupine rejects the window from operation %d", window[0].op)
		}
		state = end
	}
	return nil
}
