package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// reign is the groups of a sweep in which one strategy is the fastest, or tied for it.
type reign struct {
	strategy string
	groups   []*Group
}

func (a *Analysis) recommend() results.Recommendation {
	rec := results.Recommendation{Workload: a.Workload.Name}
	reigns := a.reigns()
	if len(reigns) == 0 {
		rec.Headline, rec.Details = a.withoutWinner()
		return rec
	}
	best := reigns[0]
	safety := a.Safety(best.strategy)
	rec.TiedWith = best.tiedWith()
	if safety.Level == Safe {
		rec.Strategy = best.strategy
		rec.Headline = fmt.Sprintf("Use %s: %s that survives %s, %s.", best.strategy, a.superlative(best), words.List(history.Essential()), a.speed(best))
	} else {
		rec.Headline = fmt.Sprintf("%s is %s with no violation under load, %s.", best.strategy, a.superlative(best), a.speed(best))
	}
	rec.Details = slices.DeleteFunc([]string{
		tieSentence(best, rec.TiedWith),
		a.changeSentence(reigns),
		unexploredSentence(safety),
		weaknessSentence(safety),
		a.priceSentence(best),
		a.temptationSentence(best),
	}, func(s string) bool { return s == "" })
	return rec
}

// reigns covers the groups with as few winners as it can, the widest first. A
// strategy keeps a group that it only ties, so noise never changes the winner.
func (a *Analysis) reigns() []reign {
	open := slices.DeleteFunc(slices.Clone(a.Groups), func(g *Group) bool { return g.Winner() == nil })
	var reigns []reign
	for len(open) > 0 {
		var best reign
		var bestSpeed float64
		for _, safety := range a.Matrix {
			candidate, speed := reign{strategy: safety.Strategy.Name}, 0.0
			for _, g := range open {
				if e := g.Entry(candidate.strategy); e != nil && e.Front {
					candidate.groups = append(candidate.groups, g)
					speed -= float64(slices.Index(g.Entries, e))
				}
			}
			if cmp.Or(cmp.Compare(len(candidate.groups), len(best.groups)), cmp.Compare(speed, bestSpeed)) > 0 {
				best, bestSpeed = candidate, speed
			}
		}
		reigns = append(reigns, best)
		open = slices.DeleteFunc(open, func(g *Group) bool { return slices.Contains(best.groups, g) })
	}
	return reigns
}

func (r reign) tiedWith() []string {
	return slices.DeleteFunc(Names(r.groups[0].Entries), func(name string) bool {
		return name == r.strategy || slices.ContainsFunc(r.groups, func(g *Group) bool {
			e := g.Entry(name)
			return e == nil || !e.Front
		})
	})
}

// shown is the group whose figures the sentences quote: the last, which in a sweep is as a rule the hardest.
func (r reign) shown() *Group { return r.groups[len(r.groups)-1] }

func (a *Analysis) superlative(r reign) string {
	g := r.shown()
	switch {
	case len(g.Where(func(e *Entry) bool { return e.Contender })) == 1:
		return "the only strategy measured"
	case len(r.tiedWith()) > 0:
		return "tied as the fastest strategy"
	case g.Setting.Rate > 0:
		return "the quickest strategy"
	}
	return "the fastest strategy"
}

func (a *Analysis) speed(r reign) string {
	g := r.shown()
	e := g.Entry(r.strategy)
	speed := fmt.Sprintf("at %s %s a second", words.Number(e.Goodput), a.Workload.Unit)
	if g.Setting.Rate > 0 {
		speed += " and a p99 of " + words.Duration(e.Latency.P99)
	}
	if len(a.Groups) > 1 {
		speed += " (" + g.Along(a.Swept()) + ")"
	}
	return speed
}

func tieSentence(r reign, tied []string) string {
	var sentences []string
	if len(tied) > 0 {
		sentences = append(sentences, fmt.Sprintf("The tie is with %s.", words.List(tied)))
	}
	if needed := r.shown().RepeatsNeeded; needed > 0 {
		sentences = append(sentences, fmt.Sprintf("The order may be noise: showing a lead takes --repeat %d or more.", needed))
	}
	return strings.Join(sentences, " ")
}

func (a *Analysis) changeSentence(reigns []reign) string {
	switch {
	case len(reigns) == 1 && len(reigns[0].groups) == 1:
		return ""
	case len(reigns) == 1:
		return fmt.Sprintf("The winner does not change: it leads or ties at all %d settings.", len(reigns[0].groups))
	}
	clauses := make([]string, len(reigns))
	for i, r := range reigns {
		places := make([]string, len(r.groups))
		for j, g := range r.groups {
			if places[j] = g.Along(a.Swept()); len(a.Swept()) > 1 {
				places[j] = "(" + places[j] + ")"
			}
		}
		clauses[i] = r.strategy + " at " + words.List(places)
	}
	return "The winner changes: " + strings.Join(clauses, "; ") + "."
}

func unexploredSentence(s *Safety) string {
	unexplored := slices.DeleteFunc(history.Essential(), func(h history.Hazard) bool { return s.Under(h).Explored() })
	if len(unexplored) == 0 {
		return ""
	}
	return fmt.Sprintf("That is no recommendation: load alone misses most flaws, and it was not explored under %s.", words.Choice(unexplored))
}

