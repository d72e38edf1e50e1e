package historytest

import (
	"math/rand/v2"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["first-visit"] = func(Shape, *rand.Rand) simulator { return &firstVisit{} }
}

type firstVisit struct{ seen bool }

func (*firstVisit) choose(workloads.Holding) history.Op { return history.Op{Kind: workloads.Visit} }

func (v *firstVisit) apply(*history.Op, int64) bool {
	first := !v.seen
	v.seen = true
	return first
}

func (*firstVisit) intruders([]history.Op, int64) []history.Op { return make([]history.Op, 2) }
