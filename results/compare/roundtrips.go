package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

const (
	// reloadAllowance covers the odd script reload or redirect, in round trips an operation.
	reloadAllowance = 0.002
	// branchAllowance covers steps that an operation takes only now and then, as a share of round trips.
	branchAllowance = 0.05
	// An outcome must be this common before its fewest round trips are taken for its shortest path:
	// enoughUnretried times more than there were retries, or else enoughContended times.
	enoughUnretried = 20
	enoughContended = 100
)

// judgeRoundTrips needs no statistics, since round trips are counted and not timed.
// An injected hazard sends operations down other paths by chance, and the same load without it is judged anyway.
func (c *comparison) judgeRoundTrips(p pair) {
	if p.before.Hazard != history.Contention {
		return
	}
	was, is := p.before.RoundTripsPerOp, p.after.RoundTripsPerOp
	if rises := c.longerPaths(p); len(rises) > 0 {
		c.regress(p.place(), KindRoundTrips, "the fewest round trips rose "+words.List(rises)+".")
	} else if is > p.mostRoundTrips() {
		c.regress(p.place(), KindRoundTrips, fmt.Sprintf("round trips an operation rose from %.3f to %.3f.", was, is))
	}
}

// longerPaths words each outcome that now takes more round trips at its best, which no contention explains.
func (c *comparison) longerPaths(p pair) (rises []string) {
	for _, path := range slices.Sorted(maps.Keys(p.before.FewestRoundTrips)) {
		was, is := p.before.FewestRoundTrips[path], p.after.FewestRoundTrips[path]
		if is <= was {
			continue
		}
		rise := fmt.Sprintf("from %d to %d for %q", was, is, path)
		if p.after.Outcomes[path] >= min(p.after.Retries+enoughUnretried, enoughContended) {
			rises = append(rises, rise)
		} else {
			c.note("%s: the fewest round trips rose %s, an outcome too rare to judge by.", p.place(), rise)
		}
	}
	return rises
}

// mostRoundTrips is what round_trips_per_op may come to with the code unchanged. Retries, or a mix that is not recorded, leave no limit.
func (p pair) mostRoundTrips() float64 {
	was := p.before.RoundTripsPerOp
	before, after := mixExplains(p.before, p.before), mixExplains(p.after, p.before)
	switch {
	case was == 0 || p.before.Retries > 0:
	case was == 1:
		// Every operation took one, whatever its kind or outcome.
		return was + reloadAllowance
	case p.after.Retries > 0:
	case before > 0 && after > 0:
		// What the old mix leaves unexplained is occasional steps, which may come twice as often.
		return max(was, after+2*max(was-before, 0)) + was*branchAllowance
	case was == math.Trunc(was):
		return was * (1 + branchAllowance)
	}
	return math.Inf(1)
}

// mixExplains is the round trips an operation of a cell's mix, had each taken the dearest of its old paths. It is 0 where that is not known.
func mixExplains(mix, old *results.Cell) float64 {
	dearest := map[string]int64{}
	for path, trips := range old.FewestRoundTrips {
		op, _, _ := strings.Cut(path, " ")
		dearest[op] = max(dearest[op], trips)
	}
	var total int64
	for op, latency := range mix.LatencyByOp {
		if dearest[op] == 0 {
			return 0
		}
		total += dearest[op] * latency.Count
	}
	return float64(total) / float64(mix.Ops)
}
