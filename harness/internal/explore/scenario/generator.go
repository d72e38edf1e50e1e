// Package scenario generates scenarios from what a workload declares: walks,
// which do one operation at a time, and races. It runs nothing, and the same
// declaration always gives the same scenarios.
package scenario

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Generator makes scenarios for one strategy of one workload.
type Generator struct {
	Workload *workloads.Workload
	// Params has the usual terms, and the variants whose bounds the scenarios keep to.
	workloads.Params
	// Own are the terms that the strategy keeps by itself, which are not varied.
	Own history.Terms
	// Implements reports whether the strategy has an operation.
	Implements func(history.Kind) bool
	// WholeSeconds keeps leases and windows to whole seconds, and OnePeriod to the usual one.
	WholeSeconds, OnePeriod bool
	// Start is the clock when a scenario begins, and Horizon the most time that may pass in one. With FreeLead, its lead comes on top.
	Start    time.Time
	Horizon  time.Duration
	FreeLead bool
	// Forgets, if set, is how long after Start the strategy forgets what was written then.
	Forgets time.Duration
	// Depth multiplies the number of those that are drawn at random.
	Depth int
	// MostAmount, if set, bounds amounts and counts.
	MostAmount int64
	// Paths has a scenario for each path through the code that takes several round trips. Its race is one operation that takes it.
	Paths []workloads.Scenario
	// Lives are how long the keys last that its plainest use leaves.
	Lives []time.Duration
	// Learned is set for a workload with no model, and takes the place of what would be generated.
	Learned *Learned

	specs []*workloads.OpSpec
	// mostTries, if set, cuts a probe short.
	mostTries int64
}

type action = workloads.Action

// The arguments worth trying. Races use the first few, whose effects can cancel or just exhaust each other.
var (
	usualValues = map[workloads.ArgKind][]int64{
		workloads.NoArg:       {0},
		workloads.Combination: {0},
		// The client fills these in.
		workloads.Unique: {0},
		workloads.Held:   {0},
		// Compared as text, 10 is less than 9.
		workloads.Amount:   {1, -1, 2, -2, 7, 9, 10, -10, 100, 1_000_000, -1_000_000},
		workloads.Count:    {1, 3, 2, 5, 9, 10, 12, 19, 100, 1_000_000},
		workloads.Quantity: {1, 2, 3, 9, 10, 11, 100},
		workloads.Cost:     {1, 2, 3, 10},
	}
	racedValues = map[workloads.ArgKind]int{workloads.Amount: 3, workloads.Count: 2, workloads.Quantity: 2, workloads.Cost: 2}
	usualLimits = []int64{2, 1, 3, 9, 10}
)

// many is more than a script is likely to keep, trim to or count by itself.
const many = 300

// manyHolders is fewer, since each is a client of its own, and code may go through them all for each.
const manyHolders = 110

func (g *Generator) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(stream, 0)) }

func (g *Generator) limited() bool { return g.Workload.Has(history.Limit) }

// Base is a scenario with no actions, on the usual terms.
func (g *Generator) Base() workloads.Scenario {
	return workloads.Scenario{Period: g.periods()[0], Limit: g.limits()[0]}
}

// periods are the leases or windows worth trying, the usual one first.
func (g *Generator) periods() []time.Duration {
	usual := g.Workload.PeriodOf(g.Terms)
	switch {
	case !g.Workload.Timed() || g.OnePeriod || g.Workload.PeriodOf(g.Own) > 0:
		return []time.Duration{usual}
	case g.WholeSeconds:
		return []time.Duration{usual, 7 * time.Second, 24 * time.Hour, 150 * time.Second}
	}
	return []time.Duration{usual, 1900 * time.Millisecond, 24 * time.Hour, 7200 * time.Millisecond}
}

func (g *Generator) limits() []int64 {
	switch {
	case !g.limited():
		return []int64{0}
	case g.Own.Limit > 0:
		return []int64{g.Own.Limit}
	}
	return usualLimits
}

