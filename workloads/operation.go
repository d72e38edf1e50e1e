package workloads

import (
	"fmt"
	"time"

	"github.com/atombench/atombench/history"
)

// OpSpec describes an operation.
type OpSpec struct {
	Name      string
	Arg, Arg2 ArgKind
	// Values, if set, are the arguments worth exploring, in place of those usual for its kind. The first few are raced.
	Values []int64
	// Params are what an argument of the kind Combination chooses from.
	Params []Param
	// Optional marks an operation that a strategy may leave out.
	Optional bool
	// Reads marks one that changes nothing and answers with a value.
	Reads bool
	// Decides marks one whose yes or no is the point of it, so that a strategy must say which it was.
	Decides bool
	// Yields marks one whose success means nothing without its value.
	Yields bool
	// Supplies marks one that adds what the deciding operation takes, which is refused until then.
	Supplies bool
	// Sweeps marks one that takes back lapsed holds, so that it comes before each look at what is free.
	Sweeps bool
	// Hold is its part in holding something.
	Hold HoldRole
	// Nests marks one that begins a hold, and that a holder may do again to hold it once more.
	Nests bool
	// Afresh marks the beginning of a hold that never nests: the client abandons any that it has, and draws a new token.
	Afresh bool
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
	// Combination numbers a choice of one value for each of the operation's Params, from 0.
	Combination
	// Cost is 1 or more, and 1 where a history leaves it out.
	Cost
	// Unique is a number from 1 up that no other operation on the key has. The harness chooses it.
	Unique
	// Held is the value that the client's hold began with. The harness fills it in.
	Held
)

// IsStep reports whether the argument says by how much to change something, so that code without it goes by one.
func (k ArgKind) IsStep() bool { return k == Amount || k == Quantity || k == Cost }

// IsUnbounded reports whether the argument may be any size, with no limit or supply to refuse it by.
func (k ArgKind) IsUnbounded() bool { return k == Amount || k == Count }

// HoldRole is an operation's part in a hold, as of a lock. A client keeps one
// token throughout a hold, and only a client that began one goes on with it.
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

// Holding is what a client remembers between operations: how many times over it holds something, as far as it knows.
type Holding struct{ depth int }

// Any reports whether the client is in the middle of a hold.
func (h Holding) Any() bool { return h.depth > 0 }

// Allows reports whether the client has any business doing the operation.
func (h Holding) Allows(spec *OpSpec) bool { return h.Any() || spec.Hold <= BeginsHold }

// After is what the client knows once the operation has had that outcome. With no answer it starts afresh.
func (h Holding) After(spec *OpSpec, outcome history.Outcome) Holding {
	switch {
	case !outcome.Answered(), outcome == history.Refused && (spec.Hold == EndsHold || spec.Afresh):
		return Holding{}
	case outcome == history.OK && spec.Hold == BeginsHold && (spec.Nests || h.depth == 0):
		h.depth++
	case outcome == history.OK && spec.Hold == EndsHold:
		h.depth--
	}
	return h
}

// DescribeCall words an operation as it is asked for: "reserve(2)".
func (w *Workload) DescribeCall(op *history.Op) string {
	switch spec := &w.Ops[op.Kind]; {
	case spec.Arg == NoArg:
		return spec.Name
	case spec.Arg == Combination:
		return fmt.Sprintf("%s(%s)", spec.Name, spec.describeChosen(op.Arg))
	case spec.Arg2 == NoArg:
		return fmt.Sprintf("%s(%s)", spec.Name, spec.Arg.describe(op.Arg))
	default:
		return fmt.Sprintf("%s(%s, %s)", spec.Name, spec.Arg.describe(op.Arg), spec.Arg2.describe(op.Arg2))
	}
}

func (k ArgKind) describe(arg int64) string {
	if k == Lease {
		return Brief(time.Duration(arg) * time.Millisecond)
	}
	return fmt.Sprint(arg)
}

// Describe words an operation with its reply: "reserve(2) → 8, 2 reserved".
func (w *Workload) Describe(op *history.Op) string {
	reply := op.Outcome.String()
	if op.HasValue {
		reply = fmt.Sprint(op.Value)
	}
	if op.HasValue2 {
		reply += fmt.Sprintf(", %d %s", op.Value2, w.Value2)
	}
	return w.DescribeCall(op) + " → " + reply
}

// DescribeWith is Describe for an operation whose result may be a text, and not a number.
func (w *Workload) DescribeWith(op *history.Op, text string) string {
	if text == "" || op.Outcome != history.OK {
		return w.Describe(op)
	}
	return w.DescribeCall(op) + " → " + Abridged(text)
}
