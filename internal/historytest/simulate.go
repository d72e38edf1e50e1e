// Package historytest makes histories for testing and timing the checker. Its
// server is written apart from the workloads' models, so that each checks the other.
package historytest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Shape describes a legal history on one key.
type Shape struct {
	history.Header
	Ops, Clients int
	// Latency is an operation's usual duration. One in a hundred takes ten times as long.
	Latency time.Duration
	// Tick rounds the recorded times, which makes equal ones common.
	Tick time.Duration
	// Sizes is the largest amount or quantity. With Signed, amounts may be negative.
	Sizes  int64
	Signed bool
	Lease  time.Duration
	// Reads, Unknown and Valueless are shares of the operations. Half the unknowns take effect.
	Reads, Unknown, Valueless float64
	// Late is the share of unknowns whose effect comes long after their call.
	Late float64
}

// OrUsual fills in the workload, and what the shape leaves out with what a benchmark on loopback has.
func (s Shape) OrUsual(workload string, ops int) Shape {
	s.Workload, s.Ops, s.Clients = workload, cmp.Or(s.Ops, ops), cmp.Or(s.Clients, 64)
	s.Latency, s.Lease = cmp.Or(s.Latency, 500*time.Microsecond), cmp.Or(s.Lease, workloads.MinDuration)
	return s
}

type pending struct {
	op     history.Op
	effect int64
	// detached marks an unknown whose client has already gone on.
	detached bool
}

// Simulate draws a legal history of the given shape.
func Simulate(r *rand.Rand, shape Shape) *history.History {
	w, server := find(shape.Workload), simulators[shape.Workload](shape, r)
	h := w.NewHistory(shape.Rules)
	h.Keys, h.Ops = []string{"k"}, make([]history.Op, 0, shape.Ops)
	holding, held := map[int32]workloads.Holding{}, map[int32]int64{}
	apply := func(op *history.Op, now int64) {
		op.Outcome = history.Refused
		if server.apply(op, now) {
			op.Outcome = history.OK
		}
	}
	leg := func() int64 {
		span := int64(shape.Latency)
		if r.IntN(200) == 0 {
			span *= 20
		}
		return 1 + r.Int64N(span)
	}
	var queue []pending
	enqueue := func(p pending) {
		i, _ := slices.BinarySearchFunc(queue, p.effect, func(q pending, t int64) int { return cmp.Compare(q.effect, t) })
		queue = slices.Insert(queue, i, p)
	}
	started := 0
	start := func(client int32, at int64) {
		started++
		if started > shape.Ops {
			return
		}
		op := server.choose(holding[client])
		op.Client, op.Call, op.HasArg = client, at, w.Ops[op.Kind].Arg != workloads.NoArg
		if w.Ops[op.Kind].Arg == workloads.Held {
			op.Arg = held[client]
		}
		enqueue(pending{op: op, effect: at + leg()})
	}
	for client := range int32(shape.Clients) {
		start(client, leg())
	}
	for len(queue) > 0 {
		p := queue[0]
		queue = queue[1:]
		op := p.op
		op.Return = p.effect + leg()
		switch {
		case p.detached:
			apply(&op, p.effect)
			continue
		case r.Float64() >= shape.Unknown:
			apply(&op, p.effect)
			if spec := &w.Ops[op.Kind]; holding[op.Client].Allows(spec) {
				holding[op.Client] = holding[op.Client].After(spec, op.Outcome)
			}
			if w.Ops[op.Kind].Yields && op.HasValue {
				held[op.Client] = op.Value
			}
		case r.IntN(2) == 0:
		case r.Float64() < shape.Late:
			enqueue(pending{op: op, effect: p.effect + 100*leg(), detached: true})
		default:
			apply(new(op), p.effect)
		}
		start(op.Client, op.Return+r.Int64N(int64(shape.Latency)/8+1))
		h.Ops = append(h.Ops, shape.recorded(r, op, &w.Ops[op.Kind]))
	}
	return h
}

func (s Shape) recorded(r *rand.Rand, op history.Op, spec *workloads.OpSpec) history.Op {
	tick := max(int64(s.Tick), 1)
	op.Call, op.Return = op.Call/tick*tick, op.Return/tick*tick
	if op.Outcome == history.Unknown {
		op.Return = history.Never
	}
	if op.HasArg && !spec.Yields && r.Float64() < s.Valueless {
		op.Value, op.HasValue, op.Value2, op.HasValue2 = 0, false, 0, false
	}
	return op
}
