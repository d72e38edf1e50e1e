package survey

import (
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// leakRounds is how many clients take a turn while the keys are watched.
const leakRounds = 40

// leaks looks for a key that only grows, or that stays when the traffic ends.
func (s *surveyor) leaks() {
	// A key's first write is often another path through the code, so a key that is used only once is tried too.
	busy := s.runTurns(leakRounds)
	if !s.grows(busy) && s.workload().Timed() && !s.stays(busy) {
		s.stays(s.runTurns(0))
	}
}

// runTurns keeps a little traffic going. The last client never finishes, as if it had gone away.
func (s *surveyor) runTurns(rounds int) *execute.Run {
	g := s.Generator()
	base := g.Base()
	pause := workloads.Action{Wait: time.Millisecond}
	if s.workload().Timed() && !s.Real() {
		pause.Wait = (base.Period / 2).Truncate(time.Millisecond)
	}
	var actions []workloads.Action
	if rounds > 0 {
		actions = g.Natural(base)
	}
	turn := slices.Clone(actions)
	for round := range rounds {
		for _, a := range turn {
			a.Client = 2 + round
			actions = append(actions, a)
		}
		actions = append(actions, pause)
	}
	return s.run(execute.AfterWaits, g.Restrict(walkOf(base, actions, g.Fill(base, 1, 1), []workloads.Action{{Wait: time.Millisecond}})))[0]
}

// grows adds a caveat if a key, or the number of keys that do not expire, rose with the traffic.
func (s *surveyor) grows(run *execute.Run) bool {
	var states []execute.State
	for _, event := range run.Events {
		if event.State != nil {
			states = append(states, event.State)
		}
	}
	if len(states) < leakRounds {
		return false
	}
	halfway, end := states[leakRounds/2], run.FinalState()
	for _, entry := range end {
		// A real period is too long to wait for, so there a key may rightly grow throughout.
		if before, _ := halfway.Find(entry.Key); entry.Size >= before.Size+leakRounds/4 && !entry.ByFields && (!s.workload().Timed() || !s.Real()) {
			s.caveat(results.CaveatLeak, "%s grew with the traffic, and nothing was seen to trim it.", run.Mark(entry.Key))
			return true
		}
	}
	left := s.lasting(run, end)
	if len(left) < len(s.lasting(run, halfway))+leakRounds/4 {
		return false
	}
	s.caveat(results.CaveatLeak, "Its operations leave more and more keys that do not expire, such as %s.", run.Mark(left[len(left)-1].Key))
	return true
}

// stays adds a caveat if a key outlasts the traffic.
func (s *surveyor) stays(run *execute.Run) bool {
	// Fencing tokens must outlive the lock, so their counter rightly stays.
	rightlyStay := 0
	if s.workload().Holds() && slices.ContainsFunc(run.Ops, func(op history.Op) bool { return op.HasValue }) {
		rightlyStay = 1
	}
	switch left := s.lasting(run, run.FinalState()); {
	case len(left) <= rightlyStay:
		return false
	case left[0].Deadline == clock.NoExpiry:
		s.caveat(results.CaveatLeak, "%s has no expiry, so it stays on the server after its last use.", run.Mark(left[0].Key))
	default:
		kept := time.UnixMilli(left[0].Deadline).Sub(run.Start.Add(run.Passed)).Round(time.Hour)
		s.caveat(results.CaveatLeak, "%s is kept for %s after its last use: is its expiry in the wrong unit?", run.Mark(left[0].Key), workloads.Brief(kept))
	}
	return true
}

// lasting keeps the entries that have no expiry, or one so far beyond the period that it is as good as none.
func (s *surveyor) lasting(run *execute.Run, state execute.State) execute.State {
	period := min(s.Generator().Base().Period, 24*time.Hour)
	farOff := run.Start.Add(run.Passed + max(500*period, 30*24*time.Hour)).UnixMilli()
	return slices.DeleteFunc(slices.Clone(state), func(e execute.Entry) bool {
		return e.Deadline != clock.NoExpiry && (e.Deadline < farOff || !s.workload().Timed())
	})
}
