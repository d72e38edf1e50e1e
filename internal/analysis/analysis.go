// Package analysis works out what a run shows: which strategies are safe, how
// they rank, and which to recommend.
package analysis

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// Analysis is what a run shows about one workload. Every renderer starts from it.
type Analysis struct {
	Workload results.Workload
	// Hazards and Matrix are the columns and rows of the safety matrix.
	Hazards []history.Hazard
	Matrix  []*Safety
	// Groups compare the strategies under plain load, one for each point of a sweep.
	Groups []*Group
	// Injected are the groups that ran with a hazard injected.
	Injected       []*Group
	Recommendation results.Recommendation
}

// Of returns the analysis of each workload that has a result.
func Of(run *results.Run) []*Analysis {
	var analyses []*Analysis
	for _, matrix := range lo.PartitionBy(Safeties(run), func(s *Safety) string { return s.Strategy.Workload }) {
		unknown := results.Workload{Name: matrix[0].Strategy.Workload, Unit: "successes"}
		a := &Analysis{
			Workload: lo.FindOrElse(run.Workloads, unknown, func(w results.Workload) bool { return w.Name == unknown.Name }),
			Hazards:  Faced(matrix),
			Matrix:   matrix,
		}
		a.group(run.Cells)
		a.Recommendation = a.recommend()
		if run.Replayed {
			a.Recommendation = replayed(run.Explorations[0])
		}
		analyses = append(analyses, a)
	}
	return analyses
}

// Conclude stores the recommendations in the run, where scripts read them.
func Conclude(run *results.Run) {
	run.Recommendations = lo.Map(Of(run), func(a *Analysis, _ int) results.Recommendation { return a.Recommendation })
}

// Faced lists the hazards under which any of the strategies has a result.
func Faced(rows []*Safety) []history.Hazard {
	return lo.Filter(history.AllHazards(), func(h history.Hazard, _ int) bool {
		return slices.ContainsFunc(rows, func(s *Safety) bool { return s.Under(h).Verdict != "" })
	})
}

// Safety returns a strategy's row of the matrix, or nil.
func (a *Analysis) Safety(strategy string) *Safety {
	return lo.FindOrElse(a.Matrix, nil, func(s *Safety) bool { return s.Strategy.Name == strategy })
}

// Swept lists the axes along which the groups differ.
func (a *Analysis) Swept() []Axis {
	return slices.DeleteFunc(Axes(), func(axis Axis) bool {
		return !slices.ContainsFunc(a.Groups, func(g *Group) bool { return axis.differs(g.Setting, a.Groups[0].Setting) })
	})
}

// group sorts the workload's cells into groups, in the order in which they ran.
func (a *Analysis) group(cells []results.Cell) {
	own := lo.Filter(lo.ToSlicePtr(cells), func(c *results.Cell, _ int) bool { return c.Workload == a.Workload.Name })
	place := func(c *results.Cell) results.CellKey {
		return results.CellKey{Subject: results.Subject{Hazard: c.Hazard}, Setting: Point(c.Setting)}
	}
	for _, rivals := range lo.PartitionBy(own, place) {
		g := &Group{Setting: rivals[0].Setting, Hazard: rivals[0].Hazard}
		g.Entries = lo.Map(rivals, func(c *results.Cell, _ int) *Entry { return &Entry{Cell: c, Safety: a.Safety(c.Strategy)} })
		g.rank()
		if g.Hazard == history.Contention {
			a.Groups = append(a.Groups, g)
		} else {
			a.Injected = append(a.Injected, g)
		}
	}
	for _, g := range a.Injected {
		if plain, found := lo.Find(a.Groups, func(p *Group) bool { return Point(p.Setting) == Point(g.Setting) }); found {
			g.price(plain)
		}
	}
}
