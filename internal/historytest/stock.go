package historytest

import (
	"math/rand/v2"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["stock"] = func(shape Shape, r *rand.Rand) simulator { return &stock{Shape: shape, random: r} }
}

type stock struct {
	Shape
	random              *rand.Rand
	exists              bool
	available, reserved int64
}

func (s *stock) choose(workloads.Holding) history.Op {
	size := s.size(s.random)
	switch {
	case s.random.Float64() < s.Reads:
		return history.Op{Kind: workloads.StockRead}
	case !s.exists && s.random.IntN(4) > 0:
		// A little less than will be ordered.
		units := int64(float64(s.Ops)*(1-s.Reads)*0.48)*(s.Sizes+1) - s.random.Int64N(2) + 1
		return history.Op{Kind: workloads.StockInit, Arg: units}
	}
	return history.Op{Kind: workloads.StockReserve, Arg: size}
}

func (s *stock) apply(op *history.Op, _ int64) bool {
	switch {
	case op.Kind == workloads.StockInit && !s.exists:
		s.exists, s.available = true, op.Arg
		return true
	case op.Kind == workloads.StockInit, op.Arg > s.available:
		return false
	}
	s.available, s.reserved = s.available-op.Arg, s.reserved+op.Arg
	op.Value, op.HasValue, op.Value2, op.HasValue2 = s.available, true, s.reserved, true
	return true
}

func (*stock) intruders(before []history.Op, now int64) []history.Op {
	return staleRead(workloads.StockRead, before, now)
}
