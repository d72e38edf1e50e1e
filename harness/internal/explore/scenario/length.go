package scenario

import (
	"math"
	"slices"

	"github.com/atombench/atombench/workloads"
)

// high is the limit above which a strategy's own is not simply used up, one operation after another.
const high = 100

// Work is what a scenario counts for in a budget of operations. A high limit of the strategy's own makes
// each scenario long. Counted in full they would be too few, and counted as usual they would take minutes.
func Work(s workloads.Scenario) int {
	const usual = 150
	size := s.Size()
	return min(size, int(math.Sqrt(float64(usual*size))))
}

// few is how far a probe goes past a high limit, and how long one is that does not try to reach it.
const few = 3

// pastLimit is how many more operations go just past the strategy's own limit, counting those since the last wait.
func (g *Generator) pastLimit(done []action) int {
	left := int(g.Own.Limit)
	for _, a := range slices.Backward(done) {
		if a.Op == "" {
			break
		}
		if a.Op == g.main().Name {
			left -= max(a.Times, 1)
		}
	}
	return max(left, 0) + few
}

// probers are the generators for the first probe after a race, and for the later ones. With a high limit of the
// strategy's own, the first stops just past it and the others are short. The walks show that a whole limit comes back.
func (g *Generator) probers(s workloads.Scenario) (first, later *Generator) {
	if g.Own.Limit <= high || g.TakesCost() {
		return g, g
	}
	first, later = new(*g), new(*g)
	first.mostTries, later.mostTries = int64(g.pastLimit(s.Before)), few
	return first, later
}

// abridge shortens a walk's runs that use up a high limit of the strategy's own. Each stops just past
// the limit, counting what was done before. Only the first few runs go even that far.
func (g *Generator) abridge(actions []action) []action {
	if g.Own.Limit <= high {
		return actions
	}
	actions = slices.Clone(actions)
	full := few
	for i := range actions {
		a := &actions[i]
		if a.Times <= few {
			continue
		}
		a.Times = min(a.Times, g.pastLimit(actions[:i]))
		if a.Times > high && full == 0 {
			a.Times = few
		} else if a.Times > high {
			full--
		}
	}
	return actions
}
