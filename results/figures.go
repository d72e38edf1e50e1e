package results

import (
	"cmp"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/stats"
)

// Figures are derived from a cell's Counts and Repeats by Cell.Derive.
type Figures struct {
	// OpsPerSec and Goodput are medians of the repeats.
	OpsPerSec float64 `json:"ops_per_sec"`
	Goodput   float64 `json:"goodput"`
	// GoodputInterval is absent with a single repeat.
	GoodputInterval *Interval `json:"goodput_interval,omitempty"`

	RoundTripsPerOp float64 `json:"round_trips_per_op"`
	RetriesPerOp    float64 `json:"retries_per_op"`
	CommandsPerOp   float64 `json:"commands_per_op"`
	BytesPerOp      float64 `json:"bytes_per_op"`
	// AttemptsPerSuccess is all operations and their retries, over what goodput counts. It is 0 where nothing succeeded.
	AttemptsPerSuccess float64 `json:"attempts_per_success"`

	ClientCPUPerOp time.Duration `json:"client_cpu_per_op_ns"`
	// ServerCPUPerOp is 0 where the server would not say.
	ServerCPUPerOp time.Duration `json:"server_cpu_per_op_ns,omitempty"`
	// ServerCommandsPerOp includes those inside scripts. It is 0 where they were not counted.
	ServerCommandsPerOp float64 `json:"server_commands_per_op,omitempty"`

	// Fairness is Jain's index of HoldsByClient: 1 when all clients hold equally often, 1/n when one has every hold.
	Fairness float64 `json:"fairness,omitempty"`
	// LimitedBy is empty where the server would not say how busy it was.
	LimitedBy Bottleneck `json:"limited_by,omitempty"`
	// RateHeld is absent unless the cell ran at a fixed rate.
	RateHeld *bool `json:"rate_held,omitempty"`
}

// Bottleneck is what kept a cell from going faster.
type Bottleneck string

// The bottlenecks, as told from CPU time.
const (
	// ByServer means that the server kept a core busy.
	ByServer Bottleneck = "server"
	// ByGenerator means that the server had time to spare while the load generator kept a core busy.
	ByGenerator Bottleneck = "generator"
	// ByWaiting means that neither was busy: the time went on round trips, back-off or other programs.
	ByWaiting Bottleneck = "waiting"
	// ByRate means that a fixed rate was held.
	ByRate Bottleneck = "rate"
)

const (
	// busyShare is the share of one core from which a process counts as having no time to spare.
	busyShare = 0.85
	// heldShare is the share of a fixed rate that counts as holding it.
	heldShare = 0.95
)

// Derive fills the cell's Figures.
func (c *Cell) Derive() {
	c.Figures = Figures{
		OpsPerSec:           stats.Median(c.Sample(OpsPerSec)),
		Goodput:             stats.Median(c.Sample(Goodput)),
		RoundTripsPerOp:     stats.Ratio(c.RoundTrips, c.Ops),
		RetriesPerOp:        stats.Ratio(c.Retries, c.Ops),
		CommandsPerOp:       stats.Ratio(c.Commands, c.Ops),
		BytesPerOp:          stats.Ratio(c.Bytes, c.Ops),
		AttemptsPerSuccess:  stats.Ratio(c.Ops+c.Retries, c.Successes),
		ClientCPUPerOp:      time.Duration(stats.Ratio(int64(c.ClientCPU), c.Ops)),
		ServerCPUPerOp:      time.Duration(stats.Ratio(int64(c.ServerCPU), c.Ops)),
		ServerCommandsPerOp: stats.Ratio(c.ServerCommands, c.Ops),
		Fairness:            jainIndex(c.HoldsByClient),
	}
	if len(c.Repeats) > 1 {
		low, high, confidence := stats.MedianInterval(c.Sample(Goodput))
		c.GoodputInterval = &Interval{Low: low, High: high, Confidence: confidence}
	}
	if c.Rate > 0 && c.Measured() {
		c.RateHeld = new(c.Missed == 0 && stats.Median(c.Sample(Visits)) >= heldShare*float64(c.Rate))
	}
	c.LimitedBy = c.bottleneck()
}

// Sample lists one measure of each repeat. A cell that records no repeats has its own figures as its only one.
func (c *Cell) Sample(measure func(Speed) float64) []float64 {
	if len(c.Repeats) == 0 {
		return []float64{measure(Speed{OpsPerSec: c.OpsPerSec, Goodput: c.Goodput, P50: c.Latency.P50, P99: c.Latency.P99})}
	}
	return lo.Map(c.Repeats, func(r Repeat, _ int) float64 { return measure(r.Speed) })
}

// Goodput, OpsPerSec, Visits and P99 are measures for Cell.Sample. P99 is in nanoseconds.
func Goodput(s Speed) float64   { return s.Goodput }
func OpsPerSec(s Speed) float64 { return s.OpsPerSec }
func Visits(s Speed) float64    { return cmp.Or(s.VisitsPerSec, s.OpsPerSec) }
func P99(s Speed) float64       { return float64(s.P99) }

func (c *Cell) bottleneck() Bottleneck {
	switch {
	case c.RateHeld != nil && *c.RateHeld:
		return ByRate
	case c.ServerCPU == 0:
		return ""
	case stats.Ratio(c.ServerCPU, c.Busy) >= busyShare:
		return ByServer
	case stats.Ratio(c.ClientCPU, c.Busy) >= busyShare:
		return ByGenerator
	}
	return ByWaiting
}

func jainIndex(shares []int64) float64 {
	var sum, squares float64
	for _, share := range shares {
		sum += float64(share)
		squares += float64(share) * float64(share)
	}
	return stats.Ratio(sum*sum, float64(len(shares))*squares)
}

// Interval holds the true median with the stated confidence.
type Interval struct {
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Confidence float64 `json:"confidence"`
}
