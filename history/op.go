// Package history records what clients asked of a server and what they were
// told, and reads and writes those records as files.
package history

import (
	"math"
	"time"
)

// Kind identifies an operation by its place in its workload's list.
type Kind uint8

// Outcome is what a client knows about an operation's effect.
type Outcome uint8

// The zero Outcome is Unknown, which claims the least.
const (
	// Unknown may take effect, as a whole, at any time after its call, or never.
	Unknown Outcome = iota
	// OK took effect between its call and its return.
	OK
	// Refused is a definite no: lock busy, sold out, over the limit.
	Refused
	// Failed certainly had no effect, and says nothing about the state.
	Failed
)

var outcomeNames = []string{Unknown: "unknown", OK: "ok", Refused: "refused", Failed: "failed"}

func (o Outcome) String() string { return outcomeNames[o] }

// Answered reports whether the server gave a definite yes or no.
func (o Outcome) Answered() bool { return o == OK || o == Refused }

// Never is the Return of an operation whose outcome is Unknown.
const Never = math.MaxInt64

// Op is one logical operation, retries included. It holds no pointers, so the
// garbage collector skips histories of any size.
type Op struct {
	// Call and Return are nanoseconds on one clock. Equal times are concurrent.
	Call, Return int64
	Arg, Arg2    int64
	// Value and Value2 are what the reply carried, if it did.
	Value, Value2 int64
	// Key indexes History.Keys.
	Key     int32
	Client  int32
	Kind    Kind
	Outcome Outcome

	HasArg, HasValue, HasValue2 bool
}

// Header says how to read and judge the operations.
type Header struct {
	Format   int
	Workload string
	Rules
	// TimeUnit is the unit that a file said its times were in, if it did. They are read into nanoseconds.
	TimeUnit time.Duration
	// Error is the first error that no injected hazard explains. Such a history cannot pass.
	Error string
}

// Names are what a workload calls the parts of its operations.
type Names struct {
	// Kinds name what Op.Kind indexes.
	Kinds []string
	// Arg2 and Value2 name those fields of an Op, where the workload uses them.
	Arg2, Value2 string
}

// History is everything that happened to a set of keys, each of which started out missing.
type History struct {
	Header
	Names
	// Keys name what Op.Key indexes.
	Keys []string
	// States say in words how each key was left, where the workload has no model to work that out. No file holds them.
	States []string
	// ClientNames are the names that a file gave in place of some of Op.Client.
	ClientNames map[int32]string
	Ops         []Op
}
