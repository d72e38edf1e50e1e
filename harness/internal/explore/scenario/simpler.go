package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/workloads"
)

func fingerprint(s workloads.Scenario) string { return fmt.Sprint(s) }

// Without drops the actions from one index up to another, as Actions counts them.
func Without(s workloads.Scenario, from, to int) workloads.Scenario {
	for _, part := range []*[]action{&s.Before, &s.Race, &s.After} {
		size := len(*part)
		*part = slices.Delete(slices.Clone(*part), min(max(from, 0), size), min(max(to, 0), size))
		from, to = from-size, to-size
	}
	return s
}

// changed has the same actions, each after a change.
func changed(s workloads.Scenario, change func(index int, a *action)) workloads.Scenario {
	index := 0
	for _, part := range []*[]action{&s.Before, &s.Race, &s.After} {
		*part = slices.Clone(*part)
		for i := range *part {
			change(index, &(*part)[i])
			index++
		}
	}
	return s
}

func replaced(s workloads.Scenario, index int, with action) workloads.Scenario {
	return changed(s, func(i int, a *action) {
		if i == index {
			*a = with
		}
	})
}

// Simpler lists scenarios with the same actions, and a smaller limit, count, argument or wait. The boldest steps come first.
func (g *Generator) Simpler(s workloads.Scenario) (simpler []workloads.Scenario) {
	for less := s.Limit - 1; less > 0 && g.Own.Limit == 0; less /= 2 {
		lower := changed(s, func(_ int, a *action) {
			if int64(a.Times) > less {
				a.Times -= int(less)
			}
		})
		lower.Limit -= less
		simpler = append(simpler, lower)
	}
	for index, old := range s.Actions() {
		try := func(next action) { simpler = append(simpler, replaced(s, index, next)) }
		for less := old.Times - 1; less > 0; less /= 2 {
			next := old
			next.Times -= less
			try(next)
		}
		if spec := g.spec(old.Op); spec != nil && spec.Arg != workloads.Lease {
			for _, value := range g.values(spec.Arg, spec.Values, s.Period) {
				if next := old; max(value, -value) < max(old.Arg, -old.Arg) {
					next.Arg = value
					try(next)
				}
			}
		}
		for _, shorter := range []time.Duration{g.Early, Part(s.Period), s.Period - g.Early, s.Period + g.Early, s.Period + g.Late} {
			if shorter < old.Wait {
				try(wait(shorter))
			}
		}
	}
	return simpler
}

// Neighbour is a scenario in which one action has the next lower or higher argument.
type Neighbour struct {
	workloads.Scenario
	Was, Is action
}

// Neighbours lists those that the strategy can be held to.
func (g *Generator) Neighbours(s workloads.Scenario) (all []Neighbour) {
	for index, was := range s.Actions() {
		spec := g.spec(was.Op)
		if spec == nil || !spec.Arg.IsStep() && !spec.Arg.IsUnbounded() {
			continue
		}
		for _, arg := range []int64{was.Arg - 1, was.Arg + 1} {
			is := was
			is.Arg = arg
			next := replaced(s, index, is)
			if (arg > 0 || spec.Arg == workloads.Amount && arg < 0) && fingerprint(g.Restrict(next)) == fingerprint(next) {
				all = append(all, Neighbour{Scenario: next, Was: was, Is: is})
			}
		}
	}
	return all
}

// Renumbered counts the clients that act after the race from the next free number, for a reader's sake.
func Renumbered(s workloads.Scenario) workloads.Scenario {
	numbers, highest := map[int]int{0: 0}, 0
	for _, a := range s.Race {
		numbers[a.Client], highest = a.Client, max(highest, a.Client)
	}
	return changed(s, func(_ int, a *action) {
		if _, known := numbers[a.Client]; !known {
			highest++
			numbers[a.Client] = highest
		}
		a.Client = numbers[a.Client]
	})
}
