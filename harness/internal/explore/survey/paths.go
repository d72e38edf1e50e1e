package survey

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/workloads"
)

// findPaths gives the generator the shortest way that the walks found to each path of several round trips.
func (s *surveyor) findPaths() {
	const most = 24
	type way struct {
		execute.PathTaken
		walk workloads.Scenario
	}
	var ways []way
	for _, run := range s.Walks {
		for _, taken := range run.Paths {
			ways = append(ways, way{PathTaken: taken, walk: run.Schedule.Scenario})
		}
	}
	// A high limit makes a race's probes long.
	length := func(w way) int { return w.Earlier + int(w.walk.Limit) }
	slices.SortStableFunc(ways, func(a, b way) int { return length(a) - length(b) })
	ways = lo.UniqBy(ways, func(w way) execute.Path { return w.Path })
	for _, w := range ways[:min(len(ways), most)] {
		if w.Action >= 0 {
			s.paths = append(s.paths, upTo(w.walk, w.Action, w.Repeat))
		}
	}
}

// upTo cuts a walk off at one of its operations, which becomes its race.
func upTo(walk workloads.Scenario, index, repeat int) workloads.Scenario {
	last := walk.Before[index]
	walk.Before = slices.Clone(walk.Before[:index])
	if repeat > 0 {
		last.Times = repeat
		walk.Before = append(walk.Before, last)
	}
	last.Times = 0
	walk.Race = []workloads.Action{last}
	return walk
}
