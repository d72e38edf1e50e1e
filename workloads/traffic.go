package workloads

import (
	"math/rand/v2"
	"time"

	"github.com/atombench/atombench/history"
)

// Params shape a workload's traffic and scenarios.
type Params struct {
	// Clients share Keys contended keys.
	Clients, Keys int
	// Reads is the share of turns that only read.
	Reads float64
	// Hold is how long a client works while it holds something.
	Hold time.Duration
	history.Terms
	Variants history.Variants
	// Early and Late are how far before or after the end of a lease or window
	// a scenario must act for the answer to be beyond doubt.
	Early, Late time.Duration
}

// Client is what traffic drives: one of the clients of a round of load.
type Client interface {
	// Pick chooses one of the contended keys.
	Pick() Key
	// Current reports whether the key is still contended.
	Current(key Key) bool
	// Replace puts a fresh key in the place of one that is used up.
	Replace(key Key)
	// Do does an operation and records it. One that is not done, because the
	// round is over or the strategy leaves it out, is Failed.
	Do(key Key, kind history.Kind, arg int64) history.Outcome
	// Call is Do for traffic that needs a second argument or the reply. It takes the operation's
	// Kind, Arg and Arg2, and returns it as it was recorded.
	Call(key Key, op history.Op) history.Op
	// SetUp has the first client to pick a key prepare it, and reports whether that is done.
	// A key that prepare fails on is replaced.
	SetUp(key Key, prepare func() bool) bool
	// Score counts one unit of goodput.
	Score()
	// Pause sleeps.
	Pause(d time.Duration)
	// Backoff waits after that many refusals in a row, and reports whether the round goes on.
	Backoff(refusals int) bool
	Rand() *rand.Rand
}

// Key is one of the contended keys.
type Key struct {
	// Slot is its place among them, and ID tells it from the keys that had the place before.
	Slot, ID int32
	// Arrival is how many turns picked it before this one.
	Arrival int32
}

// decide does an operation for which any answer counts as goodput.
func decide(c Client, key Key, kind history.Kind) {
	if c.Do(key, kind, 0).Answered() {
		c.Score()
	}
}
