package analysis

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// retryHazards strike only clients that repeat what got no reply.
var retryHazards = []history.Hazard{history.LostReply, history.Resend}

// choice is a strategy to recommend, with the groups of a sweep in which it is the fastest or tied for it.
type choice struct {
	*Safety
	groups []*Group
	// tiedWith are as fast in all of those groups.
	tiedWith []string
}

// shown is the group whose figures the sentences quote: the last, which in a sweep is as a rule the hardest.
func (c choice) shown() *Group { return c.groups[len(c.groups)-1] }

func (c choice) entry() *Entry { return c.shown().Entry(c.Strategy.Name) }

// choose covers the groups with as few of the candidates as it can, the widest first. A strategy
// keeps a group that it only ties, and ties are settled by nothing that is timed, so noise seldom changes the choice.
// Surviving a hazard that is ignored earns nothing.
func (a *Analysis) choose(candidates []*Safety, ignored []history.Hazard) []choice {
	candidates = lo.Reject(candidates, dangerous)
	leaders := map[*Group][]string{}
	for _, g := range a.Groups {
		if rivals := g.Where(func(e *Entry) bool { return e.Contender && slices.Contains(candidates, e.Safety) }); g.RepeatsNeeded == 0 {
			leaders[g] = Names(lo.Filter(rivals, func(e *Entry, _ int) bool { return g.Tied(rivals[0], e) }))
		}
	}
	var choices []choice
	for open := lo.Filter(a.Groups, func(g *Group, _ int) bool { return len(leaders[g]) > 0 }); len(open) > 0; {
		options := lo.FilterMap(candidates, func(s *Safety, _ int) (choice, bool) {
			led := lo.Filter(open, func(g *Group, _ int) bool { return slices.Contains(leaders[g], s.Strategy.Name) })
			return choice{Safety: s, groups: led}, len(led) > 0
		})
		// Of equals, MinFunc takes the first, which is the order in which the run lists them.
		best := slices.MinFunc(options, func(x, y choice) int { return slices.Compare(x.demerits(ignored), y.demerits(ignored)) })
		best.tiedWith = lo.Filter(leaders[best.shown()], func(name string, _ int) bool {
			return name != best.Strategy.Name && lo.EveryBy(best.groups, func(g *Group) bool { return slices.Contains(leaders[g], name) })
		})
		choices = append(choices, best)
		open = lo.Without(open, best.groups...)
	}
	return choices
}

func dangerous(s *Safety, _ int) bool { return s.Strategy.Danger != "" }

// demerits are compared in order, and the lowest wins: the widest, then what survives the most, then the simplest.
func (c choice) demerits(ignored []history.Hazard) []int {
	survived := lo.Without(c.With(checker.Pass), ignored...)
	roundTrips := lo.Max(lo.Values(c.entry().FewestRoundTrips))
	commands := math.Round(c.entry().CommandsPerOp)
	scripted := slices.ContainsFunc(c.Strategy.Code, func(l results.Listing) bool { return l.Language == "lua" })
	return []int{-len(c.groups), -len(survived), int(roundTrips), int(commands), lo.Ternary(scripted, 1, 0)}
}

// retries lists the hazards of retrying that any strategy was judged under, and the safe strategies that survive them all.
func (a *Analysis) retries() (hazards []history.Hazard, survivors []*Safety) {
	hazards = lo.Filter(retryHazards, func(h history.Hazard, _ int) bool {
		return slices.ContainsFunc(a.Matrix, func(s *Safety) bool { return s.Under(h).Verdict != checker.Skipped && s.Under(h).Verdict != "" })
	})
	return hazards, lo.Filter(a.Matrix, func(s *Safety, _ int) bool {
		return s.Level == Safe && s.Strategy.Danger == "" && len(hazards) > 0 && lo.Every(s.With(checker.Pass), hazards)
	})
}
