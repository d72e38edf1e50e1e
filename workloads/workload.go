// Package workloads says what clients ask for and what answers are right. Each
// workload declares its operations, terms, variants, traffic, sequential model
// and audits, and everything else follows from that. It sends no Redis command.
package workloads

import (
	"cmp"
	"errors"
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
	// ArgName, if set, is a further name by which recipes know the argument.
	ArgName string
	// Arg2 and Value2 name an operation's second argument and second result, if any has one.
	Arg2, Value2 string
	// Closing names the operation that looks at each key once the clients have finished, if there is one.
	Closing string
	// Opening names the operation that prepares each fresh key, if there is one. No hazard strikes it.
	Opening string
	// Serial marks a workload with Invariants in place of a Model, as Custom makes one.
	// Remembers then says that what a client does may depend on what it did before.
	Serial, Remembers bool
	Invariants        []Invariant
	// Terms are those that its model is judged by. An operation whose argument is a lease brings that term by itself.
	Terms []history.Term
	// Variants are the sound variations on its rules.
	Variants []Variant
	// Resembles names other workloads with the same operations, which code may fit better.
	Resembles []string
	// Nests marks a workload in which a hold that was begun twice must be ended twice.
	Nests bool
	// NeedsValue marks a workload in which nothing is ever refused, so that only values can show a fault.
	NeedsValue bool

	// Model returns the model for one key, which may be fitted to the operations on it.
	Model func(rules history.Rules, ops []history.Op) checker.Judge
	// Audit, if set, finds what needs no search in one key's operations, given in order of call.
	Audit func(rules history.Rules, ops []history.Op) *checker.Finding
	// Traffic is one turn of one client under load. It is called over and over.
	Traffic func(c Client, p Params)
	// TrafficPeriod is how many turns each client takes before traffic that comes in phases starts over. A round is no shorter than that.
	TrafficPeriod int
	// Drain, if set, takes everything out of one key once the clients have finished, to see what is missing.
	Drain func(p Params, do func(kind history.Kind, arg int64) history.Outcome)
	// Scenarios, if set, are explored ahead of those that are generated from the operations.
	Scenarios func(p Params) []Scenario
}

// All returns the built-in workloads.
func All() []*Workload {
	return []*Workload{
		lock(),
		counter(),
		stock(),
		reentrantLock(),
		slidingWindow(),
		fixedWindow(),
		firstVisit(),
		tokenBucket(),
		semaphore(),
		queue(),
	}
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
	if strings.EqualFold(name, CustomName) {
		return nil, errors.New("the workload custom exists only in a recipe, which declares its operations; bench init custom writes one")
	}
	return nil, suggest.Unknown("workload", name, append(Names(), CustomName))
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

// Has reports whether the workload is judged by a term. One that has no lease
// or window keeps its state for good, and so is judged by retention.
func (w *Workload) Has(term history.Term) bool {
	switch {
	case slices.Contains(w.Terms, term):
		return true
	case term == history.Lease:
		return slices.ContainsFunc(w.Ops, func(op OpSpec) bool { return op.Arg == Lease })
	}
	return term == history.Retention && !w.Timed()
}

// Timed reports whether its rules involve time, by a lease or a window.
func (w *Workload) Timed() bool { return w.Has(history.Lease) || w.Has(history.Window) }

// Period is the term that a stall is measured against: the window, or else the lease.
func (w *Workload) Period() history.Term {
	if w.Has(history.Window) {
		return history.Window
	}
	return history.Lease
}

// PeriodOf is the length of that term.
func (w *Workload) PeriodOf(terms history.Terms) time.Duration {
	return time.Duration(terms.Get(w.Period()))
}

// NewHistory starts an empty history, which keeps only the terms that the workload is judged by.
func (w *Workload) NewHistory(rules history.Rules) *history.History {
	for _, term := range []history.Term{history.Limit, history.Window} {
		if !w.Has(term) {
			rules.Terms = rules.With(term, 0)
		}
	}
	return &history.History{Header: history.Header{Workload: w.Name, Rules: rules}, Names: w.names()}
}

func (w *Workload) names() history.Names {
	return history.Names{Kinds: w.OpNames(), Arg2: w.Arg2, Value2: w.Value2}
}

// Valid finds mistakes in a declaration.
func (w *Workload) Valid() error {
	const mostKinds = 256
	switch {
	case w.Name == "":
		return errors.New("a workload needs a Name")
	case w.Model == nil && !w.Serial:
		return fmt.Errorf("workload %s needs a Model", w.Name)
	case len(w.Ops) == 0 || len(w.Ops) > mostKinds:
		return fmt.Errorf("workload %s needs from 1 to %d Ops", w.Name, mostKinds)
	}
	for kind, op := range w.Ops {
		switch {
		case op.Name == "" || slices.Index(w.OpNames(), op.Name) != kind:
			return fmt.Errorf("workload %s: each of Ops needs a name of its own, and number %d has %q", w.Name, kind, op.Name)
		case op.Arg2 != NoArg && (op.Arg == NoArg || w.Arg2 == ""):
			return fmt.Errorf("workload %s: %s has a second argument, so it needs a first, and the workload an Arg2", w.Name, op.Name)
		}
	}
	if _, err := w.Kind(cmp.Or(w.Closing, w.Ops[0].Name)); err != nil {
		return fmt.Errorf("workload %s: Closing: %w", w.Name, err)
	}
	return nil
}
