package explore

import (
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// schedule is a scenario with the order of its race. Past its moves, the last
// client to move goes on for as long as it can, and then the lowest that can.
type schedule struct {
	Scenario workloads.Scenario `json:"scenario"`
	Moves    []move             `json:"moves"`
	// Failover has the replica lag during the race, and take over after it.
	Failover bool `json:"failover,omitempty"`
	// survey asks which keys expire at the end.
	survey bool
}

// move lets a client send its next command or transaction, or has a hazard strike, or both.
type move struct {
	Client int            `json:"client,omitempty"`
	Hazard history.Hazard `json:"hazard,omitempty"`
	// By is the length of a stall, or the skew of a clock.
	By time.Duration `json:"by_ns,omitempty"`
}

// isStep is false for the hazards that strike between two commands.
func (m move) isStep() bool {
	return m.Hazard != history.Crash && m.Hazard != history.Expiry
}

// point is a move of a schedule that has run, with what could have happened instead.
type point struct {
	taken move
	// action indexes the scenario's actions, or is -1 for a move that belongs to none.
	action int
	// others are the clients that could have moved. Switching to one costs a preemption, or nothing.
	others     []int
	switchCost int
	strikes    []move
}

// ran is the whole schedule that the trace followed.
func (t *trace) ran() schedule { return t.without(len(t.scenario.Actions())) }

// without is the trace's schedule, less one action and its moves.
func (t *trace) without(action int) schedule {
	s := schedule{Scenario: t.scenario, Moves: []move{}, Failover: t.pair != nil}
	for _, p := range t.points {
		if p.action != action {
			s.Moves = append(s.Moves, p.taken)
		}
	}
	for _, part := range []*[]workloads.Action{&s.Scenario.Before, &s.Scenario.Race, &s.Scenario.After} {
		size := len(*part)
		if action >= 0 && action < size {
			*part = slices.Delete(slices.Clone(*part), action, action+1)
		}
		action -= size
	}
	return s
}

func (s schedule) strikes(hazard history.Hazard) bool {
	return slices.ContainsFunc(s.Moves, func(m move) bool { return m.Hazard == hazard })
}

// longestRealWait is more than any schedule made on the real clock waits.
const longestRealWait = time.Minute

// waiting is how much time passes in the schedule.
func (s schedule) waiting() (total time.Duration) {
	for _, action := range s.Scenario.Actions() {
		total += action.Wait
	}
	for _, m := range s.Moves {
		if m.Hazard == history.Expiry {
			total += m.By
		}
	}
	return total
}
