package merge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

// mergeCells joins one cell of each shard that has it.
func mergeCells(shards []results.Cell, count int) (results.Cell, error) {
	merged := results.Cell{Subject: shards[0].Subject, Setting: shards[0].Setting, FewestRoundTrips: map[string]int64{}}
	for _, shard := range shards {
		// A violation under the cell's own hazard outweighs one that is charged to another.
		if shard.Verdict == checker.Violation && (merged.Verdict != checker.Violation || (merged.ChargedTo != "" && shard.ChargedTo == "")) {
			merged.Result, merged.ChargedTo = shard.Join(merged.Result), shard.ChargedTo
			merged.Histories = slices.Concat(shard.Histories, merged.Histories)
		} else {
			merged.Result = merged.Join(shard.Result)
			merged.Histories = append(merged.Histories, shard.Histories...)
		}
		merged.Add(shard.Counts)
		merged.Requests, merged.Duration = cmp.Or(merged.Requests, shard.Requests), cmp.Or(merged.Duration, shard.Duration)
		for path, trips := range shard.FewestRoundTrips {
			merged.FewestRoundTrips[path] = min(cmp.Or(merged.FewestRoundTrips[path], trips), trips)
		}
		merged.HoldsByClient = append(merged.HoldsByClient, shard.HoldsByClient...)
	}
	if len(shards) < count {
		merged.Result = merged.Join(checker.Result{Verdict: checker.Undecided, Explanation: fmt.Sprintf("only %d of %d shards got this far", len(shards), count)})
	}
	// Each shard saw the whole server's work, the others' share included, so it cannot be added.
	merged.ServerCPU, merged.ServerCommands = 0, 0
	merged.Repeats = mergeRepeats(shards)
	err := mergeLatencies(&merged, shards)
	merged.Derive()
	// A rate is held, and a generator exhausted, shard by shard.
	merged.LimitedBy = shards[0].LimitedBy
	if slices.ContainsFunc(shards, func(c results.Cell) bool { return c.LimitedBy != merged.LimitedBy }) {
		merged.LimitedBy = ""
	}
	if merged.RateHeld != nil {
		*merged.RateHeld = !slices.ContainsFunc(shards, func(c results.Cell) bool { return c.RateHeld == nil || !*c.RateHeld })
	}
	return merged, err
}

// mergeRepeats adds the shards' slowest repeats, then their next slowest, and
// so on. Shards do not keep in step, so no pairing is the true one; with this
// one the medians add up, and the interval is the widest that any would give.
func mergeRepeats(shards []results.Cell) []results.Repeat {
	var merged []results.Repeat
	for _, shard := range shards {
		repeats := slices.SortedFunc(slices.Values(shard.Repeats), func(a, b results.Repeat) int { return cmp.Compare(a.Goodput, b.Goodput) })
		for i := range repeats {
			repeats[i].Slices = nil
		}
		switch {
		case len(repeats) == 0:
		case merged == nil:
			merged = repeats
		default:
			merged = merged[:min(len(merged), len(repeats))]
			for i, sum := range merged {
				merged[i] = results.Repeat{Speed: plus(sum.Speed, repeats[i].Speed)}
				if sum.Calibration != nil && repeats[i].Calibration != nil {
					merged[i].Calibration = new(plus(*sum.Calibration, *repeats[i].Calibration))
				}
			}
		}
	}
	return merged
}

// plus keeps the worse percentiles, since a repeat has no histogram to add.
func plus(s, other results.Speed) results.Speed {
	return results.Speed{
		OpsPerSec: s.OpsPerSec + other.OpsPerSec, Goodput: s.Goodput + other.Goodput, VisitsPerSec: s.VisitsPerSec + other.VisitsPerSec,
		P50: max(s.P50, other.P50), P99: max(s.P99, other.P99),
	}
}

// mergeLatencies adds up each kind of histogram. The error is that of a damaged one.
func mergeLatencies(c *results.Cell, shards []results.Cell) (err error) {
	sum := func(of func(results.Cell) results.Latency) results.Latency {
		total := results.NewHistogram()
		for _, shard := range shards {
			if histogram, damage := of(shard).Histogram(); damage != nil {
				err = damage
			} else {
				total.Merge(histogram)
			}
		}
		return total.Latency()
	}
	c.Latency = sum(func(s results.Cell) results.Latency { return s.Latency })
	c.Wait = lo.EmptyableToPtr(sum(func(s results.Cell) results.Latency { return lo.FromPtr(s.Wait) }))
	c.PacerLateness = lo.EmptyableToPtr(sum(func(s results.Cell) results.Latency { return lo.FromPtr(s.PacerLateness) }))
	c.LatencyByOp = lo.Assign(lo.Map(shards, func(s results.Cell, _ int) map[string]results.Latency { return s.LatencyByOp })...)
	for op := range c.LatencyByOp {
		c.LatencyByOp[op] = sum(func(s results.Cell) results.Latency { return s.LatencyByOp[op] })
	}
	return err
}
