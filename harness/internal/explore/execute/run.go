package execute

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
)

// Run is the record of one schedule.
type Run struct {
	// Schedule is what was asked for, and Points what was done.
	Schedule schedule.Schedule
	Points   []schedule.Point
	// Diverged is set if a move could not be made, or the race needed more moves than were given.
	Diverged bool

	Key   string
	Terms history.Terms
	// Start is the clock at the operations' time 0.
	Start time.Time
	Ops   []history.Op
	// Details has one for each of Ops, and Waits lists the time that went by, if the workload has no model.
	Details []Detail
	Waits   []Wait
	// Paths are those of several round trips that a walk has taken.
	Paths []PathTaken
	// Deadlines are the expiries that were set and not reached, in milliseconds since 1970.
	Deadlines []int64
	// Renewals are those that a library made by itself.
	Renewals []history.Op
	// Length counts the events, which are kept only if the run was observed.
	Length int
	Events []Event
	// Repeated indexes the operation that lost a reply, or is -1.
	Repeated int
	// Alone indexes the operations that gave up with nobody else at work.
	Alone []int
	// Outvoted indexes the refusals that may only mean that no majority of nodes was to be had.
	Outvoted []int
	// NodeIsCut is set once a node has become unreachable.
	NodeIsCut bool
	// Unaged is set if time passed for all but a stream's pending entries, so that the history says nothing.
	Unaged bool
	// lagged is set if a library timed out with no stall to explain it, as on a busy machine.
	lagged bool
	// Fault is the first error that no hazard explains, or a strategy that cannot go on.
	Fault error
	// Result is for whoever judges the run. So is Culprit, which indexes Ops where there is no model to give a counterexample.
	Result  checker.Result
	Culprit int

	Traits
	// Passed is how much time was let go by.
	Passed time.Duration
}

// Traits are what a run shows of how a strategy works.
type Traits struct {
	// Expires is set if it gave a key an expiry. It may also read the client's clock, or the server's.
	Expires, CallerClock, ServerClock bool
	// SpansNodes is set if it used more than one node.
	SpansNodes bool
	// Watchdog is set if it renewed a hold by itself.
	Watchdog bool
	// Silent has a bit for each kind of operation that did not say whether it succeeded.
	Silent uint64
	// Beyond names something whose time the clock could not pass.
	Beyond string
}

// Timed reports whether time can make any difference to the strategy.
func (t Traits) Timed() bool { return t.Expires || t.CallerClock || t.ServerClock || t.Beyond != "" }

// NotTested is the verdict where the time of what Beyond names could not be passed.
func (t Traits) NotTested() checker.Result {
	return checker.Result{Verdict: checker.Undecided, Explanation: "not tested: exploration cannot pass the time for " + t.Beyond}
}

// Add joins what another run has shown.
func (t *Traits) Add(other Traits) {
	t.Expires = t.Expires || other.Expires
	t.CallerClock = t.CallerClock || other.CallerClock
	t.ServerClock = t.ServerClock || other.ServerClock
	t.SpansNodes = t.SpansNodes || other.SpansNodes
	t.Watchdog = t.Watchdog || other.Watchdog
	t.Silent |= other.Silent
	t.Beyond = max(t.Beyond, other.Beyond)
}

// Followed is the whole schedule that the run followed.
func (r *Run) Followed() schedule.Schedule {
	return schedule.Schedule{Scenario: r.Schedule.Scenario, Moves: schedule.Moves(r.Points), Failover: r.Schedule.Failover}
}

// Event is one thing that happened. It is put into words only if the run is shown.
type Event struct {
	Kind results.EventKind
	// Client is 0 for what happens to everyone.
	Client int
	// At is the time since the start.
	At time.Duration
	// Op is the operation that is called or has returned, and Token its owner token.
	Op    history.Op
	Token string
	// Text is its result, if that is no number.
	Text string
	// Commands were sent, and got the Reply.
	Commands []wire.Command
	Reply    any
	// Calls are what their scripts sent, if the run observed every step.
	Calls []clock.Call
	// Node is the one that was sent to or struck, counted from 1, where that matters.
	Node int
	// Background marks commands that a library sent by itself, outside any operation.
	Background bool
	// Hazard struck, or time passed: By says how much.
	Hazard history.Hazard
	By     time.Duration
	// State is the keys afterwards, if the run observed them.
	State State
}

// Mark replaces the run's key in a text with a name that is the same for every run.
func (r *Run) Mark(text string) string { return strings.ReplaceAll(text, r.Key, client.KeyMark) }

// FinalState is the keys as they were last observed.
func (r *Run) FinalState() State {
	for _, event := range slices.Backward(r.Events) {
		if event.State != nil {
			return event.State
		}
	}
	return nil
}

// ChangedLast reports whether the last look at the keys differed from the one before.
func (r *Run) ChangedLast() bool {
	looks := slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.State == nil })
	return len(looks) > 1 && !slices.Equal(looks[len(looks)-1].State, looks[len(looks)-2].State)
}

// Words are a command's name and arguments as text.
func Words(c wire.Command) []string {
	words := []string{c.Name}
	for _, arg := range c.Args {
		if bytes, is := arg.([]byte); is {
			arg = string(bytes)
		}
		words = append(words, fmt.Sprint(arg))
	}
	return words
}
