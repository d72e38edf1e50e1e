package historytest

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["lock"] = func(shape Shape, r *rand.Rand) simulator { return &lock{Shape: shape, random: r} }
	simulators["reentrant-lock"] = func(shape Shape, r *rand.Rand) simulator { return &lock{Shape: shape, random: r, reentrant: true} }
}

type lock struct {
	Shape
	random    *rand.Rand
	reentrant bool

	holder                int32
	depth, expires, token int64
}

func (l *lock) choose(holding workloads.Holding) history.Op {
	switch draw := l.random.IntN(8); {
	case !holding.Any() && draw > 0, draw == 1:
		return history.Op{Kind: workloads.LockAcquire, Arg: l.Lease.Milliseconds()}
	case draw == 2:
		return history.Op{Kind: workloads.LockRenew, Arg: l.Lease.Milliseconds()}
	}
	return history.Op{Kind: workloads.LockRelease}
}

func (l *lock) apply(op *history.Op, now int64) bool {
	if now >= l.expires {
		l.depth = 0
	}
	has := l.Variants.Has
	free, mine := l.depth == 0, l.depth > 0 && l.holder == op.Client
	lease := op.Arg * int64(time.Millisecond)
	switch {
	case free && op.Kind == workloads.LockAcquire:
		l.holder, l.depth, l.expires = op.Client, 1, now+lease
		l.token++
		op.Value, op.HasValue = l.token, true
	case free && op.Kind == workloads.LockRenew && has("renew_retakes"):
		l.holder, l.depth, l.expires = op.Client, 1, now+lease
	case op.Kind == workloads.LockAcquire && mine && l.reentrant:
		l.depth++
		if !has("nested_keeps_lease") {
			l.expires = now + lease
		}
	case op.Kind == workloads.LockAcquire && mine && has("reacquire_restarts"):
		l.expires = now + lease
	case op.Kind == workloads.LockAcquire:
		return mine && has("reacquire")
	case !mine && op.Kind == workloads.LockRenew:
		return has("renew_silent")
	case !mine:
		return has("release_silent") || free && has("release_when_free")
	case op.Kind == workloads.LockRelease:
		l.depth--
	case has("renew_adds"):
		l.expires += lease
	default:
		l.expires = now + lease
	}
	return true
}

func (*lock) intruders([]history.Op, int64) []history.Op {
	return slices.Repeat([]history.Op{{Kind: workloads.LockAcquire, Arg: 5000, HasArg: true}}, 2)
}
