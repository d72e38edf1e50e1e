package historytest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["semaphore"] = func(shape Shape, r *rand.Rand) simulator {
		return &semaphore{lock: lock{Shape: shape, random: r}, ends: map[int]int64{}, permitOf: map[int32]int{}}
	}
}

// semaphore is asked what a lock is.
type semaphore struct {
	lock
	// ends has the permits by number, from 1 to issued.
	ends     map[int]int64
	permitOf map[int32]int
	issued   int
}

func (s *semaphore) choose(holding workloads.Holding) history.Op {
	op := s.lock.choose(holding)
	// Most permits are given back, or abandoned ones would soon be all there is.
	if holding.Any() && op.Kind == workloads.LockAcquire && s.random.IntN(s.Clients*s.Clients) > 0 {
		return history.Op{Kind: workloads.LockRelease}
	}
	return op
}

func (s *semaphore) apply(op *history.Op, now int64) bool {
	has, lease := s.Variants.Has, op.Arg*int64(time.Millisecond)
	clearLapsed := func() { maps.DeleteFunc(s.ends, func(_ int, end int64) bool { return end <= now }) }
	if !has("lapses_lazily") {
		clearLapsed()
	}
	own := s.permitOf[op.Client]
	_, holds := s.ends[own]
	switch {
	case op.Kind == workloads.LockRelease:
		delete(s.ends, own)
		return holds || has("release_silent")
	case op.Kind == workloads.LockRenew && holds && has("renew_adds"):
		s.ends[own] += lease
	case op.Kind == workloads.LockRenew && holds:
		s.ends[own] = now + lease
	case op.Kind == workloads.LockRenew && !has("renew_retakes"):
		return has("renew_silent")
	default:
		clearLapsed()
		if int64(len(s.ends)) >= s.Limit {
			return false
		}
		s.issued++
		s.ends[s.issued], s.permitOf[op.Client] = now+lease, s.issued
	}
	return true
}

func (s *semaphore) intruders([]history.Op, int64) []history.Op {
	return slices.Repeat([]history.Op{{Kind: workloads.LockAcquire, Arg: 5000, HasArg: true}}, int(s.Limit)+1)
}
