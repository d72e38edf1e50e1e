package results

import (
	"fmt"
	"maps"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Setting is the load that a cell ran under. Cells are matched on Subject and Setting.
type Setting struct {
	// Server is set where the run compared several.
	Server      string        `json:"server,omitempty"`
	Clients     int           `json:"clients"`
	Connections int           `json:"connections"`
	Keys        int           `json:"keys"`
	RTT         time.Duration `json:"rtt_ns"`
	// Rate is turns a second, open loop: a lock's turn is several operations. 0 is as fast as the clients go.
	Rate         int           `json:"rate"`
	Distribution string        `json:"distribution"`
	Reads        float64       `json:"reads"`
	Lease        time.Duration `json:"lease_ns,omitempty"`
	Hold         time.Duration `json:"hold_ns,omitempty"`
	Limit        int64         `json:"limit,omitempty"`
	Window       time.Duration `json:"window_ns,omitempty"`
	// HazardRate is the chance that the injected hazard strikes a round trip.
	HazardRate float64 `json:"hazard_rate,omitempty"`
}

// Cell is one strategy under load at one setting.
type Cell struct {
	Subject
	Setting
	checker.Result
	// ChargedTo is the hazard that a violation counts against, where that is not
	// the cell's own: expiry, when a client outlived its lease.
	ChargedTo history.Hazard `json:"charged_to,omitempty"`
	// Histories are the kept rounds, relative to the run's folder.
	Histories []string `json:"histories,omitempty"`

	// Requests or Duration is the size of one repeat.
	Requests int           `json:"requests,omitempty"`
	Duration time.Duration `json:"duration_ns,omitempty"`

	Counts
	// FewestRoundTrips is the least that any operation took, by its name and outcome: "release ok". Contention cannot lower it.
	FewestRoundTrips map[string]int64 `json:"fewest_round_trips,omitempty"`
	Repeats          []Repeat         `json:"repeats"`
	// Latency covers all timed operations, and LatencyByOp each kind by name.
	Latency     Latency            `json:"latency_ns"`
	LatencyByOp map[string]Latency `json:"latency_by_op_ns,omitempty"`
	// Wait runs from a client's first try at a lock until it has it. HoldsByClient counts who got it.
	Wait          *Latency `json:"wait_ns,omitempty"`
	HoldsByClient []int64  `json:"holds_by_client,omitempty"`
	// PacerLateness is how late idle clients woke for their scheduled start, at a fixed rate.
	PacerLateness *Latency `json:"pacer_lateness_ns,omitempty"`

	Figures
}

// CellKey identifies a cell across runs and shards.
type CellKey struct {
	Subject
	Setting
}

// Key identifies the cell.
func (c *Cell) Key() CellKey { return CellKey{c.Subject, c.Setting} }

// Measured reports whether the cell has a speed to show.
func (c *Cell) Measured() bool { return c.Verdict != checker.Skipped && c.Ops > 0 }

// SizeDifference says how two cells' repeats differ in size: "--duration 50ms against --requests 200".
// It is empty if they do not, or if either does not say.
func (c *Cell) SizeDifference(other *Cell) string {
	if ours, theirs := c.size(), other.size(); ours != theirs && ours != "" && theirs != "" {
		return ours + " against " + theirs
	}
	return ""
}

func (c *Cell) size() string {
	switch {
	case c.Requests > 0:
		return fmt.Sprint("--requests ", c.Requests)
	case c.Duration > 0:
		return fmt.Sprint("--duration ", c.Duration)
	}
	return ""
}

// Charged is the hazard that the cell's verdict is about.
func (c *Cell) Charged() history.Hazard {
	if c.Verdict == checker.Violation && c.ChargedTo != "" {
		return c.ChargedTo
	}
	return c.Hazard
}

// ChargedSubject is the strategy under that hazard.
func (c *Cell) ChargedSubject() Subject {
	return Subject{Workload: c.Workload, Strategy: c.Strategy, Hazard: c.Charged()}
}

// Counts are totals over a cell's timed operations. They add up across rounds and shards.
type Counts struct {
	Ops        int64 `json:"ops"`
	CheckedOps int64 `json:"checked_ops"`
	OK         int64 `json:"ok"`
	Refused    int64 `json:"refused"`
	// Failed counts give-ups, and operations that were never sent.
	Failed  int64 `json:"failed"`
	Unknown int64 `json:"unknown"`
	// Outcomes counts the answered operations by name and outcome: "release ok".
	Outcomes map[string]int64 `json:"outcomes,omitempty"`
	// Successes is what goodput counts.
	Successes int64 `json:"successes"`
	// Retries are attempts beyond an operation's first: WATCH aborts, waits for an inner lock, repeats after a lost reply.
	Retries    int64 `json:"retries"`
	RoundTrips int64 `json:"round_trips"`
	Commands   int64 `json:"commands"`
	// Bytes were sent and received by the clients.
	Bytes int64 `json:"bytes"`
	// Injected counts the times that the hazard struck.
	Injected int64 `json:"injected,omitempty"`
	// Missed counts turns of a fixed rate that were never started, because the clients fell too far behind.
	Missed int64 `json:"missed,omitempty"`
	// Outlived counts the holds that outlived their lease, and Overlapped those of them that overlapped another hold.
	Outlived   int64 `json:"outlived,omitempty"`
	Overlapped int64 `json:"overlapped,omitempty"`
	// Errors are counted by kind: "timeout", "connection", or the first word of an error reply.
	Errors map[string]int64 `json:"errors,omitempty"`
	// Busy is the time from first call to last return, over which the CPU times were taken.
	Busy      time.Duration `json:"busy_ns"`
	ClientCPU time.Duration `json:"client_cpu_ns"`
	// ServerCPU is 0 where the server would not say.
	ServerCPU time.Duration `json:"server_cpu_ns,omitempty"`
	// ServerCommands includes those inside scripts. It is counted on a private server only.
	ServerCommands int64 `json:"server_commands,omitempty"`
}

// Add adds the counts of another round or shard.
func (c *Counts) Add(other Counts) {
	c.Ops += other.Ops
	c.CheckedOps += other.CheckedOps
	c.OK += other.OK
	c.Refused += other.Refused
	c.Failed += other.Failed
	c.Unknown += other.Unknown
	c.Successes += other.Successes
	c.Retries += other.Retries
	c.RoundTrips += other.RoundTrips
	c.Commands += other.Commands
	c.Bytes += other.Bytes
	c.Injected += other.Injected
	c.Missed += other.Missed
	c.Outlived += other.Outlived
	c.Overlapped += other.Overlapped
	c.Busy += other.Busy
	c.ClientCPU += other.ClientCPU
	c.ServerCPU += other.ServerCPU
	c.ServerCommands += other.ServerCommands
	c.Outcomes = sumByKey(c.Outcomes, other.Outcomes)
	c.Errors = sumByKey(c.Errors, other.Errors)
}

func sumByKey(sums, more map[string]int64) map[string]int64 {
	if sums == nil {
		return maps.Clone(more)
	}
	for key, n := range more {
		sums[key] += n
	}
	return sums
}

// Repeat is one sample of a cell's speed.
type Repeat struct {
	Speed
	// Calibration is a fixed load that alternated with the repeat, which tells how fast the machine was then.
	Calibration *Speed `json:"calibration,omitempty"`
	// Slices are the parts of the repeat, between which rivals ran theirs. A merged run has none.
	Slices []Slice `json:"slices,omitempty"`
}

// Slice is a short stretch of load. Rivals' slices with the same repeat and cycle ran one after
// another, so their ratio is nearly free of the machine's drift.
type Slice struct {
	Cycle               int           `json:"cycle"`
	Goodput             float64       `json:"goodput"`
	ServerCPUPerOp      time.Duration `json:"server_cpu_per_op_ns,omitempty"`
	ServerCommandsPerOp float64       `json:"server_commands_per_op,omitempty"`
}

// Speed is what one stretch of load achieved.
type Speed struct {
	OpsPerSec float64 `json:"ops_per_sec"`
	Goodput   float64 `json:"goodput"`
	// VisitsPerSec is set at a fixed rate, which counts turns. A lock's turn is several operations.
	VisitsPerSec float64       `json:"visits_per_sec,omitempty"`
	P50          time.Duration `json:"p50_ns"`
	P99          time.Duration `json:"p99_ns"`
}

// Latency is a distribution of durations.
type Latency struct {
	Count int64         `json:"count"`
	P50   time.Duration `json:"p50"`
	P99   time.Duration `json:"p99"`
	P999  time.Duration `json:"p999"`
	// Max is exact, where percentiles have three significant digits.
	Max time.Duration `json:"max"`
	// HDR is the whole histogram in HdrHistogram's compressed V2 encoding.
	HDR string `json:"hdr,omitempty"`
}

// Counted reports whether the cell has its totals. Without them, 0 retries means an unknown number.
func (c *Cell) Counted() bool { return c.RoundTrips > 0 }

// Erred reports whether the cell met errors that no injected hazard explains. One that passed has met none.
func (c *Cell) Erred() bool {
	if c.Verdict == checker.Pass {
		return false
	}
	for kind := range c.Errors {
		// An injected hazard breaks connections; it never makes the server answer with an error.
		if c.Hazard == history.Contention || (kind != "timeout" && kind != "connection") {
			return true
		}
	}
	return false
}

// Outlives reports whether holders outlived their lease as a rule under plain load, so that it did not keep them apart.
// A stall of the machine catches one holder of each key at most, and a few stalls stay within a hundredth of the holds.
func (c *Cell) Outlives() bool {
	if c.Hazard != history.Contention || c.Outlived == 0 {
		return false
	}
	return c.Successes == 0 || c.Overlapped > max(int64(min(c.Keys, c.Clients-1)), (c.Successes+c.Outlived)/100)
}

// Headline is the latency that a user feels: the wait for a hold where there is one, since a refused try is quick.
func (c *Cell) Headline() Latency {
	if c.Waited() {
		return *c.Wait
	}
	return c.Latency
}

// Waited reports whether Headline is a wait.
func (c *Cell) Waited() bool { return c.Wait != nil && c.Wait.Count > 0 }
