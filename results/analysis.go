package results

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// Analysis is what a run shows about one workload. Every renderer starts from it.
type Analysis struct {
	Workload Workload
	// Hazards and Matrix are the columns and rows of the safety matrix.
	Hazards []history.Hazard
	Matrix  []*Safety
	// Groups compare the strategies under plain load, one for each point of a sweep.
	Groups []*Group
	// Injected are the groups that ran with a hazard injected.
	Injected       []*Group
	Recommendation Recommendation
}

// Analyze returns the analysis of each workload that has a result.
func (r *Run) Analyze() []*Analysis {
	var analyses []*Analysis
	for _, safety := range r.safeties() {
		name := safety.Strategy.Workload
		i := slices.IndexFunc(analyses, func(a *Analysis) bool { return a.Workload.Name == name })
		if i < 0 {
			i = len(analyses)
			analyses = append(analyses, &Analysis{Workload: r.workload(name)})
		}
		analyses[i].Matrix = append(analyses[i].Matrix, safety)
	}
	for _, a := range analyses {
		a.Hazards = slices.DeleteFunc(history.Hazards(), func(h history.Hazard) bool {
			return !slices.ContainsFunc(a.Matrix, func(s *Safety) bool { return s.Under(h).Verdict != "" })
		})
		a.group(r.Cells)
		if replay := r.Replay(); replay != nil {
			a.Recommendation = replay.replayed()
		} else {
			a.Recommendation = a.recommend()
		}
	}
	return analyses
}

// Safety returns a strategy's row of the matrix, or nil.
func (a *Analysis) Safety(strategy string) *Safety {
	if i := slices.IndexFunc(a.Matrix, func(s *Safety) bool { return s.Strategy.Name == strategy }); i >= 0 {
		return a.Matrix[i]
	}
	return nil
}

// Swept lists the axes along which the groups differ.
func (a *Analysis) Swept() []Axis {
	return slices.DeleteFunc(Axes(), func(axis Axis) bool {
		return !slices.ContainsFunc(a.Groups, func(g *Group) bool { return axis.Of(g.Setting) != axis.Of(a.Groups[0].Setting) })
	})
}

func (r *Run) workload(name string) Workload {
	if i := slices.IndexFunc(r.Workloads, func(w Workload) bool { return w.Name == name }); i >= 0 {
		return r.Workloads[i]
	}
	return Workload{Name: name, Unit: "successes"}
}

// group sorts the workload's cells into groups, in the order in which they ran.
func (a *Analysis) group(cells []Cell) {
	type place struct {
		point  Setting
		hazard history.Hazard
	}
	groups := map[place]*Group{}
	for i := range cells {
		cell := &cells[i]
		if cell.Workload != a.Workload.Name {
			continue
		}
		at := place{cell.point(), cell.Hazard}
		if groups[at] == nil {
			groups[at] = &Group{Setting: cell.Setting, Hazard: cell.Hazard}
			if cell.Hazard == history.Contention {
				a.Groups = append(a.Groups, groups[at])
			} else {
				a.Injected = append(a.Injected, groups[at])
			}
		}
		groups[at].Entries = append(groups[at].Entries, &Entry{Cell: cell, Safety: a.Safety(cell.Strategy)})
	}
	for at, group := range groups {
		group.rank()
		if plain := groups[place{at.point, history.Contention}]; plain != nil && plain != group {
			group.price(plain)
		}
	}
}
