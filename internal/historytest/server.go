package historytest

import (
	"math/rand/v2"
	"slices"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// simulator is a correct implementation of one workload, on exact time.
type simulator interface {
	// choose draws a client's next operation.
	choose(holding workloads.Holding) history.Op
	// apply does it, stores any values in it, and reports whether it was granted.
	apply(op *history.Op, now int64) bool
	// intruders are operations that cannot all succeed at a time, after those.
	intruders(before []history.Op, now int64) []history.Op
}

// simulators has an entry for each workload, which that workload's file here adds.
var simulators = map[string]func(Shape, *rand.Rand) simulator{}

func find(workload string) *workloads.Workload {
	w, err := workloads.Find(workload)
	if err != nil {
		panic(err)
	}
	if simulators[workload] == nil {
		panic("historytest has no simulator for " + workload)
	}
	return w
}

func (s Shape) size(r *rand.Rand) int64 { return 1 + r.Int64N(max(s.Sizes, 1)) }

// staleRead goes back to a value from before the latest that had been seen.
func staleRead(read history.Kind, before []history.Op, now int64) []history.Op {
	var latest *history.Op
	for _, op := range slices.Backward(before) {
		switch {
		case !op.HasValue || op.Return >= now:
		case latest == nil:
			latest = &op
		case op.Return < latest.Call && op.Value != latest.Value:
			return []history.Op{{Kind: read, Value: op.Value, HasValue: true, Value2: op.Value2, HasValue2: op.HasValue2}}
		}
	}
	return nil
}
