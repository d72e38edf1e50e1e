package historytest

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["queue"] = func(shape Shape, r *rand.Rand) simulator { return &queue{Shape: shape, random: r} }
}

type queue struct {
	Shape
	random  *rand.Rand
	lastJob int64
	waiting []int64
	claims  []claim
}

type claim struct {
	job, ends int64
	worker    int32
}

func (q *queue) choose(holding workloads.Holding) history.Op {
	switch draw := q.random.IntN(8); {
	case draw == 0 && q.Variants.Has("reaped"):
		return history.Op{Kind: workloads.QueueReap}
	case holding.Any() && draw > 1:
		return history.Op{Kind: workloads.QueueAck}
	case !holding.Any() && draw > 4:
		q.lastJob++
		return history.Op{Kind: workloads.QueuePush, Arg: q.lastJob}
	}
	return history.Op{Kind: workloads.QueueClaim, Arg: q.Lease.Milliseconds()}
}

func (q *queue) apply(op *history.Op, now int64) bool {
	if op.Kind == workloads.QueueReap || !q.Variants.Has("reaped") {
		for len(q.claims) > 0 && q.claims[0].ends <= now {
			q.waiting = append(q.waiting, q.claims[0].job)
			q.claims = q.claims[1:]
		}
	}
	switch op.Kind {
	case workloads.QueuePush:
		q.waiting = append(q.waiting, op.Arg)
	case workloads.QueueClaim:
		if len(q.waiting) == 0 {
			return false
		}
		i := q.random.IntN(len(q.waiting))
		op.Value, op.HasValue = q.waiting[i], true
		q.waiting = slices.Delete(q.waiting, i, i+1)
		q.claims = append(q.claims, claim{job: op.Value, ends: now + op.Arg*int64(time.Millisecond), worker: op.Client})
	case workloads.QueueAck:
		i := slices.IndexFunc(q.claims, func(c claim) bool { return c.job == op.Arg && c.worker == op.Client })
		if i < 0 {
			return q.Variants.Has("ack_silent")
		}
		q.claims = slices.Delete(q.claims, i, i+1)
	}
	return true
}

func (*queue) intruders([]history.Op, int64) []history.Op {
	const job = 1 << 40
	claimed := history.Op{Kind: workloads.QueueClaim, Arg: 5000, HasArg: true, Value: job, HasValue: true}
	return []history.Op{{Kind: workloads.QueuePush, Arg: job, HasArg: true}, claimed, claimed}
}
