package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// prober is the number of the first client that looks at what others have done, and filler of those that use up a limit.
const (
	prober = 4
	filler = 1000
)

// mostTaken is how many supplied things a probe holds at once. XAUTOCLAIM, which is sound, looks at only ten for each that it is asked for.
const mostTaken = 8

// Probe has clients that hold nothing find out what state the key is in. They give back what they get, where they can.
func (g *Generator) Probe(s workloads.Scenario) (actions []action) {
	if look := g.spec(g.Workload.Closing); look != nil {
		actions = append(actions, g.call(look, prober, s.Period))
	}
	tries := s.Limit + 1
	if g.main().Decides && g.find(func(spec *workloads.OpSpec) bool { return spec.Arg == workloads.Count }) != nil {
		tries = 4 // one more than any race counts out
	}
	if supplier := g.supplier(); supplier != nil {
		// One more try than there can be things to take, even if one was supplied twice.
		supplies := slices.DeleteFunc(s.Actions(), func(a action) bool { return a.Op != supplier.Name })
		tries = int64(min(len(supplies)+2, mostTaken))
	}
	taken := g.Fill(s, prober, min(tries, cmp.Or(g.mostTries, tries)))
	actions = append(actions, taken...)
	if end := g.ender(); end != nil {
		for _, begin := range taken {
			if begin.Op == g.main().Name {
				actions = append(actions, g.call(end, begin.Client, s.Period))
			}
		}
	}
	return actions
}

func (g *Generator) ender() *workloads.OpSpec {
	return g.find(func(spec *workloads.OpSpec) bool { return spec.Hold == workloads.EndsHold })
}

// unwind has the racers end their holds, one level at a time, with a probe after each.
func (g *Generator) unwind(s workloads.Scenario) (actions []action) {
	end := g.ender()
	if end == nil {
		return nil
	}
	depths := map[int]int{}
	for _, a := range slices.Concat(s.Before, s.Race) {
		if spec := g.spec(a.Op); spec != nil && spec.Hold == workloads.BeginsHold {
			depths[a.Client]++
		}
	}
	for level := range max(depths[1], depths[2], depths[3]) {
		for client := 1; client < prober; client++ {
			if depths[client] > level {
				actions = append(actions, g.call(end, client, s.Period))
			}
		}
		actions = append(actions, g.Probe(s)...)
	}
	return actions
}

// WaitsAfter reports whether a hazard can do harm that shows only once time has passed.
// Where a repeat takes a second thing from a supply, only time tells whether the first is lost or comes back.
func (g *Generator) WaitsAfter(hazard history.Hazard) bool {
	repeats := hazard == history.LostReply || hazard == history.Resend
	return hazard == history.Crash || hazard == history.Expiry || repeats && g.Consumes()
}

// Closed adds to a race what shows the harm that a hazard may have done in it.
func (g *Generator) Closed(s workloads.Scenario, hazard history.Hazard) workloads.Scenario {
	if g.Learned != nil {
		return g.closedByLooks(s, g.WaitsAfter(hazard))
	}
	first, later := g.probers(s)
	probe := first.Probe(s)
	after := func(d time.Duration) []action { return slices.Concat([]action{wait(d)}, later.Probe(s)) }
	switch {
	case !g.WaitsAfter(hazard):
		s.After = slices.Concat(s.After, probe, later.unwind(s))
	case !g.Workload.Timed():
		s.After = slices.Concat(s.After, probe, after(s.Period+g.Late))
	case hazard == history.Expiry:
		s.After = slices.Concat(s.After, probe, after(s.Period-g.Early), after(g.Early+g.Late), later.unwind(s))
	default:
		// A crashed operation excuses one period of refusals, so these span more than one.
		s.After = slices.Concat(s.After, probe, later.unwind(s), after(Part(s.Period)), after(Part(s.Period)), after(g.Late+s.Period))
	}
	return g.Restrict(s)
}

// Stuck waits out every lease or window, and then probes for longer than one more.
func (g *Generator) Stuck(s workloads.Scenario) (actions []action) {
	for _, pause := range []time.Duration{s.Period + g.Late, Part(s.Period), Part(s.Period)} {
		actions = slices.Concat(actions, []action{wait(pause)}, g.Probe(s))
	}
	return actions
}

// Looked adds to a scenario that was written by hand only a look at the key, by a client of its own, after the race and at the end.
func (g *Generator) Looked(s workloads.Scenario) workloads.Scenario {
	look := g.spec(g.Workload.Closing)
	if look == nil {
		return s
	}
	last := slices.MaxFunc(append(s.Actions(), action{}), func(a, b action) int { return a.Client - b.Client })
	looks := []action{g.call(look, last.Client+1, s.Period)}
	if len(s.After) > 0 {
		s.After = slices.Concat(looks, s.After)
	}
	s.After = slices.Concat(s.After, looks)
	return s
}
