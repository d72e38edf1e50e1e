package survey

import (
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// MostLimit is the highest limit of a strategy's own that can be explored, unless it takes a cost.
const MostLimit = 20_000

// follows reports whether the difference between two scenarios makes any to what the strategy sends or
// answers. What differs between two runs of the same one, such as a random token, does not count.
func (s *surveyor) follows(one, other workloads.Scenario) bool {
	if s.Candidate.Strategy.Library != nil {
		return s.followsLoosely(one, other)
	}
	runs := s.run(execute.Commands, one, one, other)
	first, again, changed := conduct(runs[0]), conduct(runs[1]), conduct(runs[2])
	if len(first) != len(changed) || len(first) != len(again) {
		return true
	}
	for i := range first {
		if first[i] == again[i] && first[i] != changed[i] {
			return true
		}
	}
	return false
}

func conduct(run *execute.Run) (words []string) {
	for _, event := range run.Events {
		if event.Kind == results.Returned {
			words = append(words, fmt.Sprint(event.Op.Outcome, event.Op.Value))
		}
		for _, command := range event.Commands {
			for _, word := range execute.Words(command) {
				words = append(words, run.Mark(word))
			}
		}
	}
	return words
}

// steps sees whether the strategy is given amounts at all.
func (s *surveyor) steps() {
	g := s.Generator()
	ones := g.Natural(g.Base())
	twos := slices.Clone(ones)
	for i, a := range ones {
		if s.spec(a.Op).Arg.IsStep() {
			ones[i].Arg, twos[i].Arg = 1, 2
		}
	}
	if !slices.Equal(ones, twos) && !s.follows(walkOf(g.Base(), ones), walkOf(g.Base(), twos)) {
		s.adopt(workloads.StepsOfOne)
	}
}

// amounts keeps the numbers small for code that takes a step or stores an entry for each unit, as a list of tokens does.
func (s *surveyor) amounts() {
	const large, small = 6000, 1000
	g := s.Generator()
	actions, counted := s.withAmounts(g.Natural(g.Base()), large)
	if !counted {
		return
	}
	run := s.run(execute.AfterWaits, g.Restrict(walkOf(g.Base(), actions, []workloads.Action{{Wait: time.Millisecond}})))[0]
	stored := slices.ContainsFunc(run.FinalState(), func(e execute.Entry) bool { return e.Size >= large })
	if stored || clock.Loops(s.Fault) {
		s.Fault, s.mostAmount = nil, small
		s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("Its work grows with the amount, so it is given at most %d.", small))
	}
}

// withAmounts sets each amount or count, and reports whether there was any.
func (s *surveyor) withAmounts(actions []workloads.Action, value int64) (_ []workloads.Action, counted bool) {
	for i, a := range actions {
		if s.spec(a.Op).Arg.IsUnbounded() {
			actions[i].Arg, counted = value, true
		}
	}
	return actions, counted
}

// terms measures the limit and the period, where the strategy is not given them.
func (s *surveyor) terms() {
	w, declared := s.workload(), s.Candidate.Own
	if declared.Limit > MostLimit && !s.Generator().TakesCost() {
		s.err = s.tooHigh()
		return
	}
	var given, own []history.Term
	for _, term := range []history.Term{history.Limit, w.Period()} {
		switch {
		case !w.Has(term):
		case declared.Get(term) > 0:
			s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("Its %s is %s, as it declares.", term, wordTerm(term, declared.Get(term))))
		case s.isGiven(term):
			given = append(given, term)
		default:
			own = append(own, term)
		}
	}
	for _, term := range own {
		value := s.valueOf(term)
		if len(given) == 1 && w.Has(history.Window) && !s.Real() {
			value = s.fixRate(given[0], term, value)
		}
		s.adoptMeasured(term, value)
	}
	if s.Real() && w.PeriodOf(s.Candidate.Own)+s.Params().Late > s.Horizon() && w.Timed() {
		s.Beyond = fmt.Sprintf("a %s that is too long to wait for", w.Period())
	}
}

func wordTerm(term history.Term, value int64) string {
	if term == history.Limit {
		return fmt.Sprint(value)
	}
	return workloads.Brief(time.Duration(value))
}

func (s *surveyor) isGiven(term history.Term) bool {
	g := s.Generator()
	usual := g.Base()
	other := usual
	if term == history.Limit {
		other.Limit++
	} else {
		other.Period *= 3
	}
	// A term that only the client looks at shows in its answers: once the limit is reached, or the period is over.
	use := func(terms workloads.Scenario) workloads.Scenario {
		const tries = 4
		pause := []workloads.Action{{Wait: usual.Period * 3 / 2}}
		return walkOf(terms, g.Natural(terms), g.Fill(terms, 2, tries), pause, g.Fill(terms, 2+tries, 1))
	}
	return s.follows(use(usual), use(other))
}
