package results

import (
	"fmt"

	"github.com/atombench/atombench/checker"
)

// Replay returns the one schedule that the run replayed, or nil if it is any other kind of run.
func (r *Run) Replay() *Exploration {
	if r.Bounds != nil || len(r.Cells) > 0 || len(r.Explorations) != 1 || r.Explorations[0].Transcript == nil {
		return nil
	}
	return &r.Explorations[0]
}

// replayed stands in for a recommendation, for which one schedule is no ground.
func (e *Exploration) replayed() Recommendation {
	rec := Recommendation{Workload: e.Workload}
	switch e.Verdict {
	case checker.Violation:
		rec.Headline = because("The replayed schedule breaks "+e.Name(), e.Harm)
	case checker.Pass:
		rec.Headline = fmt.Sprintf("The replayed schedule does not break %s.", e.Name())
		rec.Details = []string{"That says nothing of any other schedule: bench explore without --replay tries them."}
	default:
		rec.Headline = because("The replayed schedule is undecided for "+e.Name(), e.Explanation)
	}
	return rec
}
