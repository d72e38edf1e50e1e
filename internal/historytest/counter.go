package historytest

import (
	"math/rand/v2"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["counter"] = func(shape Shape, r *rand.Rand) simulator { return &counter{Shape: shape, random: r} }
}

type counter struct {
	Shape
	random *rand.Rand
	value  int64
}

func (c *counter) choose(workloads.Holding) history.Op {
	size := c.size(c.random)
	if c.random.Float64() < c.Reads {
		return history.Op{Kind: workloads.CounterRead}
	}
	if c.Signed && c.random.IntN(2) == 0 {
		size = -size
	}
	return history.Op{Kind: workloads.CounterAdd, Arg: size}
}

func (c *counter) apply(op *history.Op, _ int64) bool {
	c.value += op.Arg
	op.Value, op.HasValue = c.value, true
	return true
}

func (*counter) intruders(before []history.Op, now int64) []history.Op {
	return staleRead(workloads.CounterRead, before, now)
}