func weaknessSentence(s *Safety) string {
	if contended := s.Under(history.Contention); contended.Verdict == checker.Violation {
		return fmt.Sprintf("It does not survive contention (%s), with no other hazard at work.", contended.Label())
	}
	var failures, sentences []string
	for _, hazard := range s.With(checker.Violation) {
		failures = append(failures, fmt.Sprintf("%s (%s)", hazard, s.Under(hazard).Label()))
	}
	if len(failures) > 0 {
		sentences = append(sentences, "It does not survive "+words.Choice(failures)+".")
	}
	if undecided := s.With(checker.Undecided); len(undecided) > 0 {
		sentences = append(sentences, "It is undecided under "+words.List(undecided)+".")
	}
	if len(sentences) == 0 && s.Level == Safe {
		return "It survives every hazard that it faced."
	}
	return strings.Join(sentences, " ")
}

// flawless reports whether a strategy passed every hazard that any of the workload's strategies was judged under.
func (a *Analysis) flawless(s *Safety) bool {
	return s.Level == Safe && !slices.ContainsFunc(a.Hazards, func(h history.Hazard) bool {
		return s.Under(h).Verdict != checker.Pass && slices.ContainsFunc(a.Matrix, func(rival *Safety) bool {
			return rival.Under(h).Verdict != checker.Skipped && rival.Under(h).Verdict != ""
		})
	})
}

func (a *Analysis) priceSentence(r reign) string {
	g := r.shown()
	best := g.Entry(r.strategy)
	if best.Safety.Level != Safe || len(best.Safety.With(checker.Violation)) == 0 {
		return ""
	}
	cures := g.Where(func(e *Entry) bool { return e.Contender && a.flawless(e.Safety) })
	if len(cures) == 0 {
		return "No strategy in this run survives every hazard tested."
	}
	cure := cures[0]
	price := fmt.Sprintf("for %s less goodput (%s a second)", words.Percent(1-cure.Goodput/best.Goodput), words.Number(cure.Goodput))
	switch {
	case g.RepeatsNeeded > 0:
		price = fmt.Sprintf("at %s a second", words.Number(cure.Goodput))
	case g.Tied(best, cure):
		price = fmt.Sprintf("at a price too small for this run to tell from noise (%s a second)", words.Number(cure.Goodput))
	case !differ(best.Cell, cure.Cell, results.Goodput, g.alpha):
		price = "with a p99 of " + words.Duration(cure.Latency.P99)
	}
	return fmt.Sprintf("%s survives every hazard tested, %s.", cure.Strategy, price)
}

// temptationSentence warns of an unsafe strategy that a plain benchmark would have chosen.
func (a *Analysis) temptationSentence(r reign) string {
	g := r.shown()
	best := g.Entry(r.strategy)
	faster := g.Where(func(e *Entry) bool {
		return e.Safety.Level == Unsafe && e.Goodput > best.Goodput && differ(e.Cell, best.Cell, results.Goodput, g.alpha)
	})
	if len(faster) == 0 {
		return ""
	}
	return "Faster, but unsafe: " + words.List(Names(faster)) + "."
}

// withoutWinner says what can be said where no contender was timed.
func (a *Analysis) withoutWinner() (headline string, details []string) {
	named := func(keep func(*Safety) bool) []string {
		return lo.FilterMap(a.Matrix, func(s *Safety, _ int) (string, bool) { return s.Strategy.Name, keep(s) })
	}
	essential := words.List(history.Essential())
	safe := named(func(s *Safety) bool { return s.Level == Safe })
	switch {
	case len(a.Matrix) == 1:
		return soleVerdict(a.Matrix[0])
	case len(safe) > 0:
		if flawless := named(a.flawless); len(flawless) > 0 {
			details = append(details, "Surviving every hazard tested: "+words.List(flawless)+".")
		}
		return fmt.Sprintf("Surviving %s: %s.", essential, words.List(safe)), append(details, "None of them was timed, so none is called the fastest.")
	case len(named(func(s *Safety) bool { return s.Level != Unsafe })) == 0:
		return fmt.Sprintf("No strategy in this run survives %s.", essential), nil
	}
	return fmt.Sprintf("No strategy in this run was shown to survive %s.", essential), nil
}

func soleVerdict(s *Safety) (headline string, details []string) {
	if weakness := weaknessSentence(s); weakness != "" {
		details = []string{weakness}
	}
	switch passed := s.With(checker.Pass); {
	case s.Level == Safe:
		return fmt.Sprintf("%s survives %s.", s.Strategy.Name, words.List(history.Essential())), details
	case s.Level == Unsafe:
		return s.Strategy.Name + " is unsafe.", details
	case len(passed) > 0:
		details = append([]string{"It showed no violation under " + words.Choice(passed) + "."}, details...)
	}
	return fmt.Sprintf("%s was not shown to survive all of %s.", s.Strategy.Name, words.List(history.Essential())), details
}

// replayed stands in for a recommendation, for which one schedule is no ground.
func replayed(e results.Exploration) results.Recommendation {
	rec := results.Recommendation{Workload: e.Workload}
	switch e.Verdict {
	case checker.Violation:
		rec.Headline = words.Because("The replayed schedule breaks "+e.Name(), e.Harm)
	case checker.Pass:
		rec.Headline = fmt.Sprintf("The replayed schedule does not break %s.", e.Name())
		rec.Details = []string{"That says nothing of any other schedule: bench explore without --replay tries them."}
	default:
		rec.Headline = words.Because("The replayed schedule is undecided for "+e.Name(), e.Explanation)
	}
	return rec
}
