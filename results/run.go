// Package results holds the result document of a run, and what can be computed
// from it without a server.
package results

import (
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Format is the version of result.json that this build writes.
const Format = 1

// Run is everything that one run found: the content of result.json.
type Run struct {
	Format int `json:"format"`
	// Version is the atombench build that made the run.
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
	// Command reproduces the run. It holds no secrets.
	Command []string `json:"command"`
	Seed    uint64   `json:"seed"`
	Server  Server   `json:"server"`
	Machine Machine  `json:"machine"`
	Shard   *Shard   `json:"shard,omitempty"`
	// Merged is the number of shards that were joined into this run. Settings are then those of one shard.
	Merged int `json:"merged_shards,omitempty"`
	// ShardsApart means that some of them had ended before others began.
	ShardsApart bool `json:"shards_apart,omitempty"`
	Time        Time `json:"time_ns"`
	// Stopped says why the run ended before all its work was done.
	Stopped string `json:"stopped,omitempty"`
	// Bounds is absent when nothing was explored.
	Bounds *Bounds `json:"bounds,omitempty"`

	Workloads    []Workload    `json:"workloads"`
	Strategies   []Strategy    `json:"strategies"`
	Cells        []Cell        `json:"cells"`
	Explorations []Exploration `json:"explorations"`
}

// Server is what the run was aimed at. Name and Version are empty where the server would not say.
type Server struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Private means that the run started the server itself.
	Private bool `json:"private"`
	// Primaries is the size of a cluster, and 0 for a single server.
	Primaries int `json:"primaries,omitempty"`
}

// Machine is where the load was generated.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu"`
	Cores int    `json:"cores"`
	Go    string `json:"go"`
}

// Shard is one of Count load generators, counted from 0.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Time says where the run's time went.
type Time struct {
	Total time.Duration `json:"total"`
	// Checking includes saving histories.
	Checking  time.Duration `json:"checking"`
	Exploring time.Duration `json:"exploring"`
}

// Bounds limit an exploration. A pass holds within them.
type Bounds struct {
	// Preemptions is how often a schedule may interrupt a client that could go on. A hazard counts as one.
	Preemptions int `json:"preemptions"`
	// Schedules caps one strategy under one hazard.
	Schedules int `json:"schedules"`
	// Commands caps one operation, to catch loops.
	Commands int `json:"commands"`
}

// Workload describes a workload to a reader.
type Workload struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Unit is what goodput counts, in the plural: "holds", "increments", "orders", "decisions".
	Unit string `json:"unit"`
}

// Strategy describes a strategy to a reader.
type Strategy struct {
	Workload string           `json:"workload"`
	Name     string           `json:"name"`
	Summary  string           `json:"summary"`
	Claims   []history.Hazard `json:"claims"`
	Code     []Listing        `json:"code,omitempty"`
	// NotChecked names what the strategy left out, so that the run could not exercise it.
	NotChecked []string `json:"not_checked,omitempty"`
}

// Listing is a piece of a strategy's code.
type Listing struct {
	Title string `json:"title"`
	// Language is "redis" (commands), "lua" or "yaml".
	Language string `json:"language"`
	Text     string `json:"text"`
	// SHA is set for scripts.
	SHA string `json:"sha,omitempty"`
}

// Subject is a strategy under a hazard: what a verdict is about.
type Subject struct {
	Workload string         `json:"workload"`
	Strategy string         `json:"strategy"`
	Hazard   history.Hazard `json:"hazard"`
}

// Name is the strategy's full name: "lock/lua".
func (s Subject) Name() string { return s.Workload + "/" + s.Strategy }

// Exploration is the walk of every schedule of one strategy under one hazard.
type Exploration struct {
	Subject
	checker.Result
	Schedules int `json:"schedules"`
	// Inherited means that the verdict and the schedules are those of contention:
	// the hazard cannot affect the strategy, or contention alone breaks it.
	Inherited bool `json:"inherited,omitempty"`
	// Transcript is the shortest failing schedule.
	Transcript *Transcript `json:"transcript,omitempty"`
}

// Transcript is one schedule as it ran.
type Transcript struct {
	// Clients name the columns: "A", "B".
	Clients []string `json:"clients"`
	Events  []Event  `json:"events"`
	// File is the saved schedule, relative to the run's folder.
	File string `json:"file,omitempty"`
	// Debug is the redis-cli line that steps through the script at fault. It runs in the run's folder.
	Debug string `json:"debug,omitempty"`
	// Folder stands in for the run's folder in File and Debug, and is relative to it. Only a merged run sets it.
	Folder string `json:"folder,omitempty"`
}

// EventKind says what a line of a transcript is.
type EventKind string

// The lines of a transcript.
const (
	// Called starts an operation: "acquire(1h)".
	Called EventKind = "call"
	// Sent is a command with its Reply. MULTI…EXEC is one event, with "; " between its commands.
	Sent EventKind = "command"
	// Returned ends an operation: "acquire(1h) → ok".
	Returned EventKind = "return"
	// Struck is the hazard, or time passing.
	Struck EventKind = "hazard"
)

// Everyone is the Client of an event that belongs to no column.
const Everyone = -1

// Event is a line of a transcript.
type Event struct {
	// Client indexes Transcript.Clients, or is Everyone.
	Client int       `json:"client"`
	Kind   EventKind `json:"kind"`
	Text   string    `json:"text"`
	Reply  string    `json:"reply,omitempty"`
}

// String is the event's text with its reply.
func (e Event) String() string {
	if e.Reply == "" {
		return e.Text
	}
	return e.Text + " → " + e.Reply
}
