package historytest

import (
	"math/rand/v2"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["sliding-window"] = func(shape Shape, _ *rand.Rand) simulator {
		if shape.Variants.Has("approximate") {
			return &twoCounters{limiter: limiter{Shape: shape}, counts: map[int64]int64{}}
		}
		return &limiter{Shape: shape}
	}
	simulators["fixed-window"] = func(shape Shape, _ *rand.Rand) simulator { return &limiter{Shape: shape, fixed: true} }
}

type limiter struct {
	Shape
	fixed bool
	// ends are when the hits that count stop counting.
	ends []int64
}

func (*limiter) choose(workloads.Holding) history.Op { return history.Op{Kind: workloads.LimiterHit} }

func (l *limiter) apply(_ *history.Op, now int64) bool {
	for len(l.ends) > 0 && l.ends[0] <= now {
		l.ends = l.ends[1:]
	}
	end := now + int64(l.Window)
	switch {
	case l.Variants.Has("follows_clock"):
		end -= now % int64(l.Window)
	case l.fixed && len(l.ends) > 0:
		end = l.ends[0]
	}
	admitted := int64(len(l.ends)) < l.Limit
	if admitted || l.Variants.Has("refusals_count") {
		l.ends = append(l.ends, end)
	}
	return admitted
}

func (l *limiter) intruders([]history.Op, int64) []history.Op { return make([]history.Op, 2*l.Limit+2) }

// twoCounters is an approximate sliding window.
type twoCounters struct {
	limiter
	counts map[int64]int64
}

func (c *twoCounters) apply(_ *history.Op, now int64) bool {
	window := int64(c.Window)
	number, left := now/window, window-now%window
	admitted := c.counts[number-1]*left/window+c.counts[number] < c.Limit
	if admitted || c.Variants.Has("refusals_count") {
		c.counts[number]++
	}
	return admitted
}