// ops lists the operations that the strategy has, but for the harness's own look at a TTL.
func (g *Generator) ops() []*workloads.OpSpec {
	if g.specs != nil {
		return g.specs
	}
	for kind := range g.Workload.Ops {
		if spec := &g.Workload.Ops[kind]; g.Implements(history.Kind(kind)) && spec.Name != workloads.TTL {
			g.specs = append(g.specs, spec)
		}
	}
	return g.specs
}

func (g *Generator) find(matches func(*workloads.OpSpec) bool) *workloads.OpSpec {
	specs := g.ops()
	if i := slices.IndexFunc(specs, matches); i >= 0 {
		return specs[i]
	}
	return nil
}

func (g *Generator) spec(name string) *workloads.OpSpec {
	return g.find(func(spec *workloads.OpSpec) bool { return spec.Name == name })
}

// main is the operation that the workload is about: the one that decides, or else the first.
func (g *Generator) main() *workloads.OpSpec {
	if spec := g.find(func(spec *workloads.OpSpec) bool { return spec.Decides }); spec != nil {
		return spec
	}
	return g.ops()[0]
}

func (g *Generator) values(kind workloads.ArgKind, declared []int64, period time.Duration) []int64 {
	switch {
	case kind == workloads.Lease:
		// Libraries may fix the lease for a whole hold, so it varies only from one scenario to the next.
		return []int64{period.Milliseconds()}
	case kind.IsStep() && g.Variants.Has(workloads.StepsOfOne):
		return []int64{1}
	case len(declared) > 0:
		return declared
	}
	return usualValues[kind]
}

// calls lists the ways to call an operation, the plainest first. With raced it keeps to the few values that races use.
func (g *Generator) calls(spec *workloads.OpSpec, client int, period time.Duration, raced bool) (calls []action) {
	first, second := g.values(spec.Arg, spec.Values, period), g.values(spec.Arg2, nil, period)
	if raced {
		first = first[:min(len(first), max(racedValues[spec.Arg], 1))]
		second = second[:min(len(second), 2)]
	}
	for _, arg2 := range second {
		for _, arg := range first {
			calls = append(calls, action{Client: client, Op: spec.Name, Arg: arg, Arg2: arg2})
		}
	}
	return calls
}

func (g *Generator) call(spec *workloads.OpSpec, client int, period time.Duration) action {
	return g.calls(spec, client, period, true)[0]
}

// Main is a plain call of the operation that the workload is about.
func (g *Generator) Main(s workloads.Scenario, client int) action {
	return g.call(g.main(), client, s.Period)
}

// Renewal is a plain call of the operation that keeps a hold going, if the strategy has one.
func (g *Generator) Renewal(s workloads.Scenario, client int) (action, bool) {
	spec := g.find(func(spec *workloads.OpSpec) bool {
		return spec.Hold == workloads.KeepsHold && spec.Arg == workloads.Lease
	})
	if spec == nil {
		return action{}, false
	}
	return g.call(spec, client, s.Period), true
}

// Fill does that operation n times, by clients from first on where each can hold only one.
func (g *Generator) Fill(s workloads.Scenario, first int, n int64) (actions []action) {
	if n > high && g.Own.Limit > 0 && g.TakesCost() {
		return g.spend(s, first, n)
	}
	if n > 0 && g.main().Hold == workloads.NoHold {
		repeated := g.Main(s, first)
		if n > 1 {
			repeated.Times = int(n)
		}
		return []action{repeated}
	}
	sweep := g.find(func(spec *workloads.OpSpec) bool { return spec.Sweeps })
	for i := range int(n) {
		if sweep != nil {
			actions = append(actions, slices.Repeat([]action{g.call(sweep, first+i, s.Period)}, workloads.Sweeps(g.Variants))...)
		}
		actions = append(actions, g.Main(s, first+i))
	}
	return actions
}

// TakesCost reports whether the main operation can use up several places at once.
func (g *Generator) TakesCost() bool {
	return g.main().Arg == workloads.Cost && !g.Variants.Has(workloads.StepsOfOne)
}

