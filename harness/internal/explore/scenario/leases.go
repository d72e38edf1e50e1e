package scenario

import (
	"slices"
	"time"

	"github.com/atombench/atombench/workloads"
)

// lapses go on with a hold after its lease, while another is live and after that. They need few probes, so
// they show what the strategy then says even where a high limit of its own leaves room for few other walks.
func (g *Generator) lapses(timed bool) (walks []workloads.Scenario) {
	for _, period := range g.periods() {
		s := g.Base()
		s.Period = period
		for _, spec := range g.ops() {
			if !timed || spec.Hold <= workloads.BeginsHold || g.ender() == nil {
				continue
			}
			late := g.call(spec, 1, period)
			for _, pause := range []time.Duration{Part(period), period + g.Late} {
				walks = append(walks, then(s, g.Main(s, 1), wait(Part(period)), g.Main(s, 2), wait(pause), late))
			}
			// Others keep the key alive meanwhile, and one of them takes the place that has lapsed.
			others := slices.Concat([]action{g.Main(s, 1), wait(Part(period))}, g.Fill(s, filler, s.Limit-1))
			for _, past := range []time.Duration{g.Early, g.Late} {
				walks = append(walks, then(s, slices.Concat(others, []action{wait(period - Part(period) + past), g.Main(s, 2), late, g.Main(s, 3)})...))
			}
			// An answer may say nothing. What it did then shows when the other's hold is over, by its own end or by time.
			replaced := then(s, slices.Concat(others, []action{wait(period - Part(period) + g.Late), g.Main(s, 2), wait(g.Late), late})...)
			walks = append(walks, then(replaced, g.call(g.ender(), 2, period), g.Main(s, 3)))
			walks = append(walks, then(replaced, append([]action{wait(period - g.Early)}, g.Probe(s)...)...))
		}
	}
	return walks
}

// ShortPeriods have a lease or window that is over before the clock's next second. In all other scenarios it lasts more than a second.
func (g *Generator) ShortPeriods() []workloads.Scenario {
	if g.WholeSeconds {
		return nil
	}
	return g.withPeriod(90 * time.Millisecond)
}

// LongPeriods have one of a month, which outlasts a fixed expiry of some days, and 2^31 milliseconds. All others last a day at most.
func (g *Generator) LongPeriods() []workloads.Scenario { return g.withPeriod(31 * 24 * time.Hour) }

func (g *Generator) withPeriod(period time.Duration) (walks []workloads.Scenario) {
	if len(g.periods()) == 1 {
		return nil
	}
	other := *g
	other.OnePeriod, other.Lease, other.Window = true, period, period
	s := other.Base()
	for _, walk := range append(other.lapses(true), other.ladder(then(s, slices.Concat(g.Supply(s, 1), g.Fill(s, 1, max(s.Limit, 1)))...))) {
		walks = append(walks, g.Restrict(walk))
	}
	return walks
}

// MixedLeases have one holder ask for a longer lease than the rest, before them and after. In all other scenarios, everyone asks for the same.
func (g *Generator) MixedLeases() (walks []workloads.Scenario) {
	const longer = 4
	s := g.Base()
	if g.main().Arg != workloads.Lease || g.Own.Lease > 0 || g.OnePeriod {
		return nil
	}
	supplies, long, usual := slices.Repeat(g.Supply(s, filler), 2), g.call(g.main(), 1, longer*s.Period), g.Main(s, 2)
	for _, both := range [][]action{{long, usual}, {usual, long}} {
		walk := then(s, slices.Concat(supplies, both, []action{wait(s.Period + g.Late)})...)
		walks = append(walks, g.Restrict(then(walk, g.Probe(walk)...)))
	}
	return walks
}
