package load

import (
	"context"
	"math"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/results"
)

// Calibration enters a strategy that is timed only to tell how fast the machine is. It is not checked.
func (s *Stage) Calibration(e *client.Candidate) *Cell {
	c := s.Cell(e, history.Contention, 0)
	c.unchecked = true
	return c
}

// WarmUp runs load that is neither timed nor checked.
func (c *Cell) WarmUp(ctx context.Context, duration time.Duration) error {
	if c.ended || duration == 0 {
		return nil
	}
	total := newSample()
	err := c.stage.inRounds(ctx, c.candidate, Amount{Duration: duration}, func(ctx context.Context, part Amount) (*round, error) {
		return c.playUnchecked(ctx, part, total)
	})
	c.pace = total.speed()
	return c.survive(err)
}

// Goodput is the median of the repeats so far, or else that of the warm-up.
func (c *Cell) Goodput() float64 {
	if len(c.cell.Repeats) == 0 {
		return c.pace.Goodput
	}
	return stats.Median(c.cell.Sample(results.Goodput))
}

// ShortestSlice is the least time in which the cell's load is typical of a longer one.
func (c *Cell) ShortestSlice() time.Duration {
	const (
		// Below this, starting and stopping the clients would show.
		least = 6 * time.Millisecond
		// turns is how many each client and each key should get.
		turns = 7
		// fewestBusy allows for a lock, on which only a few clients are at work at a time.
		fewestBusy = 6
	)
	s := c.stage.setting
	// A pacer's backlog and a stall both reach further than any slice.
	if s.Rate > 0 || c.cell.Hazard != history.Contention || c.Goodput() == 0 {
		return math.MaxInt64
	}
	// The others sleep, from one slice into the next.
	busy := max(lo.CountBy(c.waits, func(w wait) bool { return w.refusals == 0 }), fewestBusy)
	needed := max(turns*max(busy, s.Keys), c.candidate.Workload.TrafficPeriod*s.Clients)
	served := time.Duration(float64(needed) / c.Goodput() * float64(time.Second))
	return max(least, served, turns*c.pace.P50, 50*s.RTT, Turnover(c.candidate, c.stage.terms(c.candidate)))
}

// Slice adds a stretch of load to the repeat under way, and checks every operation of it.
// Rivals' slices of the same cycle run one after another.
func (c *Cell) Slice(ctx context.Context, cycle int, amount Amount) error {
	if c.ended {
		return nil
	}
	if c.repeat == nil {
		c.repeat = newSample()
	}
	before, counted := *c.repeat, c.cell.Counts
	err := c.stage.inRounds(ctx, c.candidate, amount, func(ctx context.Context, part Amount) (*round, error) {
		if c.unchecked {
			return c.playUnchecked(ctx, part, c.repeat)
		}
		return c.play(ctx, part, amount.Ops == 0)
	})
	if ops := c.cell.Ops - counted.Ops; err == nil && ops > 0 {
		c.slices = append(c.slices, results.Slice{
			Cycle:               cycle,
			Goodput:             brief(stats.Ratio(float64(c.repeat.successes-before.successes), (c.repeat.elapsed - before.elapsed).Seconds())),
			ServerCPUPerOp:      (c.cell.ServerCPU - counted.ServerCPU) / time.Duration(ops),
			ServerCommandsPerOp: brief(stats.Ratio(c.cell.ServerCommands-counted.ServerCommands, ops)),
		})
	}
	return c.survive(err)
}

// brief drops the digits that would only lengthen a result file.
func brief(x float64) float64 { return math.Round(x*1000) / 1000 }

// EndRepeat makes one sample of the slices since the last one. size is what was asked for,
// and calibration is how fast the machine was meanwhile, or nil.
func (c *Cell) EndRepeat(size Amount, calibration *results.Speed) {
	if c.repeat != nil && !c.ended {
		c.cell.Requests, c.cell.Duration = size.Ops, size.Duration
		c.closeRepeat(true, calibration)
	}
}

// closeRepeat keeps a repeat that was cut short only where there is no other.
func (c *Cell) closeRepeat(whole bool, calibration *results.Speed) {
	if c.repeat != nil && c.repeat.ops > 0 {
		c.pace = c.repeat.speed()
		c.details.latency.Merge(c.repeat.latency)
		if whole || len(c.cell.Repeats) == 0 {
			c.cell.Repeats = append(c.cell.Repeats, results.Repeat{Speed: c.pace, Calibration: calibration, Slices: c.slices})
		}
	}
	c.repeat, c.slices = nil, nil
}

// Latest is the speed of the latest repeat. It is nil if nothing was done.
func (c *Cell) Latest() *results.Speed {
	if c.ended || len(c.cell.Repeats) == 0 {
		return nil
	}
	return new(c.pace)
}

func (c *Cell) playUnchecked(ctx context.Context, part Amount, total *sample) (*round, error) {
	r := c.stage.newRound(c.candidate, history.Contention, 0, part)
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	r.addTo(total)
	return r, nil
}
