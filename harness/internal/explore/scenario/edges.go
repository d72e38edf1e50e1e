package scenario

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/workloads"
)

// This file has the scenarios that turn on where the clock stands, or on when a key that was set earlier ends.

// beforeRound waits until shortly before the clock next shows a whole multiple of the unit.
func (g *Generator) beforeRound(unit, lead time.Duration) action {
	return wait(UntilRound(g.Start, unit) - lead)
}

// midnights use the limit up just before the clock's second, minute, hour and day all turn over. What is
// counted in spans of the clock is then forgotten soonest.
func (g *Generator) midnights() (walks []workloads.Scenario) {
	const lead = 100 * time.Millisecond
	if g.OnePeriod {
		return nil
	}
	s := g.Base()
	full := then(s, slices.Concat([]action{g.beforeRound(24*time.Hour, lead)}, g.Supply(s, 1), g.Fill(s, 1, max(s.Limit, 1)))...)
	walks = []workloads.Scenario{g.ladder(full), g.probedEarly(full)}
	for i := range walks {
		walks[i].Before = g.abridge(walks[i].Before)
	}
	return walks
}

// lastMoments write just before the strategy forgets what it was given at the start. It must remember that for as long.
func (g *Generator) lastMoments() []workloads.Scenario {
	if g.Forgets == 0 {
		return nil
	}
	s := g.Base()
	return []workloads.Scenario{g.ladder(then(s, append([]action{wait(g.Forgets - 2*g.Early)}, g.Natural(s)...)...))}
}

// Stragglers lists races that start in the last millisecond of a window or a day. Client 1 can
// read the clock then, and arrive after a rival has done all that it can in the next one.
func (g *Generator) Stragglers() (races []workloads.Scenario) {
	if g.Learned != nil || g.OnePeriod {
		return nil
	}
	s := g.Base()
	units := []time.Duration{24 * time.Hour}
	if g.Workload.Timed() && units[0]%s.Period != 0 {
		units = append(units, s.Period)
	}
	all := max(s.Limit, 1)
	rival := g.Fill(s, Rival, lo.Ternary(g.Workload.Holds(), 1, all))
	for _, unit := range units {
		empty := then(s, g.beforeRound(unit, g.Early))
		empty = then(empty, g.Supply(s, filler)...)
		for _, race := range []workloads.Scenario{empty, then(empty, g.Fill(s, filler, all)...)} {
			race.Race = append([]action{g.Main(s, 1)}, rival...)
			races = append(races, race)
		}
	}
	return races
}

// probedEarly probes more than a second before the last action's period ends. Code that counts
// in whole seconds is excused a probe that is any nearer.
func (g *Generator) probedEarly(s workloads.Scenario) workloads.Scenario {
	return then(s, slices.Concat([]action{wait(s.Period - g.Late)}, g.Probe(s))...)
}

// earlyRenewals renew a hold that has hardly begun, where code may think that there is no need.
func (g *Generator) earlyRenewals() []workloads.Scenario {
	s := g.Base()
	renew, has := g.Renewal(s, 1)
	if !has || g.OnePeriod {
		return nil
	}
	return []workloads.Scenario{g.probedEarly(then(s, g.Main(s, 1), wait(g.Late+2*g.Early), renew))}
}

// Repeats lists races in which a repeat of client 1's operation may find its receipt gone: because many
// others have come since, a key that an earlier operation set has expired, or the clock has turned over.
// A repeat comes up to that delay later.
func (g *Generator) Repeats(delay time.Duration) []workloads.Scenario {
	if g.Learned != nil || g.OnePeriod {
		return nil
	}
	s, lead := g.Base(), delay/2
	states := []workloads.Scenario{then(s, g.beforeRound(time.Minute, lead)), then(s, g.beforeRound(24*time.Hour, lead))}
	for _, life := range g.Lives {
		states = append(states, then(s, append(g.Natural(s), wait(life-lead))...))
	}
	races := g.againstRival(manyHolders)
	for _, state := range states {
		races = append(races, g.eachInTurn(state, nil)...)
	}
	return races
}
