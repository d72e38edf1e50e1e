// Package results holds the result document of a run: it saves and loads it, and
// says whether the run's claims held.
package results

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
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
	// Servers is set where the run compared several. Server is then the first.
	Servers []Server `json:"servers,omitempty"`
	Machine Machine  `json:"machine"`
	Shard   *Shard   `json:"shard,omitempty"`
	// Merged is the number of shards that were joined into this run. Settings are then those of one shard.
	Merged int `json:"merged_shards,omitempty"`
	// ShardsApart means that some of them had ended before others began.
	ShardsApart bool `json:"shards_apart,omitempty"`
	Time        Time `json:"time_ns"`
	// Stopped says why the run ended before all its work was done.
	Stopped string `json:"stopped,omitempty"`
	// Replayed means that the run is one saved schedule, which is its only exploration.
	Replayed bool `json:"replayed,omitempty"`
	// Bounds is absent when nothing was explored.
	Bounds *Bounds `json:"bounds,omitempty"`
	// Strict makes a caveat fail the run, as a broken claim does.
	Strict bool `json:"strict,omitempty"`

	Workloads    []Workload    `json:"workloads"`
	Strategies   []Strategy    `json:"strategies"`
	Cells        []Cell        `json:"cells"`
	Explorations []Exploration `json:"explorations"`
	Caveats      []Caveat      `json:"caveats,omitempty"`
	// Recommendations follow from the rest, and are kept for scripts. Reports work them out afresh.
	Recommendations []Recommendation `json:"recommendations"`
}

// Recommendation answers the question that a run asks of one workload.
type Recommendation struct {
	Workload string `json:"workload"`
	// Strategy is the fastest that survives the essential hazards; in a sweep, at the most settings.
	// Of those that tie, it survives the most, and then is the simplest. It is empty where the run shows no winner.
	Strategy string `json:"strategy,omitempty"`
	// TiedWith are as fast, for all that the repeats show.
	TiedWith []string `json:"tied_with,omitempty"`
	// Noisy means that the machine was too noisy to tell whether the ties are true ones.
	Noisy bool `json:"noisy,omitempty"`
	// WithRetries is the choice for clients that repeat what got no reply. It is empty where none was shown to survive that.
	WithRetries string `json:"with_retries,omitempty"`
	// Headline is the answer, and Details are the sentences that qualify it.
	Headline string   `json:"headline"`
	Details  []string `json:"details,omitempty"`
}

// Caveat is a true limit of a strategy that breaks no promise.
type Caveat struct {
	Workload string     `json:"workload"`
	Strategy string     `json:"strategy"`
	Kind     CaveatKind `json:"kind"`
	// Text is one or more whole sentences.
	Text string `json:"text"`
}

// Name is the strategy's full name: "lock/lua".
func (c Caveat) Name() string { return c.Workload + "/" + c.Strategy }

// CaveatKind says what a caveat is about.
type CaveatKind string

// The kinds of caveat.
const (
	// CaveatRange is for numbers that are exact only within a range.
	CaveatRange CaveatKind = "range"
	// CaveatLeak is for a key that never expires, or that only grows.
	CaveatLeak CaveatKind = "leak"
	// CaveatRetention is for state that is remembered only for a time.
	CaveatRetention CaveatKind = "retention"
	// CaveatUnchecked is for a result that nothing checks.
	CaveatUnchecked CaveatKind = "unchecked"
)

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

// Label names the server: "Redis 8.8.0, a cluster of 3 primaries".
func (s Server) Label() string {
	label := cmp.Or(strings.TrimSpace(words.Capitalized(s.Name)+" "+s.Version), "a server that did not give its name")
	if s.Primaries > 0 {
		label += fmt.Sprintf(", a cluster of %d primaries", s.Primaries)
	}
	return label
}

// ServerAt is what cells and explorations call the nth of several servers. It is empty where there is only one.
func (r *Run) ServerAt(n int) string {
	if len(r.Servers) == 0 {
		return ""
	}
	label := r.Servers[n].Label()
	if lo.CountBy(r.Servers, func(s Server) bool { return s.Label() == label }) > 1 {
		return fmt.Sprintf("%s #%d", label, n+1)
	}
	return label
}

