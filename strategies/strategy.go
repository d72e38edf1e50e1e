// Package strategies says how each operation of a workload is done on Redis.
// It never judges: the same code is timed, faulted and explored by the harness.
package strategies

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Strategy is one way of doing a workload's operations.
type Strategy struct {
	Workload, Name string
	// Declares is the workload itself, for a strategy that brings its own.
	Declares *workloads.Workload
	// Summary says how it works, in a line.
	Summary string
	// Claims are the hazards that it should survive. They decide the exit status, never a verdict.
	Claims []history.Hazard
	// Ops implement the workload's operations, by name. The closing "ttl"
	// operation may be left to the harness, which sees what keys must expire.
	Ops Ops
	// Variants are the sound variations on the workload's rules that it declares. The harness finds most by itself.
	Variants history.Variants
	// Terms, where set, are the code's own lease, window, limit or retention, to hold it to.
	Terms history.Terms
	// Seconds means that it takes durations in seconds, so they are rounded up to whole ones.
	Seconds bool

	// Needs lists what the server must have. Otherwise the strategy is skipped.
	Needs []Need
	// Scripts is the Lua that it runs.
	Scripts []Script
	// Load prepares a server, or each primary of a cluster, before any operation.
	// A function library's name must start with the namespace, so that it is removed afterwards.
	Load func(conn redis.Conn, namespace string) error
	// Stateful marks a strategy that leaves state on its connection between
	// round trips (WATCH) or blocks it (WAIT), and so cannot share one.
	Stateful bool
	// NeedsReplica marks a strategy that only makes sense on a primary with a replica.
	NeedsReplica bool
	// NeedsNodes marks a strategy that uses Env.Nodes, and is skipped with fewer than three.
	NeedsNodes bool
	// PrivateKeys marks a strategy with keys that contain Request.Key and do not start with it.
	// They cannot be tidied away, so it runs on private servers only.
	PrivateKeys bool
	// ServerClock asks exploration to leave the server's clock alone, and to wait in real time. That is slow and
	// sees less, so it is only for code that takes its time from neither Env nor the server, as from time.Now.
	ServerClock bool

	// Commands shows what each operation sends, by name, for a reader: a line for
	// each round trip, with "; " between its commands and any remark after "  # ".
	Commands map[string]string
	// BuiltIn marks one of the catalogue. The project's tests search those more deeply, so a run need not.
	BuiltIn bool
	// Recipe is where it was loaded from, if it was.
	Recipe *Source
	// Library is set by package proxy, for a client library that makes its own connections.
	Library Library
}

// Foreign reports whether it is a recipe or a library: code whose errors are its user's to mend, and whose scripts must be rehearsed.
func (s *Strategy) Foreign() bool { return s.Recipe != nil || s.Library != nil }

// Library is what is known of a client library behind a proxy.
type Library interface {
	// Driver is the command line of the program that calls it, or is empty for one in this process.
	Driver() string
	// Failed ends, with a cause, once it has done something that it cannot be judged after.
	Failed() context.Context
	// Scripts lists the Lua that it has run in the run with that namespace.
	Scripts(namespace string) []Script
	// Overhead is how long an operation takes besides its round trips to the server.
	Overhead() time.Duration
}

// Source is a file with its content.
type Source struct {
	Path, Text string
	// Scripts are the Lua files that a recipe names.
	Scripts []Source
}

// Ops are a strategy's operations by name.
type Ops map[string]Op

// Op does one logical operation. Many clients call it at once, each with its own Env.
//
// An error makes the outcome unknown, unless it wraps ErrGaveUp.
type Op func(env *Env, req *Request) (Reply, error)

// ErrGaveUp ends an operation that certainly had no effect.
var ErrGaveUp = errors.New("gave up")

// Env is one client's view of the world. A strategy that takes its connections,
// time and randomness from here can be explored deterministically.
type Env struct {
	// Conn is the client's own connection. After an error it is redialled on its next use.
	Conn redis.Conn
	// Nodes has a connection to each independent server, Conn first, for a strategy with NeedsNodes.
	Nodes []redis.Conn
	// Dial gives a further connection, for libraries that bring a pool. Closing it keeps it for reuse.
	Dial  func() (redis.Conn, error)
	Now   func() time.Time
	Sleep func(time.Duration)
	// Retry counts an aborted attempt (the first is 1), backs off with jitter, and reports whether to try again.
	Retry func(attempt int) bool
	Rand  *rand.Rand
	// Has reports whether the server has a capability that the strategy's Needs name.
	Has func(*Capability) bool
	// Namespace is the one that Strategy.Load was given.
	Namespace string
	// Memory is the client's own, for what it must remember from one operation to the next. It starts out nil.
	Memory map[string]string
}

// Request is one operation to do. It is only valid during the call.
type Request struct {
	// Key ends in a hash tag, so Key+":more" shares its cluster slot. A strategy writes only keys that start with it.
	Key string
	// Owner is a random token, fresh for each hold of a lock and the same throughout it.
	Owner string
	// Arg is an amount, a quantity, or a lease in milliseconds.
	Arg, Arg2 int64
	// Terms are the Lease, Limit and Window to keep.
	history.Terms
	// Serial is unique to the operation among all on its key, and the same when it is repeated after a lost reply.
	Serial uint64
}

// ID is Serial as text.
func (r *Request) ID() string { return strconv.FormatUint(r.Serial, 10) }

// Reply is the answer to an operation. The zero value is a plain "ok".
type Reply struct {
	Refused bool
	// Silent means that the code does not say whether it succeeded.
	Silent bool
	// Value2 is the workload's second result, if it has one.
	Value, Value2       int64
	HasValue, HasValue2 bool
	// Text is a result that is no number. Only a workload with no model can judge it.
	Text string
	// RetryAfter, on a refusal, bounds how long the client waits before it asks again.
	RetryAfter time.Duration
}

// Script is a piece of Lua, as the server gets it.
type Script struct {
	// Name is a file name: "lock_release.lua".
	Name   string
	Source string
	SHA    string
}

// Need is met by a server that has any one of its capabilities.
type Need []*Capability

// Capability is something that only some servers can do. It is detected by trying it.
type Capability struct {
	// Name is the command, and Since the versions that have it: "Redis 8.4 or Valkey 8.1".
	Name, Since string
	// Try returns an error reply if the server lacks it. It may write to key.
	Try func(conn redis.Conn, key string) error
}