// spend is Fill by costs. To go beyond the limit it halves them, which takes whatever is left, to the last place.
func (g *Generator) spend(s workloads.Scenario, client int, n int64) (actions []action) {
	next := g.Main(s, client)
	if n <= s.Limit {
		next.Arg = n
		return []action{next}
	}
	for next.Arg = 1 << (bits.Len64(uint64(s.Limit)) - 1); next.Arg > 0; next.Arg /= 2 {
		actions = append(actions, next)
	}
	return append(actions, g.Main(s, client))
}

func (g *Generator) supplier() *workloads.OpSpec {
	return g.find(func(spec *workloads.OpSpec) bool { return spec.Supplies })
}

// Consumes reports whether the main operation takes what another has supplied.
func (g *Generator) Consumes() bool { return g.supplier() != nil }

// Supply gives the main operation one thing to take, if it needs any.
func (g *Generator) Supply(s workloads.Scenario, client int) []action {
	if spec := g.supplier(); spec != nil {
		return []action{g.call(spec, client, s.Period)}
	}
	return nil
}

// Natural does each operation once, in the order of declaration, with enough of anything that is counted out.
func (g *Generator) Natural(s workloads.Scenario) (actions []action) {
	for _, spec := range g.ops() {
		next := g.call(spec, 1, s.Period)
		if spec.Arg == workloads.Count && spec != g.main() {
			next.Arg = 1000
		}
		actions = append(actions, next)
	}
	return actions
}

// Repeated does the same many times over, with room for all of them.
func (g *Generator) Repeated() workloads.Scenario {
	const rounds = 40
	s := g.Base()
	if g.limited() && g.Own.Limit == 0 {
		s.Limit = rounds
	}
	s.Before = slices.Repeat(g.Natural(s), rounds)
	return g.Restrict(s)
}

func wait(d time.Duration) action { return action{Wait: d} }

// Restrict makes a scenario one that the strategy can be held to. It drops the actions
// that the strategy lacks or its variants rule out, and those beyond the horizon.
func (g *Generator) Restrict(s workloads.Scenario) workloads.Scenario {
	var rules []func([]action, action) bool
	for _, variant := range g.Workload.Variants {
		if variant.Allows != nil && g.Variants.Has(variant.Name) {
			rules = append(rules, variant.Allows)
		}
	}
	left := g.Horizon
	if g.FreeLead {
		left += s.Lead()
	}
	// keep adds an action that is allowed both when none and when all of the uncertain ones have happened.
	keep := func(kept []action, next action, context func() (certain, uncertain []action)) []action {
		if last := len(kept) - 1; next.Op == "" {
			next.Wait = min(next.Wait, left)
			left -= next.Wait
			switch {
			case next.Wait <= 0:
				return kept
			case last >= 0 && kept[last].Op == "":
				kept[last].Wait += next.Wait
				return kept
			}
			return append(kept, next)
		}
		spec := g.spec(next.Op)
		if spec == nil {
			return kept
		}
		if spec.Arg.IsStep() && g.Variants.Has(workloads.StepsOfOne) {
			next.Arg = 1
		}
		if g.MostAmount > 0 && spec.Arg.IsUnbounded() {
			next.Arg = min(max(next.Arg, -g.MostAmount), g.MostAmount)
		}
		for _, allows := range rules {
			if certain, uncertain := context(); !allows(certain, next) || !allows(slices.Concat(certain, uncertain), next) {
				return kept
			}
		}
		return append(kept, next)
	}
	before, race, after := make([]action, 0, len(s.Before)), make([]action, 0, len(s.Race)), make([]action, 0, len(s.After))
	for _, next := range s.Before {
		before = keep(before, next, func() (_, _ []action) { return before, nil })
	}
	for i, next := range s.Race {
		race = keep(race, next, func() (_, _ []action) { return before, slices.Concat(s.Race[:i], s.Race[i+1:]) })
	}
	for _, next := range s.After {
		after = keep(after, next, func() (_, _ []action) { return slices.Concat(before, after), race })
	}
	s.Before, s.Race, s.After = before, race, after
	return s
}
