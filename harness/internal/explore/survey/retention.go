package survey

import (
	"cmp"
	"slices"
	"time"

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
		s.JudgedBy = append(s.JudgedBy, "It must remember its state for "+workloads.Brief(kept)+", as it declares.")
		if !s.Real() {
			s.measureRetention()
		}
	} else if kept = s.measureRetention(); kept > 0 {
		s.JudgedBy = append(s.JudgedBy, "It must remember its state for "+workloads.Brief(kept)+", as measured.")
		s.caveat(results.CaveatRetention, "It remembers its state for only %s. After that, a key may start afresh.", workloads.Brief(kept))
	}
	s.retain(kept)
}

func (s *surveyor) retain(retention time.Duration) {
	s.change(func(p *client.Profile) { p.Own.Retention = retention })
}

// measureRetention gives the least time for which state is kept. It is 0 if that is for good, or for no time at all.
func (s *surveyor) measureRetention() (least time.Duration) {
	s.retain(0)
	g := s.Generator()
	base := g.Base()
	// Some code sets an expiry only on its first write, and some only on later ones.
	for _, written := range [][]workloads.Action{g.Natural(base), slices.Concat(g.Natural(base), g.Fill(base, 2, 2))} {
		kept := s.firstExpiry(walkOf(base, written))
		forgets := func(start, d time.Duration) bool {
			walk := walkOf(base, []workloads.Action{{Wait: start}}, written, []workloads.Action{{Wait: d}}, g.Probe(base))
			return !s.passes(s.run(execute.Never, s.Generator().Restrict(walk))[0])
		}
		if !s.Real() {
			kept = Threshold(s.Horizon(), func(d time.Duration) bool { return forgets(0, d) }, kept)
			s.forgets = cmp.Or(kept, s.forgets)
		}
		// Where state goes at a time of the clock, what is written just before that time is kept the shortest.
		const lead = 2 * time.Millisecond
		if start := kept - lead; !s.Real() && start > lead && forgets(start, start) {
			if kept = Threshold(start, func(d time.Duration) bool { return forgets(start, lead+d) }); kept <= lead {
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
