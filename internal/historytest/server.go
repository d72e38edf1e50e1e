package historytest

import (
	"math/rand/v2"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// server is a correct implementation of every workload, on exact time.
type server struct {
	Shape
	random *rand.Rand
	// believed is how deep each client thinks that it holds the lock.
	believed map[int32]int

	exists          bool
	value, reserved int64
	holder          int32
	expires         int64
	admitted        []int64
}

func (s *server) choose(client int32) history.Op {
	size, read := 1+s.random.Int64N(max(s.Sizes, 1)), s.random.Float64() < s.Reads
	lease := s.Lease.Milliseconds()
	switch s.Workload {
	case "counter":
		if read {
			return history.Op{Kind: workloads.CounterRead}
		}
		if s.Signed && s.random.IntN(2) == 0 {
			size = -size
		}
		return history.Op{Kind: workloads.CounterAdd, Arg: size}
	case "stock":
		if read {
			return history.Op{Kind: workloads.StockRead}
		}
		if !s.exists && s.random.IntN(4) > 0 {
			return history.Op{Kind: workloads.StockInit, Arg: int64(float64(s.Ops)*(1-s.Reads)*0.48)*(s.Sizes+1) - s.random.Int64N(2) + 1}
		}
		return history.Op{Kind: workloads.StockReserve, Arg: size}
	case "lock", "reentrant-lock":
		switch draw := s.random.IntN(8); {
		case s.believed[client] == 0 && draw > 0, draw == 1 && s.believed[client] < 3:
			return history.Op{Kind: workloads.LockAcquire, Arg: lease}
		case draw == 2:
			return history.Op{Kind: workloads.LockRenew, Arg: lease}
		}
		return history.Op{Kind: workloads.LockRelease}
	}
	return history.Op{}
}

func (s *server) believe(op *history.Op) {
	switch {
	case op.Kind == workloads.LockAcquire && op.Outcome == history.OK:
		s.believed[op.Client]++
	case op.Kind == workloads.LockRelease:
		s.believed[op.Client] = max(s.believed[op.Client]-1, 0)
	}
}

func (s *server) apply(op *history.Op, now int64) {
	var granted bool
	switch s.Workload {
	case "counter":
		s.value += op.Arg
		granted, op.Value, op.HasValue = true, s.value, true
	case "stock":
		granted = s.stock(op)
	case "lock", "reentrant-lock":
		granted = s.lock(op, now)
	case "first-visit":
		granted, s.exists = !s.exists, true
	default:
		granted = s.hit(now)
	}
	if op.Outcome = history.Refused; granted {
		op.Outcome = history.OK
	}
}

func (s *server) stock(op *history.Op) bool {
	switch {
	case op.Kind == workloads.StockInit && !s.exists:
		s.exists, s.value = true, op.Arg
		return true
	case op.Kind == workloads.StockInit, op.Arg > s.value:
		return false
	}
	s.value, s.reserved = s.value-op.Arg, s.reserved+op.Arg
	op.Value, op.HasValue, op.Reserved, op.HasReserved = s.value, true, s.reserved, true
	return true
}

// lock keeps the depth in value.
func (s *server) lock(op *history.Op, now int64) bool {
	if now >= s.expires {
		s.value = 0
	}
	mine, lease := s.value > 0 && s.holder == op.Client, op.Arg*int64(time.Millisecond)
	switch {
	case op.Kind == workloads.LockAcquire && (s.value == 0 || mine && s.Workload == "reentrant-lock"):
		s.holder, s.value, s.expires = op.Client, s.value+1, now+lease
	case op.Kind == workloads.LockAcquire:
		return mine && s.Reacquire
	case !mine:
		return false
	case op.Kind == workloads.LockRelease:
		s.value--
	case s.RenewAdds:
		s.expires += lease
	default:
		s.expires = now + lease
	}
	return true
}

func (s *server) hit(now int64) bool {
	window := s.WindowMS * int64(time.Millisecond)
	for len(s.admitted) > 0 && s.admitted[0]+window <= now {
		if s.admitted = s.admitted[1:]; s.Workload == "fixed-window" {
			s.admitted = nil
		}
	}
	if int64(len(s.admitted)) == s.Limit {
		return false
	}
	s.admitted = append(s.admitted, now)
	return true
}
