package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// People and scripts edit result files, and write their own with only the main
// fields. This file tells what such a cell lacks, and where it disagrees with itself.

// The figures that a cell states beside the data that they come from.
const (
	FieldGoodput    = "goodput"
	FieldOpsPerSec  = "ops_per_sec"
	FieldP99        = "latency_ns.p99"
	FieldRoundTrips = "round_trips_per_op"
)

// roundingShare is how far a figure may be off for having been rounded.
const roundingShare = 0.005

// Contradiction is a figure that does not follow from the rest of its cell.
type Contradiction struct {
	Field, Source   string
	Stated, Implied float64
}

func (c Contradiction) String() string {
	return fmt.Sprintf("%s is %s, but by its %s it is %s", c.Field, words.Number(c.Stated), c.Source, words.Number(c.Implied))
}

// Contradictions is empty for a cell as a run saved it.
func Contradictions(c *results.Cell) []Contradiction {
	var all []Contradiction
	p99 := float64(c.Latency.P99)
	if len(c.Repeats) > 0 {
		all = append(all,
			Contradiction{FieldGoodput, "repeats", c.Goodput, stats.Median(c.Sample(results.Goodput))},
			Contradiction{FieldOpsPerSec, "repeats", c.OpsPerSec, stats.Median(c.Sample(results.OpsPerSec))})
	}
	if c.Latency.HDR != "" {
		if h, err := c.Latency.Histogram(); err == nil {
			all = append(all, Contradiction{FieldP99, "histogram", p99, float64(h.Percentile(99))})
		}
	} else if tails := c.Sample(results.P99); p99 > 0 && len(tails) > 0 && slices.Max(tails) > 0 {
		// The percentile of the whole lies among those of its parts.
		all = append(all, Contradiction{FieldP99, "repeats", p99, min(max(p99, slices.Min(tails)), slices.Max(tails))})
	}
	if c.Counted() {
		all = append(all, Contradiction{FieldRoundTrips, "round_trips and ops", c.RoundTripsPerOp, stats.Ratio(c.RoundTrips, c.Ops)})
	}
	return slices.DeleteFunc(all, func(c Contradiction) bool { return math.Abs(c.Stated-c.Implied) <= roundingShare*c.Implied })
}
