package results

import (
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/history"
)

// migrate fills in the facts that earlier versions did not store.
func (r *Run) migrate() {
	r.Replayed = len(r.Cells) == 0 && len(r.Explorations) == 1 && (r.Replayed || r.Bounds == nil && r.Explorations[0].Transcript != nil)
	for i := range r.Cells {
		if cell := &r.Cells[i]; cell.Outcomes == nil && len(cell.FewestRoundTrips) > 0 {
			cell.Outcomes = lo.MapValues(cell.FewestRoundTrips, func(_ int64, path string) int64 { return timesSeen(cell, path) })
		}
	}
}

// timesSeen is the least number of times that an operation had an outcome. An older cell counts each of the two, but not their pairs.
func timesSeen(cell *Cell, path string) int64 {
	op, outcome, _ := strings.Cut(path, " ")
	totals := map[string]int64{history.OK.String(): cell.OK, history.Refused.String(): cell.Refused}
	ofOp, ofOutcome := cell.LatencyByOp[op].Count-cell.Failed-cell.Unknown, totals[outcome]
	for other := range cell.FewestRoundTrips {
		switch otherOp, otherOutcome, _ := strings.Cut(other, " "); {
		case other == path:
		case otherOp == op:
			ofOp -= totals[otherOutcome]
		case otherOutcome == outcome:
			ofOutcome -= cell.LatencyByOp[otherOp].Count
		}
	}
	return max(ofOp, ofOutcome, 1)
}
