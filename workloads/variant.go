package workloads

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// Variant is a sound variation on a workload's rules. Its model and traffic look for the name in their rules.
//
// A strategy is judged by a variant if it declares it, if Shows says so or, where
// there is no Shows, if the strategy's answers fit the rules only with it.
type Variant struct {
	Name history.Variant
	// Says is a sentence for reports: "A renewal adds to the time left."
	Says string
	// A recipe declares it by giving its Option the value On, and the plain rule by Off.
	Option, On, Off string
	// Asked marks a variant that some would call a bug, so that it is never assumed.
	Asked bool
	// Shows recognises the variant from a few operations.
	Shows func(Trial) bool
	// Allows, if set, says whether the variant's code may be asked for an action after those.
	Allows func(done []Action, next Action) bool
}

// Trial tries a strategy from outside.
type Trial interface {
	// Do does the actions in turn, on a fresh key. An operation that ends in an error has an unknown outcome.
	Do(actions ...Action) []history.Op
	// Terms are those that the strategy is given, or keeps by itself.
	Terms() history.Terms
	// Silent reports whether an operation never says if it succeeded.
	Silent(op string) bool
}

// The variants that follow from a workload's kinds of term and argument.
const (
	// StepsOfOne is for code that takes no amount or quantity.
	StepsOfOne history.Variant = "steps_of_one"
	// Margin lets a lease or window last up to a second longer.
	Margin history.Variant = "margin"
	// Seconds lets it be off by up to a second either way.
	Seconds history.Variant = "seconds"
	// CallerClock is for code that counts from when its caller read the clock, however late the command arrives.
	CallerClock history.Variant = "caller_clock"
	// ReapedTwice is for code whose sweeping operation first only marks a lapsed hold, and takes it back the next time.
	ReapedTwice history.Variant = "reaped_twice"
)

// AllVariants adds those to the workload's own.
func (w *Workload) AllVariants() []Variant {
	all := slices.Clone(w.Variants)
	add := func(v Variant) {
		if !slices.ContainsFunc(all, func(own Variant) bool { return own.Name == v.Name }) {
			all = append(all, v)
		}
	}
	if slices.ContainsFunc(w.Ops, func(op OpSpec) bool { return op.Arg.IsStep() }) {
		add(Variant{Name: StepsOfOne, Says: "It goes in steps of one, since it is given no amount.", Shows: never})
	}
	if w.Timed() {
		period := string(w.Period())
		add(Variant{Name: Margin, Says: "Its " + period + " may last up to a second longer than asked, which is a margin."})
		add(Variant{Name: Seconds, Says: "It counts time in whole seconds, so its " + period + " may be off by up to one."})
		add(Variant{Name: CallerClock, Shows: never})
	}
	return all
}

// never is the Shows of a variant that the harness recognises by itself, from the commands.
func never(Trial) bool { return false }
