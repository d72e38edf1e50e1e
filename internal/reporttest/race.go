package reporttest

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// Race simulates counters that take turns on a machine whose speed drifts by a third. Each slice has noise of
// its own besides. Server CPU is in inverse proportion to a strategy's speed. The cells are in order of name.
func Race(random *rand.Rand, noise float64, speeds map[string]float64) (cells []results.Cell) {
	const repeats, cycles = 8, 16
	for _, name := range slices.Sorted(maps.Keys(speeds)) {
		cells = append(cells, results.Cell{
			Subject: results.Subject{Workload: "counter", Strategy: name, Hazard: history.Contention},
			Setting: results.Setting{Clients: 64, Connections: 64, Keys: 1},
			Result:  checker.Result{Verdict: checker.Pass},
			Counts:  results.Counts{Ops: 1000, CheckedOps: 1000, Successes: 1000, RoundTrips: 1000, ServerCommands: 2000, ServerCPU: 10 * time.Millisecond},
			Repeats: make([]results.Repeat, repeats),
		})
	}
	for n := range repeats {
		machine := 100_000 * math.Exp(0.3*random.NormFloat64())
		for i := range cells {
			repeat := &cells[i].Repeats[n]
			for cycle := range cycles {
				goodput := machine * speeds[cells[i].Strategy] * math.Exp(noise*random.NormFloat64())
				repeat.Slices = append(repeat.Slices, results.Slice{Cycle: cycle, Goodput: goodput, ServerCPUPerOp: time.Duration(1e9 / goodput), ServerCommandsPerOp: 2})
				repeat.Goodput += goodput / cycles
			}
			repeat.OpsPerSec, repeat.P99 = repeat.Goodput, time.Duration(1e11/repeat.Goodput)
		}
	}
	for i := range cells {
		cells[i].Derive()
	}
	return cells
}
