package checker

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortingAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		ops, keys, disorder := make([]Op, random.IntN(1000)), 1+random.Int32N(5), int64(1)<<random.IntN(14)
		for i := range ops {
			// No two calls are equal, so only one order is right.
			ops[i] = Op{Key: 2 * random.Int32N(keys), Call: (int64(i)+random.Int64N(disorder))*1000 + int64(i)}
		}
		want := slices.SortedFunc(slices.Values(ops), func(a, b Op) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Call, b.Call)) })
		for _, key := range splitByKey(ops) {
			sortByCall(key)
		}
		if !slices.Equal(ops, want) {
			t.Fatalf("%d operations on %d keys, out of order by %d", len(ops), keys, disorder)
		}
	}
}
