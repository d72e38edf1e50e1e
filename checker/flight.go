package checker

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// flight holds operations in flight, the earliest return first. Ties go by
// index, so undoing a removal restores the same sequence.
type flight []flying

type flying struct {
	returned int64
	op       int32
}

func (f flight) deadline() int64 {
	if len(f) == 0 {
		return history.Never
	}
	return f[0].returned
}

func (f *flight) insert(op int32, returned int64) {
	ops := append(*f, flying{})
	i := len(ops) - 1
	for ; i > 0 && (ops[i-1].returned > returned || ops[i-1].returned == returned && ops[i-1].op > op); i-- {
		ops[i] = ops[i-1]
	}
	ops[i] = flying{returned, op}
	*f = ops
}

func (f *flight) remove(op int32) {
	i := slices.IndexFunc(*f, func(other flying) bool { return other.op == op })
	*f = append((*f)[:i], (*f)[i+1:]...)
}
