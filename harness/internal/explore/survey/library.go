package survey

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/workloads"
)

// This file is for libraries, whose commands can differ from one run of a scenario to the next.

// followsLoosely is follows by what both runs of one scenario have, and neither run of the other.
func (s *surveyor) followsLoosely(one, other workloads.Scenario) bool {
	var sets []map[string]bool
	for _, run := range s.run(execute.Commands, one, one, other, other) {
		sets = append(sets, s.numbers(run))
	}
	only := func(both, neither []map[string]bool) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(both[0])), func(n string) bool { return both[1][n] && !neither[0][n] && !neither[1][n] })
	}
	return only(sets[:2], sets[2:]) || only(sets[2:], sets[:2])
}

// numbers lists a run's answers, and the numbers that it sent, each with its place in its command.
func (s *surveyor) numbers(run *execute.Run) map[string]bool {
	found := map[string]bool{}
	for i, op := range run.Ops {
		found[fmt.Sprint(i, op.Outcome, op.Value)] = true
	}
	for _, event := range run.Events {
		for _, sent := range event.Commands {
			for place, word := range execute.Words(sent) {
				if n, err := strconv.ParseFloat(word, 64); err == nil && (!s.Real() || !isAboutNow(n)) {
					found[fmt.Sprint(plainName(sent.Name), place, " ", word)] = true
				}
			}
		}
	}
	return found
}

// isAboutNow reports whether a number could be a reading of the real clock, in any unit.
func isAboutNow(n float64) bool {
	now := float64(time.Now().Unix())
	return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(unit float64) bool { return n/unit > 0.99*now && n/unit < 1.01*now })
}

// plainName is the same for a script that is sent whole, as a library does once on each connection, and for one that is cached.
func plainName(name string) string {
	if command.Lookup(name).Runs == command.ScriptSHA {
		return strings.Replace(strings.ToUpper(name), "SHA", "", 1)
	}
	return strings.ToUpper(name)
}

// regularity sees whether a library sends the same commands every time.
func (s *surveyor) regularity() {
	const tries = 8
	if s.Candidate.Strategy.Library == nil {
		return
	}
	g := s.Generator()
	walk := g.Restrict(walkOf(g.Base(), g.Natural(g.Base()), g.Probe(g.Base())))
	sequences := map[string]bool{}
	for _, run := range s.run(execute.Commands, slices.Repeat([]workloads.Scenario{walk}, tries)...) {
		var names []string
		for _, event := range run.Events {
			for i := 0; i < len(event.Commands) && !event.Background; i++ {
				names = append(names, plainName(event.Commands[i].Name))
			}
		}
		sequences[strings.Join(names, " ")] = true
	}
	s.Irregular = len(sequences) > 1
}

// stateLibrary says what the verdicts of a library rest on.
func (s *surveyor) stateLibrary() {
	if s.Candidate.Strategy.Library == nil {
		return
	}
	if s.Watchdog {
		s.JudgedBy = append(s.JudgedBy, "It renews its lease in the background, and each write that it makes there counts as a renewal.")
	}
	if s.Irregular {
		s.JudgedBy = append(s.JudgedBy, "It does not repeat its commands exactly, so its schedules are a sample and a replay may go otherwise.")
	}
	if s.Real() {
		s.JudgedBy = append(s.JudgedBy, "It runs on the real clock, so its schedules are a sample, with short durations and no skew.")
	}
}
