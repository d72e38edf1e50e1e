package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/atombench/atombench/workloads"
)

// longWalks reach the states that take many operations, or much time, to get to.
func (g *Generator) longWalks(timed bool) []workloads.Scenario {
	if !timed || !g.Workload.Timed() {
		return append(g.bursts(timed), g.lastMoments()...)
	}
	return slices.Concat(g.bursts(timed), g.polls(), g.highRates(), g.busySpells(), g.backlogs(), g.longHolds(), g.midnights(), g.earlyRenewals())
}

// many grows with the depth, to beyond a thousand.
func (g *Generator) many() int { return many * min(g.Depth, 4) }

// bursts are a few long runs of one operation.
func (g *Generator) bursts(timed bool) (walks []workloads.Scenario) {
	s := g.Base()
	if g.limited() && g.Own.Limit == 0 {
		s.Limit = int64(g.many())
		if g.Workload.Holds() {
			s.Limit = manyHolders
		}
	}
	burst := g.Main(s, 1)
	burst.Times = many + 2
	for _, setUp := range g.Natural(s) {
		if setUp.Op == g.main().Name {
			break
		}
		setUp.Arg = min(setUp.Arg, many)
		if g.spec(setUp.Op).Supplies {
			setUp.Times = g.many()
			burst.Times = g.many() + 2
		}
		s = then(s, setUp)
	}
	if g.limited() {
		half := g.Fill(s, filler, s.Limit/2)
		if g.Workload.Holds() {
			// Beyond 128 members, the server stores a set or a hash another way, and scans it in pages.
			crowd := s
			crowd.Limit = cmp.Or(g.Own.Limit, many)
			walks = append(walks, then(crowd, g.Probe(crowd)...))
		} else {
			// Refusals may be counted too, in a number that wraps round.
			walks = append(walks, then(s, slices.Concat(g.Probe(s), []action{burst})...))
		}
		if timed {
			rest := g.Fill(s, filler+int(s.Limit), s.Limit)
			walks = append(walks, then(s, slices.Concat(half, []action{wait(Part(s.Period))}, rest, []action{wait(Part(s.Period))}, g.Probe(s))...))
		}
		return walks
	}
	s = then(s, burst)
	if end := g.ender(); end != nil {
		// All but one of as many holds, if it could begin them.
		burst.Op, burst.Arg, burst.Times = end.Name, 0, burst.Times-1
		s = then(s, slices.Concat([]action{burst}, g.Probe(s), []action{g.call(end, 1, s.Period)})...)
	}
	return []workloads.Scenario{then(s, g.Probe(s)...)}
}

// polls have a refused caller ask again and again, in steps too small for rounding to get right, until there must be room.
func (g *Generator) polls() []workloads.Scenario {
	// A prime, so that no step is a round share of the wait.
	const steps = 251
	if !g.limited() || g.Workload.Holds() || g.OnePeriod {
		return nil
	}
	s := g.Base()
	step := max(s.Period/time.Duration(s.Limit)/steps, time.Millisecond).Truncate(time.Millisecond)
	return []workloads.Scenario{then(s, slices.Concat(g.Fill(s, 1, s.Limit), slices.Repeat([]action{wait(step), g.Main(s, 1)}, many))...)}
}

// highRates have a limit that leaves each hit only a few milliseconds of its window, and no whole number of them. Rounding that time then adds up.
func (g *Generator) highRates() []workloads.Scenario {
	if !g.limited() || g.Workload.Holds() || g.Own.Limit > 0 || len(g.periods()) == 1 {
		return nil
	}
	s := workloads.Scenario{Period: slices.Min(g.periods()), Limit: many}
	return []workloads.Scenario{then(s, slices.Concat(g.Fill(s, 1, s.Limit), []action{wait(Part(s.Period))}, g.Probe(s))...)}
}

// busySpells keep a key in use until its first expiry is due, and have it full just then. An expiry that is never put off takes live state with it.
func (g *Generator) busySpells() (walks []workloads.Scenario) {
	const mostRounds = 2500
	s := g.Base()
	step := Part(s.Period)
	for _, life := range g.Lives {
		rounds := int((life - g.Early) / step)
		if life <= s.Period+g.Late || rounds > mostRounds {
			continue
		}
		busy := s
		for round := range rounds + 1 {
			pause := min(step, life-g.Early-time.Duration(round)*step)
			busy.Before = append(busy.Before, slices.Concat(g.Supply(s, 1), []action{g.Main(s, 1+round%3), wait(pause)})...)
		}
		walks = append(walks, then(busy, slices.Concat(g.Fill(s, filler, max(s.Limit, 1)), []action{wait(2 * g.Early)}, g.Probe(s))...))
	}
	return walks
}

// longHolds keep one hold going by renewals, for many leases. Whatever else was set when it began must last as long.
func (g *Generator) longHolds() []workloads.Scenario {
	s := g.Base()
	renew, has := g.Renewal(s, 1)
	if !has || g.OnePeriod {
		return nil
	}
	s = then(s, g.Main(s, 1))
	if g.Workload.Nests {
		s = then(s, g.Main(s, 1))
	}
	s = then(s, slices.Repeat([]action{wait(Part(s.Period)), renew}, manyHolders)...)
	return []workloads.Scenario{then(s, slices.Concat(g.Probe(s), g.unwind(s))...)}
}

// backlogs let many holds on supplied things lapse at once, and one lapse many times. All must come back.
func (g *Generator) backlogs() []workloads.Scenario {
	const lapses = 12
	if !g.Consumes() || g.OnePeriod {
		return nil
	}
	s := g.Base()
	lapse := []action{wait(s.Period + g.Late)}
	// Of many, each is finished before the next is taken, since a search for lapsed holds may rightly look only at the first few.
	finish := g.Fill(s, prober, 1)
	if end := g.ender(); end != nil {
		finish = append(finish, g.call(end, prober, s.Period))
	}
	several := then(s, slices.Concat(slices.Repeat(g.Supply(s, 1), mostTaken), g.Fill(s, filler, mostTaken), lapse)...)
	return []workloads.Scenario{
		then(several, g.Probe(several)...),
		then(s, slices.Concat(slices.Repeat(g.Supply(s, 1), manyHolders), g.Fill(s, filler, manyHolders), lapse, slices.Repeat(finish, manyHolders))...),
		then(s, slices.Concat(g.Supply(s, 1), slices.Repeat(slices.Concat(g.Fill(s, filler, 1), lapse), lapses), g.Probe(s))...),
	}
}
