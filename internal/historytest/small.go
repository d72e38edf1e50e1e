package historytest

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Cases is how many random histories a property test tries: $ATOMBENCH_CASES, or few enough to be quick.
func Cases() int { return int(setting("ATOMBENCH_CASES", 600)) }

// Seed is the seed of the random histories: $ATOMBENCH_SEED, or always the same.
func Seed() uint64 { return setting("ATOMBENCH_SEED", 1) }

func setting(name string, otherwise uint64) uint64 {
	text, set := os.LookupEnv(name)
	if !set {
		return otherwise
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		panic(name + ": " + err.Error())
	}
	return n
}

func oneOf[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// SmallShape draws a shape that porcupine alone can decide. It lasts about as
// long as a lease, so that leases and windows end in mid-history.
func SmallShape(r *rand.Rand, workload string) Shape {
	rules := history.Rules{Terms: history.Terms{Limit: 1 + r.Int64N(3), Window: 50 * time.Millisecond}}
	for _, variant := range find(workload).AllVariants() {
		// Slack of a second would make every such history legal.
		if variant.Name != workloads.Seconds && variant.Name != workloads.Margin && r.IntN(6) == 0 {
			rules.Variants = rules.Variants.With(variant.Name)
		}
	}
	return Shape{
		Header: history.Header{Workload: workload, Rules: rules},
		Ops:    2 + r.IntN(18), Clients: 1 + r.IntN(4),
		Latency: time.Duration(oneOf(r, 2, 10, 30)) * time.Millisecond, Tick: time.Duration(oneOf(r, 0, 0, 4)) * time.Millisecond,
		Sizes: oneOf[int64](r, 1, 3), Signed: r.IntN(3) == 0, Lease: 50 * time.Millisecond,
		Reads: oneOf(r, 0, 0.3), Unknown: oneOf(r, 0, 0.1, 0.3), Valueless: oneOf(r, 0, 0.5, 1), Late: 0.2,
	}
}

// Text is the history as a file, for a failing test to print.
func Text(h *history.History) string {
	var out strings.Builder
	_ = h.Write(&out) // a Builder takes everything
	return out.String()
}
