package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/atombench/atombench/checker"
)

// mergeCells joins one cell of each shard that has it.
func mergeCells(shards []Cell, count int) (Cell, error) {
	merged := Cell{Subject: shards[0].Subject, Setting: shards[0].Setting, FewestRoundTrips: map[string]int64{}}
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
	// Each shard saw the whole server's CPU time, the others' share included, so it cannot be added.
	merged.ServerCPU = 0
	merged.Repeats = mergeRepeats(shards)
	err := merged.mergeLatencies(shards)
	merged.Derive()
	// A rate is held, and a generator exhausted, shard by shard.
	merged.LimitedBy = shards[0].LimitedBy
	if slices.ContainsFunc(shards, func(c Cell) bool { return c.LimitedBy != merged.LimitedBy }) {
		merged.LimitedBy = ""
	}
	if merged.RateHeld != nil {
		*merged.RateHeld = !slices.ContainsFunc(shards, func(c Cell) bool { return c.RateHeld == nil || !*c.RateHeld })
	}
	return merged, err
}

// mergeRepeats adds the shards' slowest repeats, then their next slowest, and
// so on. Shards do not keep in step, so no pairing is the true one; with this
// one the medians add up, and the interval is the widest that any would give.
func mergeRepeats(shards []Cell) []Repeat {
	var merged []Repeat
	for _, shard := range shards {
		repeats := slices.SortedFunc(slices.Values(shard.Repeats), func(a, b Repeat) int { return cmp.Compare(a.Goodput, b.Goodput) })
		switch {
		case len(repeats) == 0:
		case merged == nil:
			merged = repeats
		default:
			merged = merged[:min(len(merged), len(repeats))]
			for i, sum := range merged {
				merged[i] = Repeat{Speed: sum.plus(repeats[i].Speed)}
				if sum.Calibration != nil && repeats[i].Calibration != nil {
					merged[i].Calibration = new(sum.Calibration.plus(*repeats[i].Calibration))
				}
			}
		}
	}
	return merged
}

// plus keeps the worse percentiles, since a repeat has no histogram to add.
func (s Speed) plus(other Speed) Speed {
	return Speed{s.OpsPerSec + other.OpsPerSec, s.Goodput + other.Goodput, s.VisitsPerSec + other.VisitsPerSec, max(s.P50, other.P50), max(s.P99, other.P99)}
}

func (c *Cell) mergeLatencies(shards []Cell) (err error) {
	sum := func(of func(*Cell) *Latency) *Latency {
		var total *Histogram
		for i := range shards {
			if latency := of(&shards[i]); latency != nil {
				h, damage := latency.Histogram()
				if err = cmp.Or(err, damage); damage != nil {
					continue
				}
				if total != nil {
					h.Merge(total)
				}
				total = h
			}
		}
		if total == nil {
			return nil
		}
		return new(total.Latency())
	}
	c.Latency = *cmp.Or(sum(func(s *Cell) *Latency { return &s.Latency }), &Latency{})
	c.Wait = sum(func(s *Cell) *Latency { return s.Wait })
	c.PacerLateness = sum(func(s *Cell) *Latency { return s.PacerLateness })
	c.LatencyByOp = map[string]Latency{}
	for _, shard := range shards {
		maps.Copy(c.LatencyByOp, shard.LatencyByOp)
	}
	for op := range c.LatencyByOp {
		c.LatencyByOp[op] = *cmp.Or(sum(func(s *Cell) *Latency { return new(s.LatencyByOp[op]) }), &Latency{})
	}
	return err
}
