package scenario

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Learned is what a survey found worth trying in a workload with no model, whose declaration says too little for that.
type Learned struct {
	// Races are of one operation, which comes first, or of several.
	Races, Contests []workloads.Scenario
	// Waits are those that outlast something, the shortest first.
	Waits []time.Duration
}

// Observer is the client that looks at the state, and prepares it.
const Observer = 9

// Look is the action that observes the state.
func (g *Generator) Look() action { return action{Client: Observer, Op: g.Workload.Closing} }

// work lists the operations that clients race.
func (g *Generator) work() (specs []*workloads.OpSpec) {
	for kind := range g.Workload.Ops {
		if g.Workload.IsWork(history.Kind(kind)) {
			specs = append(specs, &g.Workload.Ops[kind])
		}
	}
	return specs
}

// Watched is a walk that looks at the state before the actions, and after each.
func (g *Generator) Watched(actions ...action) workloads.Scenario {
	s := g.Base()
	s.Before = []action{g.Look()}
	for _, next := range actions {
		s.Before = append(s.Before, next, g.Look())
	}
	return g.Restrict(s)
}

// SingleWalks have each call by itself.
func (g *Generator) SingleWalks() (walks []workloads.Scenario) {
	for _, spec := range g.work() {
		for arg := range spec.Combinations() {
			walks = append(walks, g.Watched(action{Client: 1, Op: spec.Name, Arg: arg}))
		}
	}
	return walks
}

// Repetitions repeat each operation so many times, with one choice of its params and with all in turn.
func (g *Generator) Repetitions(times int) (walks []workloads.Scenario) {
	for _, spec := range g.work() {
		for _, calls := range slices.Compact([]int64{1, spec.Combinations()}) {
			burst := make([]action, times)
			for i := range burst {
				burst[i] = action{Client: 1 + i%2, Op: spec.Name, Arg: int64(i) % calls}
			}
			walks = append(walks, g.Watched(burst...))
		}
	}
	return walks
}

// Sequels follow the start of a long walk, and nearly all of it, with another operation, which may act on what has built up.
func (g *Generator) Sequels(long workloads.Scenario) (walks []workloads.Scenario) {
	repeated := slices.DeleteFunc(slices.Clone(long.Before), func(a action) bool { return a.Client == Observer })
	for _, spec := range g.work() {
		if spec.Name == repeated[0].Op {
			continue
		}
		for _, length := range []int{len(repeated) / 10, len(repeated) - 1} {
			other := action{Client: 2 - length%2, Op: spec.Name}
			walks = append(walks, g.Watched(append(repeated[:length:length], other, repeated[length], other)...))
		}
	}
	return walks
}

// RandomWalks are mostly short, and have some of the waits if there are any.
func (g *Generator) RandomWalks(waits []time.Duration) (walks []workloads.Scenario) {
	random := g.random(uint64(len(waits)))
	for range 60 * g.Depth * min(len(g.work())+1, 5) {
		var actions []action
		var used []string
		// Operations meet only if they are about the same things, so most walks keep to values that they have used.
		loyalty := pick(random, []float64{0, 0.5, 0.9})
		specs := g.work()
		if random.IntN(2) == 0 {
			specs = []*workloads.OpSpec{pick(random, specs), pick(random, specs), pick(random, specs)}
		}
		for range pick(random, []int{3, 4, 6, 8, 16}) {
			if len(waits) > 0 && len(actions) > 0 && random.IntN(3) == 0 {
				actions = append(actions, wait(pick(random, waits)))
			}
			spec := pick(random, specs)
			arg := drawCombination(random, spec, used, loyalty)
			used = append(used, spec.Chosen(arg)...)
			actions = append(actions, action{Client: 1 + random.IntN(2), Op: spec.Name, Arg: arg})
		}
		walks = append(walks, g.Watched(actions...))
	}
	return walks
}

func drawCombination(r *rand.Rand, spec *workloads.OpSpec, used []string, loyalty float64) (combination int64) {
	for _, param := range slices.Backward(spec.Params) {
		value := pick(r, param.Values)
		known := slices.DeleteFunc(slices.Clone(used), func(v string) bool { return !slices.Contains(param.Values, v) })
		if len(known) > 0 && r.Float64() < loyalty {
			value = pick(r, known)
		}
		combination = combination*int64(len(param.Values)) + int64(slices.Index(param.Values, value))
	}
	return combination
}

// closedByLooks is Closed for a workload with no model. The race's own After shows harm to state that is not observed.
func (g *Generator) closedByLooks(s workloads.Scenario, waits bool) workloads.Scenario {
	look := []action{g.Look()}
	probe := s.After
	s.After = look
	if len(probe) > 0 {
		s.After = slices.Concat(look, probe, look)
	}
	if !waits || len(g.Learned.Waits) == 0 {
		return g.Restrict(s)
	}
	// The shortest wait and the longest are enough to tell what lapses from what stays.
	for _, pause := range slices.Compact([]time.Duration{g.Learned.Waits[0], slices.Max(g.Learned.Waits)}) {
		s.After = append(s.After, wait(pause), g.Look())
	}
	s.After = slices.Concat(s.After, Again(s.Race[:1]), look)
	return g.Restrict(s)
}

// Again has a client that took no part repeat the actions.
func Again(actions []action) []action {
	again := slices.Clone(actions)
	for i := range again {
		again[i].Client = prober
	}
	return again
}

// firstWrite is Failover for a workload with no model.
func (g *Generator) firstWrite() workloads.Scenario {
	s := g.Base()
	if len(g.Learned.Races) > 0 {
		s = g.Learned.Races[0]
	}
	s.After = []action{g.Look()}
	return s
}
