package checker

import (
	"context"

	"github.com/atombench/atombench/history"
)

// Op is the operation that models judge.
type Op = history.Op

// Model is the sequential behaviour of one key, whose state is an S.
//
// Only Init and Step are required, and only they can bring about a pass. The
// hints make the search fast. A wrong hint can cause a false accusation, so
// compare a new one with porcupine alone on random histories.
type Model[S comparable] struct {
	// Init is the state of a missing key.
	Init S
	// Step returns the state after op, and whether op is legal in s. For an op
	// whose outcome is unknown it answers for the case that op took effect.
	// A refusal must leave the state as it is, unless RefusalsAct is set.
	Step        func(s S, op *Op, choice int) (S, bool)
	RefusalsAct bool
	// Choices is in how many ways an operation can take effect, if more than
	// one. Step is asked about each, from 0.
	Choices int
	// NotBefore is a time that must have come for s to be reached, as when an
	// unknown operation outwaited a lease. Nothing that returned earlier can follow.
	NotBefore func(s S) int64
	// Canonical drops what does not tell states apart, such as pointers.
	Canonical func(s S) S

	// Describe words a state: "held by client 3".
	Describe func(s S) string
	// Explain names the harm in op being illegal in s, and says it in a sentence.
	Explain func(s S, op *Op) (harm, sentence string)

	// Observes hints that op never changes the state. Refusals need no hint.
	Observes func(op *Op) bool
	// Interchangeable hints that op can swap places with any other of the same
	// kind, argument and reply: its client and its times make no difference.
	Interchangeable func(op *Op) bool
	// Enables hints that a write brings closer a state in which another operation is legal, as a release does for an acquire.
	Enables func(write, other *Op) bool
	// Outlook hints at what can become of an answered op from s on.
	Outlook func(s S, op *Op) Outlook
	// Anchor hints at a state that allows all that can follow op, whatever came
	// before it. A violation can then be proven without the past. It also hints
	// that an unknown allows no less for being called earlier, and that its
	// client matters only to what that same client is granted.
	Anchor func(op *Op) (S, bool)
}

// Outlook is what a model knows about an operation's future.
type Outlook uint8

// The zero Outlook promises nothing.
const (
	Open Outlook = iota
	// Forced means that if the operation is legal now, nothing is gained by placing it later.
	Forced
	// Doomed means that it is legal neither now nor after any other operations.
	Doomed
)

// Judge is a *Model or a *Parts, of any state type.
type Judge interface {
	guided(ctx context.Context, job keyJob) Result
	unaided(ctx context.Context, job keyJob) Result
}

func (m *Model[S]) step(s S, op *Op, choice int) (S, bool) {
	if m.NotBefore != nil && op.Return < m.NotBefore(s) {
		return s, false
	}
	return m.Step(s, op, choice)
}

// firstStep takes the first legal choice.
func (m *Model[S]) firstStep(s S, op *Op) (next S, choice int, legal bool) {
	for choice = range m.choices() {
		next, legal = m.step(s, op, choice)
		if legal {
			break
		}
	}
	return next, choice, legal
}

func (m *Model[S]) choices() int { return max(m.Choices, 1) }

func (m *Model[S]) observes(op *Op) bool {
	return op.Outcome == history.Refused && !m.RefusalsAct || m.Observes != nil && m.Observes(op)
}

// matters is false for an operation that can neither change nor reveal the state.
func (m *Model[S]) matters(op *Op) bool {
	return op.Outcome.Answered() || op.Outcome == history.Unknown && !m.observes(op)
}

func (m *Model[S]) outlook(s S, op *Op) Outlook {
	if m.Outlook == nil {
		return Open
	}
	return m.Outlook(s, op)
}

func (m *Model[S]) canonical(s S) S {
	if m.Canonical == nil {
		return s
	}
	return m.Canonical(s)
}

func (m *Model[S]) describe(s S) string {
	if m.Describe == nil {
		return ""
	}
	return m.Describe(s)
}

// likeness is what interchangeable operations have in common.
func (m *Model[S]) likeness(op *Op) (Op, bool) {
	like := *op
	like.Client, like.Call, like.Return = 0, 0, 0
	return like, m.Interchangeable != nil && m.Interchangeable(op)
}
