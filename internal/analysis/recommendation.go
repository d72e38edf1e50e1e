package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

func (a *Analysis) recommend() results.Recommendation {
	rec := results.Recommendation{Workload: a.Workload.Name}
	choices := a.choose(a.Matrix, retryHazards)
	if len(choices) == 0 {
		rec.Headline, rec.Details = a.withoutWinner()
		rec.Details = lo.Compact(append(rec.Details, a.dangerSentence()))
		return rec
	}
	best := choices[0]
	rec.TiedWith = best.tiedWith
	rec.Noisy = slices.ContainsFunc(best.groups, func(g *Group) bool { return g.Noise() > 0 })
	if best.Level != Safe {
		rec.Headline = fmt.Sprintf("%s is %s with no violation under load, %s.", best.Strategy.Name, superlative(best), a.speed(best))
		rec.Details = lo.Compact([]string{
			tieSentence(best), a.changeSentence(choices), a.outlivedSentence(), unexploredSentence(best.Safety), weaknessSentence(best.Safety), a.dangerSentence(),
		})
		return rec
	}
	rec.Strategy = best.Strategy.Name
	rec.Headline = fmt.Sprintf("Use %s: %s that survives %s, %s.", rec.Strategy, superlative(best), words.List(history.Essential()), a.speed(best))
	var retrying string
	rec.WithRetries, retrying = a.withRetries(best)
	rec.Details = lo.Compact([]string{
		tieSentence(best), a.changeSentence(choices), a.outlivedSentence(), weaknessSentence(best.Safety), retrying, a.dangerSentence(), temptationSentence(best),
	})
	return rec
}

func superlative(c choice) string {
	var after string
	if winner := c.shown().Winner(); winner.Safety.Strategy.Danger != "" {
		after = "after " + winner.Strategy + ", "
	}
	switch {
	case len(c.shown().Where(func(e *Entry) bool { return e.Contender })) == 1:
		return "the only strategy measured"
	case len(c.tiedWith) > 0:
		return after + "tied as the fastest strategy"
	case c.shown().Setting.Rate > 0:
		return after + "the quickest strategy"
	}
	return after + "the fastest strategy"
}

func (a *Analysis) speed(c choice) string {
	e := c.entry()
	speed := fmt.Sprintf("at %s %s a second", words.Number(e.Goodput), a.Workload.Unit)
	if e.Rate > 0 {
		speed += fmt.Sprintf(" and a p99 %sof %s", lo.Ternary(e.Waited(), "wait ", ""), words.Duration(e.Headline().P99))
	}
	if len(a.Groups) > 1 {
		speed += " (" + c.shown().Along(a.Swept()) + ")"
	}
	return speed
}

// dangerSentence names the strategies that had no part in the choice, however they fared.
func (a *Analysis) dangerSentence() string {
	rows := lo.Filter(a.Matrix, dangerous)
	if len(rows) == 0 {
		return ""
	}
	return fmt.Sprintf("Avoid %s: %s.", listed(rows), rows[0].Strategy.Danger)
}

func listed(rows []*Safety) string {
	return words.List(lo.Map(rows, func(s *Safety, _ int) string { return s.Strategy.Name }))
}

func tieSentence(c choice) string {
	if len(c.tiedWith) == 0 {
		return ""
	}
	return fmt.Sprintf("The tie is with %s.", words.List(c.tiedWith))
}

func (a *Analysis) changeSentence(choices []choice) string {
	switch {
	case len(choices) == 1 && len(choices[0].groups) == 1:
		return ""
	case len(choices) == 1 && slices.Equal(a.Swept(), []Axis{Server}):
		return fmt.Sprintf("It leads or ties on all %d servers.", len(choices[0].groups))
	case len(choices) == 1:
		return fmt.Sprintf("The winner does not change: it leads or ties at all %d settings.", len(choices[0].groups))
	}
	clauses := lo.Map(choices, func(c choice, _ int) string { return c.Strategy.Name + " at " + a.places(c.groups) })
	return "The winner changes: " + strings.Join(clauses, "; ") + "."
}

// places words some of a sweep's settings.
func (a *Analysis) places(groups []*Group) string {
	return words.List(lo.Map(groups, func(g *Group, _ int) string {
		if len(a.Swept()) > 1 {
			return "(" + g.Along(a.Swept()) + ")"
		}
		return g.Along(a.Swept())
	}))
}

// outlivedSentence is empty unless holders outlived their lease somewhere.
func (a *Analysis) outlivedSentence() string {
	groups := lo.Filter(a.Groups, func(g *Group, _ int) bool { return slices.ContainsFunc(g.Entries, (*Entry).Outlives) })
	if len(groups) == 0 {
		return ""
	}
	var where string
	if len(a.Groups) > 1 {
		where = " at " + a.places(groups)
	}
	return "Holders outlived their lease" + where + ", so it did not keep them apart. Lengthen or renew the lease, and guard the work itself with a fencing token."
}

