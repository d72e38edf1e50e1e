package checker

import (
	"cmp"
	"slices"
)

// splitByKey brings each key's operations together, in the order in which they were.
func splitByKey(ops []Op) (keys [][]Op) {
	grouped, last := true, int32(0)
	for i := range ops {
		grouped, last = grouped && ops[i].Key >= last, max(last, ops[i].Key)
	}
	if !grouped {
		groupByKey(ops, last)
	}
	start := 0
	for i := range ops {
		if i+1 == len(ops) || ops[i+1].Key != ops[i].Key {
			keys = append(keys, ops[start:i+1])
			start = i + 1
		}
	}
	return keys
}

// groupByKey is a counting sort. It moves the operations in place, since a copy would double the peak of memory.
func groupByKey(ops []Op, lastKey int32) {
	next := make([]int32, lastKey+2)
	for i := range ops {
		next[ops[i].Key+1]++
	}
	for key := range lastKey {
		next[key+1] += next[key]
	}
	places := make([]int32, len(ops))
	for i := range ops {
		places[i] = next[ops[i].Key]
		next[ops[i].Key]++
	}
	for i := range ops {
		for to := places[i]; int(to) != i; to = places[i] {
			ops[i], ops[to] = ops[to], ops[i]
			places[i], places[to] = places[to], to
		}
	}
}

// sortByCall is quick for operations that are nearly in order, as recorded ones are.
func sortByCall(ops []Op) {
	const movesPerOp = 64
	moves := 0
	for i := 1; i < len(ops); i++ {
		to := i
		for to > 0 && ops[to-1].Call > ops[i].Call {
			to--
		}
		if to == i {
			continue
		}
		op := ops[i]
		copy(ops[to+1:i+1], ops[to:i])
		ops[to] = op
		moves += i - to
		if moves > movesPerOp*len(ops) {
			slices.SortFunc(ops, func(a, b Op) int { return cmp.Compare(a.Call, b.Call) })
			return
		}
	}
}
