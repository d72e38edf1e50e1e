package survey

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// caveats looks for true limits that break no promise.
func (s *surveyor) caveats() {
	s.numberRange()
	s.leaks()
	s.uncheckedResults()
}

func (s *surveyor) caveat(kind results.CaveatKind, format string, args ...any) {
	c := s.Candidate
	s.Caveats = append(s.Caveats, results.Caveat{Workload: c.Workload.Name, Strategy: c.Strategy.Name, Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// magnitudes are where numbers commonly stop being exact.
var magnitudes = []struct {
	value int64
	words string
}{
	{value: 1 << 31, words: "2^31"},
	{value: 1e14, words: "10^14, from where Lua writes a number with too few digits"},
	{value: 1 << 53, words: "2^53, from where Lua's numbers are rounded"},
}

func (s *surveyor) numberRange() {
	g := s.Generator()
	highest := int64(math.MaxInt64)
	if library := s.Candidate.Strategy.Library; library != nil && library.Driver() != "" {
		highest = 1<<53 - 1 // which is all that JSON carries to most languages
	}
	exactAt := func(value int64) bool {
		actions := g.Natural(g.Base())
		for i, a := range actions {
			if kind, _ := s.workload().Kind(a.Op); slices.Contains([]workloads.ArgKind{workloads.Amount, workloads.Count}, s.workload().Ops[kind].Arg) {
				actions[i].Arg = min(value+8, highest) // so that counting down stays above it too
			}
		}
		return s.passes(s.run(execute.Never, g.Restrict(walkOf(g.Base(), actions, g.Probe(g.Base()), g.Probe(g.Base()))))[0])
	}
	if !exactAt(1000) {
		return
	}
	for _, magnitude := range magnitudes {
		if !exactAt(magnitude.value) && s.err == nil {
			s.caveat(results.CaveatRange, "Its numbers are exact only below %s. To go higher, leave sums to the server, and pass them on as text.", magnitude.words)
			return
		}
	}
}

// leaks keeps a little traffic going, and looks for a key that only grows or that stays when the traffic ends.
func (s *surveyor) leaks() {
	const rounds = 40
	g := s.Generator()
	base, transient := g.Base(), !s.workload().Has(history.Retention)
	pause := workloads.Action{Wait: time.Millisecond}
	if transient && !s.Real() {
		pause.Wait = (base.Period / 2).Truncate(time.Millisecond)
	}
	turn := g.Natural(base)
	actions := slices.Clone(turn)
	for round := range rounds {
		for _, a := range turn {
			a.Client = 2 + round
			actions = append(actions, a)
		}
		actions = append(actions, pause)
	}
	// The last client never finishes, as if it had gone away.
	run := s.run(execute.AfterWaits, g.Restrict(walkOf(base, actions, g.Fill(base, 1, 1), []workloads.Action{{Wait: time.Millisecond}})))[0]
	var states []execute.State
	for _, event := range run.Events {
		if event.State != nil {
			states = append(states, event.State)
		}
	}
	if len(states) < rounds {
		return
	}
	halfway, end := states[rounds/2], run.FinalState()
	// An expiry this far beyond the period is as good as none.
	farOff := run.Start.Add(run.Passed + max(500*min(base.Period, 24*time.Hour), 30*24*time.Hour)).UnixMilli()
	lasting := func(state execute.State) execute.State {
		return slices.DeleteFunc(slices.Clone(state), func(e execute.Entry) bool {
			return e.Deadline != clock.NoExpiry && (e.Deadline < farOff || !transient)
		})
	}
	for _, entry := range end {
		// A real period is too long to wait for, so there a key may rightly grow throughout.
		if before, _ := halfway.Find(entry.Key); entry.Size >= before.Size+rounds/4 && !entry.ByFields && (!transient || !s.Real()) {
			s.caveat(results.CaveatLeak, "%s grew with the traffic, and nothing was seen to trim it.", run.Mark(entry.Key))
			return
		}
	}
	// Fencing tokens must outlive the lock, so their counter rightly stays.
	rightlyStay := 0
	if s.workload().Holds() && slices.ContainsFunc(run.Ops, func(op history.Op) bool { return op.HasValue }) {
		rightlyStay = 1
	}
	switch left := lasting(end); {
	case len(left) >= len(lasting(halfway))+rounds/4:
		s.caveat(results.CaveatLeak, "Its operations leave more and more keys that do not expire, such as %s.", run.Mark(left[len(left)-1].Key))
	case !transient || len(left) <= rightlyStay:
	case left[0].Deadline == clock.NoExpiry:
		s.caveat(results.CaveatLeak, "%s has no expiry, so it stays on the server after its last use.", run.Mark(left[0].Key))
	default:
		kept := time.UnixMilli(left[0].Deadline).Sub(run.Start.Add(run.Passed)).Round(time.Hour)
		s.caveat(results.CaveatLeak, "%s is kept for %s after its last use: is its expiry in the wrong unit?", run.Mark(left[0].Key), workloads.Brief(kept))
	}
}

// uncheckedResults falsifies each result in turn, and sees whether the rules notice.
func (s *surveyor) uncheckedResults() {
	const absurd, tries = -987_654_321, 50
	j := s.Judge()
	parts := []struct {
		name    string
		falsify func(*history.Op) bool
	}{
		{name: "value", falsify: func(op *history.Op) bool { op.Value = absurd; return op.HasValue }},
		{name: s.workload().Value2, falsify: func(op *history.Op) bool { op.Value2 = absurd; return op.HasValue2 }},
	}
	for kind, spec := range s.workload().Ops {
		for _, part := range parts {
			tried, noticed := 0, false
			for _, run := range s.Walks {
				if noticed || tried == tries || run.Result.Verdict != checker.Pass {
					continue
				}
				var h *history.History
				for i, op := range run.Ops {
					if op.Kind == history.Kind(kind) && part.falsify(&op) {
						if h == nil {
							h = j.History(run)
						}
						h.Ops[i] = op
					}
				}
				if h != nil {
					tried, noticed = tried+1, j.Decide(s.ctx, h).Verdict == checker.Violation
				}
			}
			if tried > 0 && !noticed && !slices.ContainsFunc(s.Walks, func(run *execute.Run) bool {
				return run.Result.Verdict == checker.Violation && spec.Hold == workloads.BeginsHold
			}) {
				s.caveat(results.CaveatUnchecked, "Nothing checks the %s of %s: the rules of %s have no place for it.", part.name, spec.Name, s.workload().Name)
			}
		}
	}
}
