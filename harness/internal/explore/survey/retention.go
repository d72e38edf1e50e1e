package survey

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// retention finds how long state that should last is remembered. A declared retention stands, but the walks still need to know when state goes.
func (s *surveyor) retention() {
	if s.workload().Timed() || !s.Timed() {
		return
	}
	kept := s.Candidate.Own.Retention
	if kept > 0 {
		s.stateRetention(kept, "as it declares")
		if !s.Real() {
			kept = s.inWholeSeconds(kept, s.measureRetention())
		}
	} else if kept = s.measureRetention(); kept > 0 {
		s.stateRetention(kept, "as measured")
		s.caveat(results.CaveatRetention, "It remembers its state for only %s. After that, a key may start afresh.", workloads.Brief(kept))
	}
	s.retain(kept)
}

// inWholeSeconds lets code that works out its deadline from a clock fall short of what it declares by up to a second, as with EXAT.
func (s *surveyor) inWholeSeconds(declared, measured time.Duration) time.Duration {
	if !s.CallerClock && !s.ServerClock || measured == 0 || measured >= declared || measured < declared-time.Second {
		return declared
	}
	s.JudgedBy = append(s.JudgedBy, "It counts time in whole seconds, so that may be short by up to one.")
	return measured
}

// jitter is how far apart the expiries lie that the same writes set at nearly the same time.
func (s *surveyor) jitter(written []workloads.Action) time.Duration {
	const samples, step = 16, 53 * time.Millisecond
	base := s.Generator().Base()
	lives := lo.Times(samples, func(i int) time.Duration {
		return s.firstExpiry(walkOf(base, []workloads.Action{{Wait: time.Duration(i) * step}}, written))
	})
	// The starts differ by less than a second, and rounding adds another.
	spread := slices.Max(lives) - slices.Min(lives)
	return lo.Ternary(spread > 2*time.Second, spread, 0)
}

func (s *surveyor) retain(retention time.Duration) {
	s.change(func(p *client.Profile) { p.Own.Retention = retention })
}

func (s *surveyor) stateRetention(retention time.Duration, source string) {
	s.JudgedBy = append(s.JudgedBy, "It must remember its state for "+workloads.Brief(retention)+", "+source+".")
}

// measureRetention gives the least time for which state is kept. It is 0 if that is for good, or for no time at all.
func (s *surveyor) measureRetention() (least time.Duration) {
	s.retain(0)
	g := s.Generator()
	base := g.Base()
	// Some code sets an expiry only on its first write, and some only on later ones.
	for _, written := range [][]workloads.Action{g.Natural(base), slices.Concat(g.Natural(base), g.Fill(base, 2, 2))} {
		kept := s.firstExpiry(walkOf(base, written))
		if !s.Real() {
			kept = Threshold(s.Horizon(), func(d time.Duration) bool { return s.forgetsAfter(0, written, d) }, kept)
			s.forgets = cmp.Or(kept, s.forgets)
		}
		if kept > 0 && !s.Real() {
			if kept = s.atWorst(written, kept); kept == 0 {
				return 0
			}
		}
		if kept > 0 {
			least = kept
			s.retain(kept)
		}
	}
	return least
}

// forgetsAfter reports whether writes that are made so long after the start are gone once d has passed.
func (s *surveyor) forgetsAfter(start time.Duration, written []workloads.Action, d time.Duration) bool {
	g := s.Generator()
	walk := walkOf(g.Base(), []workloads.Action{{Wait: start}}, written, []workloads.Action{{Wait: d}}, g.Probe(g.Base()))
	return !s.passes(s.run(execute.Never, g.Restrict(walk))[0])
}

// atWorst is how long the writes are kept with the worst luck, given how long they were kept once.
func (s *surveyor) atWorst(written []workloads.Action, once time.Duration) time.Duration {
	if jitter := s.jitter(written); jitter > 0 {
		s.JudgedBy = lo.Union(s.JudgedBy, []string{"Its expiries vary from one write to the next, so the least is only estimated."})
		// The shortest expiry may not have been drawn, so this stays well below any that was.
		return max(once-2*jitter, once/4).Truncate(time.Second)
	}
	// Where state goes at a time of the clock, what is written just before that time is kept the shortest.
	const lead = 2 * time.Millisecond
	start := once - lead
	if start <= lead || !s.forgetsAfter(start, written, start) {
		return once
	}
	kept := Threshold(start, func(d time.Duration) bool { return s.forgetsAfter(start, written, lead+d) })
	return lo.Ternary(kept > lead, kept, 0)
}