func weaknessSentence(s *Safety) string {
	switch contended := s.Under(history.Contention); {
	case contended.Verdict != checker.Violation:
	case contended.OneAtATime():
		return fmt.Sprintf("It fails %s (%s).", contended.Circumstance(), contended.Label())
	default:
		return fmt.Sprintf("It does not survive contention (%s), with no other hazard at work.", contended.Label())
	}
	var sentences []string
	failures := lo.Map(lo.PartitionBy(s.Breaks(), results.Finding.Label), func(alike []results.Finding, _ int) string {
		return fmt.Sprintf("%s (%s)", words.Choice(lo.Map(alike, func(f results.Finding, _ int) history.Hazard { return f.Hazard })), alike[0].Label())
	})
	if len(failures) > 0 {
		sentences = append(sentences, "It does not survive "+strings.Join(failures, ", nor ")+".")
	}
	if undecided := s.With(checker.Undecided); len(undecided) > 0 {
		sentences = append(sentences, "It is undecided under "+words.List(undecided)+".")
	}
	if len(sentences) == 0 && s.Level == Safe {
		return "It survives every hazard that it faced."
	}
	return strings.Join(sentences, " ")
}

// withRetries makes the choice for clients that retry, and words it where it is not the first choice.
func (a *Analysis) withRetries(first choice) (strategy, sentence string) {
	hazards, survivors := a.retries()
	choices := a.choose(survivors, nil)
	switch {
	case len(hazards) == 0:
		return "", ""
	case slices.Contains(survivors, first.Safety):
		return first.Strategy.Name, ""
	case len(choices) == 0:
		return "", fmt.Sprintf("For clients that retry, no ranked strategy survives %s.", words.List(hazards))
	}
	second := choices[0]
	price := words.Number(second.entry().Goodput) + " a second"
	if g, rival := second.shown(), second.shown().Entry(first.Strategy.Name); rival != nil && rival.Relative > second.entry().Relative && goodputDiffers(rival.Cell, second.entry().Cell, g.alpha) {
		price += fmt.Sprintf(" (%s less, side by side)", words.Percent(1-second.entry().Relative/rival.Relative))
	}
	return second.Strategy.Name, fmt.Sprintf("If your clients retry, use %s, at %s.", second.Strategy.Name, price)
}

// temptationSentence warns of an unsafe strategy that a plain benchmark would have chosen.
func temptationSentence(c choice) string {
	g, best := c.shown(), c.entry()
	faster := g.Where(func(e *Entry) bool {
		return e.Safety.Level == Unsafe && e.Relative > best.Relative && goodputDiffers(e.Cell, best.Cell, g.alpha)
	})
	if len(faster) == 0 {
		return ""
	}
	return "Faster, but unsafe: " + words.List(Names(faster)) + "."
}

// withoutWinner says what can be said where no strategy can be called the fastest.
func (a *Analysis) withoutWinner() (headline string, details []string) {
	essential := words.List(history.Essential())
	safe := lo.Filter(a.Matrix, func(s *Safety, _ int) bool { return s.Level == Safe })
	if hazards, survivors := a.retries(); len(survivors) > 0 {
		details = append(details, fmt.Sprintf("Also surviving %s, for clients that retry: %s.", words.List(hazards), listed(survivors)))
	}
	repeats := lo.Max(lo.Map(a.Groups, func(g *Group, _ int) int { return g.RepeatsNeeded }))
	switch {
	case repeats > 0:
		return fmt.Sprintf("There were too few repeats to name a winner: that takes --repeat %d or more.", repeats), slices.Concat([]string{
			lo.Ternary(len(safe) > 0, fmt.Sprintf("Surviving %s: %s.", essential, listed(safe)), "None was shown to survive "+essential+"."), a.outlivedSentence(),
		}, details)
	case a.outlivedSentence() != "":
		return "No strategy is ranked at this lease.", []string{a.outlivedSentence()}
	case len(a.Matrix) == 1:
		return soleVerdict(a.Matrix[0])
	case len(safe) > 0:
		if !slices.ContainsFunc(a.Groups, func(g *Group) bool { return g.Winner() != nil }) {
			details = append(details, "None of them was timed, so none is called the fastest.")
		}
		return fmt.Sprintf("Surviving %s: %s.", essential, listed(safe)), details
	case lo.EveryBy(a.Matrix, func(s *Safety) bool { return s.Level == Unsafe }):
		return fmt.Sprintf("No strategy in this run survives %s.", essential), nil
	}
	return fmt.Sprintf("No strategy in this run was shown to survive %s.", essential), nil
}

func soleVerdict(s *Safety) (headline string, details []string) {
	details = []string{weaknessSentence(s)}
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

func unexploredSentence(s *Safety) string {
	unexplored := slices.DeleteFunc(history.Essential(), func(h history.Hazard) bool { return s.Under(h).Explored() })
	if len(unexplored) == 0 {
		return ""
	}
	return fmt.Sprintf("That is no recommendation: load alone misses most flaws, and it was not explored under %s.", words.Choice(unexplored))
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
