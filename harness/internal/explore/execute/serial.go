package execute

import (
	"cmp"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/workloads"
)

// This file is for workloads with no model. Their runs are compared with others that do the
// same operations one at a time, so a run must note all that it takes to do each once more.

// Detail is what a history leaves out of an operation.
type Detail struct {
	// Text is its result in words, if that is not a number.
	Text string
	// Action indexes the scenario's actions, and Trips counts its round trips.
	Action, Trips int
	Serial        uint64
	// Clocks and ServerClocks are the times, since the start, that its attempts read.
	Clocks, ServerClocks []time.Duration
}

// Wait is time that went by. At is a moment of the history, as the operations' calls and returns are.
type Wait struct {
	At int64
	By time.Duration
}

func (s *session) serialWorkload() bool { return s.Candidate.Workload.Serial }

// open prepares the fresh key. It is no action of the scenario, so that shrinking cannot drop it.
func (s *session) open() {
	opening := s.Candidate.Workload.Opening
	if opening == "" {
		return
	}
	by := 0
	for _, action := range s.Schedule.Scenario.Actions() {
		by = cmp.Or(action.Client, by)
	}
	a := s.actor(max(by, 1))
	a.assign(workloads.Action{Op: opening}, -1)
	a.doAlone()
	a.began = false
}

// given is the input that the schedule dictates for an operation, if it does.
func (s *session) given(next task) schedule.Input {
	if next.action >= 0 && next.action < len(s.Schedule.Inputs) {
		return s.Schedule.Inputs[next.action]
	}
	return schedule.Input{Serial: uint64(next.action + 1 + next.repeat*workloads.MaxActions)}
}

// identify gives the operation that has begun a serial and a token that do not depend on the schedule.
func (a *actor) identify(next task) (serial uint64) {
	a.input = a.session.given(next)
	a.source.Seed(a.input.Serial, 1)
	a.session.clock.ResumeTIME()
	if a.input.HasServerClock {
		a.session.clock.RepeatTIME(a.input.ServerClock)
	}
	return a.input.Serial
}

func withReading(readings []time.Duration, reading time.Duration) []time.Duration {
	if slices.Contains(readings, reading) {
		return readings
	}
	return append(readings, reading)
}

// recordDetail adds to the run what is known of the operation that has just ended, and returns its Text.
func (a *actor) recordDetail() string {
	s := a.session
	if !s.serialWorkload() {
		return ""
	}
	text := s.Mark(a.client.Reply.Text)
	s.Details = append(s.Details, Detail{Text: text, Action: a.todo[0].action, Trips: a.calls, Serial: a.input.Serial, Clocks: a.clocks, ServerClocks: a.serverClocks})
	return text
}