// ServerLabel names the run's server, or all of them.
func (r *Run) ServerLabel() string {
	return cmp.Or(words.List(lo.Times(len(r.Servers), r.ServerAt)), r.Server.Label())
}

// Label names the machine: "2 cores of Intel Xeon, linux/amd64".
func (m Machine) Label() string {
	if m.Cores == 0 {
		return "an unrecorded machine"
	}
	return fmt.Sprintf("%s of %s, %s/%s", words.Plural(m.Cores, "core"), cmp.Or(m.CPU, "an unnamed CPU"), m.OS, m.Arch)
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
	// Preemptions is how often a schedule may interrupt a client that could go on. A hazard comes on top of them.
	Preemptions int `json:"preemptions"`
	// Schedules caps one strategy under one hazard.
	Schedules int `json:"schedules"`
	// Commands caps one operation, to catch loops.
	Commands int `json:"commands"`
	// Depth scales how many scenarios and schedules are tried.
	Depth int `json:"depth,omitempty"`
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
	// InvariantsOnly means that load checked no result of its operations, but only so many Invariants after each round.
	InvariantsOnly bool `json:"invariants_only,omitempty"`
	Invariants     int  `json:"invariants,omitempty"`
	// JudgedBy has a sentence for each term or variant that the strategy was found to have, and was then held to.
	JudgedBy []string `json:"judged_by,omitempty"`
	// Danger is a fault of the server that the strategy can set off. It is then never recommended.
	Danger string `json:"danger,omitempty"`
	// Overhead is what a library, with its proxy and its driver's pipe, adds to each operation that was timed.
	Overhead time.Duration `json:"overhead_ns,omitempty"`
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
	// Server is the one of several on which the verdict was worst.
	Server    string `json:"server,omitempty"`
	Scenarios int    `json:"scenarios,omitempty"`
	Schedules int    `json:"schedules"`
	// Operations counts those in all the schedules.
	Operations int `json:"operations,omitempty"`
	// Sampled means that the deepest schedules were a seeded sample, and not all that there are.
	Sampled bool `json:"sampled,omitempty"`
	// NotApplicable means that the hazard had nowhere to strike. The verdict is then inherited.
	NotApplicable bool `json:"not_applicable,omitempty"`
	// Inherited means that the verdict and the schedules are those of contention:
	// the hazard cannot affect the strategy, or contention alone breaks it.
	Inherited bool `json:"inherited,omitempty"`
	// Transcript is the shortest failing schedule.
	Transcript *Transcript `json:"transcript,omitempty"`
	Diagnosis  *Diagnosis  `json:"diagnosis,omitempty"`
}

// Diagnosis says why a schedule fails, and what would mend it.
type Diagnosis struct {
	// Cause says in sentences which step did the harm, and what had changed before it.
	Cause string `json:"cause,omitempty"`
	// Outcome is how the schedule went, and Possible some of the ways in which it could have gone
	// one operation at a time. Only a workload with no model has them.
	Outcome  string   `json:"outcome,omitempty"`
	Possible []string `json:"possible,omitempty"`
	// Hint names, in a sentence, an option or a workload that would accept the behaviour.
	Hint string `json:"hint,omitempty"`
	// Survivor is a built-in strategy of the same workload that survives the hazard: "lua".
	Survivor string `json:"survivor,omitempty"`
	// OneAtATime means that the strategy fails with no race between clients.
	OneAtATime bool `json:"one_at_a_time,omitempty"`
}

// Transcript is one schedule as it ran.
type Transcript struct {
	// Clients name the columns: "A", "B".
	Clients []string `json:"clients"`
	Events  []Event  `json:"events"`
	// File is the saved schedule, relative to the run's folder.
	File string `json:"file,omitempty"`
	// Driver is the command line of the program that a replay must be given again, if the strategy has one.
	Driver string `json:"driver,omitempty"`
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
	// Harmful marks the step that did the harm.
	Harmful bool `json:"harmful,omitempty"`
	// Change is what the step, or the passing of time, changed on the server: `{key}: "token1" → missing`.
	Change string `json:"change,omitempty"`
	// Calls are the commands that the step's script sent, each with its reply. Only the steps that show the fault have them.
	Calls []string `json:"calls,omitempty"`
}

// String is the event's text with its reply.
func (e Event) String() string {
	if e.Reply == "" {
		return e.Text
	}
	return e.Text + " → " + e.Reply
}
