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

// abridge shortens the runs that use up a high limit of the strategy's own. Each stops just past
// the limit, counting what was done before. Only the first few runs, up to full, go even that far.
func (g *Generator) abridge(before, actions []action, full int) []action {
	const few = 3
	if g.Own.Limit <= high {
		return actions
	}
	all := slices.Concat(before, actions)
	left := int(g.Own.Limit)
	for i := range all {
		a := &all[i]
		if a.Op == "" {
			left = int(g.Own.Limit)
			continue
		}
		if i >= len(before) && a.Times > few {
			a.Times = min(a.Times, max(left, 0)+few)
			if a.Times > high && full == 0 {
				a.Times = few
			} else if a.Times > high {
				full--
			}
		}
		left -= max(a.Times, 1)
	}
	return all[len(before):]
}
