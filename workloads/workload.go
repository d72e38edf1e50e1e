// Package workloads says what clients ask for and what answers are right: each
// workload's operations, traffic, scenarios, sequential model and audits. It
// sends no Redis command.
package workloads

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/suggest"
)

// Workload is a problem that strategies compete to solve.
type Workload struct {
	Name, Summary string
	// Unit is what goodput counts, in the plural.
	Unit string
	// Ops are its operations. A history.Kind is an index into them.
	Ops []OpSpec
	// Closing names the operation that looks at each key once the clients have finished, if there is one.
	Closing string
	// Limiter marks a workload that is judged by a limit and a window.
	Limiter bool

	// Model returns the model for one key, which may be fitted to the operations on it.
	Model func(rules history.Rules, ops []history.Op) checker.Judge
	// Audit, if set, finds what needs no search in one key's operations, given in order of call.
	Audit func(rules history.Rules, ops []history.Op) *checker.Finding

	// Traffic is one visit of one client under load. It is called over and over.
	Traffic func(c Client, p Params)
	// Scenarios are the small cases to explore, the simplest first.
	Scenarios func(p Params) []Scenario
}

// OpSpec describes an operation.
type OpSpec struct {
	Name string
	Arg  ArgKind
	// Optional marks an operation that a strategy may leave out.
	Optional bool
	// Hold is its part in holding a lock.
	Hold HoldRole
}

// ArgKind says what an operation's argument means.
type ArgKind uint8

// The kinds of argument.
const (
	NoArg ArgKind = iota
	// Amount is any integer.
	Amount
	// Count is 0 or more.
	Count
	// Quantity is 1 or more.
	Quantity
	// Lease is a duration in milliseconds.
	Lease
)

// HoldRole is an operation's part in holding a lock. A client keeps one token
// throughout a hold, and only a client that began one goes on with it.
type HoldRole uint8

// The parts of a hold.
const (
	NoHold HoldRole = iota
	BeginsHold
	KeepsHold
	EndsHold
)

// TTL is the name of the closing operation that records a key's PTTL.
const TTL = "ttl"

// All returns the built-in workloads.
func All() []*Workload {
	return []*Workload{lock(), counter(), stock(), reentrantLock(), slidingWindow(), fixedWindow(), firstVisit()}
}

// Names lists the built-in workloads.
func Names() (names []string) {
	for _, w := range All() {
		names = append(names, w.Name)
	}
	return names
}

// Find returns a built-in workload, whatever the letter case of its name.
func Find(name string) (*Workload, error) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return All()[i], nil
	}
	return nil, suggest.Unknown("workload", name, Names())
}

// OpNames lists the operations, by kind.
func (w *Workload) OpNames() (names []string) {
	for _, op := range w.Ops {
		names = append(names, op.Name)
	}
	return names
}

// Kind finds an operation by name.
func (w *Workload) Kind(name string) (history.Kind, error) {
	if i := slices.IndexFunc(w.Ops, func(op OpSpec) bool { return op.Name == name }); i >= 0 {
		return history.Kind(i), nil
	}
	return 0, suggest.Unknown(w.Name+" operation", name, w.OpNames())
}

// Holds reports whether clients hold something for a lease.
func (w *Workload) Holds() bool {
	return slices.ContainsFunc(w.Ops, func(op OpSpec) bool { return op.Hold != NoHold })
}

// DescribeCall words an operation as it is asked for: "reserve(2)".
func (w *Workload) DescribeCall(op *history.Op) string {
	switch spec := w.Ops[op.Kind]; spec.Arg {
	case NoArg:
		return spec.Name
	case Lease:
		return fmt.Sprintf("%s(%s)", spec.Name, Brief(time.Duration(op.Arg)*time.Millisecond))
	default:
		return fmt.Sprintf("%s(%d)", spec.Name, op.Arg)
	}
}

// Describe words an operation with its reply: "reserve(2) → 8, 2 reserved".
func (w *Workload) Describe(op *history.Op) string {
	reply := op.Outcome.String()
	if op.HasValue {
		reply = fmt.Sprint(op.Value)
	}
	if op.HasReserved {
		reply += fmt.Sprintf(", %d reserved", op.Reserved)
	}
	return w.DescribeCall(op) + " → " + reply
}
