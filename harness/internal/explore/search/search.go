// Package search decides which schedules to run. It sends nothing and knows no
// clock: it asks for schedules, and is told their choice points.
//
// Every schedule but a scenario's first departs from an earlier one at one point
// after that one's own last departure. So none is run twice, and those with
// the fewest departures, which are the easiest to read, come first.
package search

import (
	"math/rand/v2"
	"slices"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
)

// Node is a schedule to run: a scenario, by its number, and the moves that its race starts with.
type Node struct {
	Scenario int
	Moves    []schedule.Move
	Cost
}

// Cost counts a schedule's departures from the plainest order.
type Cost struct{ Preemptions, Strikes, Stalls int }

func (c Cost) level() int { return c.Preemptions + c.Strikes + c.Stalls }

// Visit is a node that has run.
type Visit struct {
	Node
	Points []schedule.Point
}

// Bounds say how far a search goes.
type Bounds struct {
	// Hazard is the one that strikes, once in each schedule, on top of the preemptions.
	Hazard      history.Hazard
	Preemptions int
	// Stalls allows one stall in each schedule.
	Stalls bool
	// Rounds, if set, is how often Next returns nodes of one level, for schedules that take long however few they are.
	Rounds int
	// Allowance is the work to spend on the schedules with so many departures, and Work what one of a scenario takes.
	Allowance func(level int) int
	Work      func(scenario int) int
	// Weight is a scenario's share of a sample, from 1 to 4.
	Weight func(scenario int) int
}

// Search hands out nodes, the cheapest first.
type Search struct {
	Bounds
	// Sampled is set once an allowance has left schedules out.
	Sampled bool

	level   int
	spent   int
	rounds  int
	pending [][]departure // by level
	random  *rand.Rand
}

// departure stands for a node without holding its moves, since most are never run.
type departure struct {
	from     *Visit
	at       int
	move     *schedule.Move
	cost     Cost
	scenario int
}

// site is the command that the departure strikes, or else the one after which it interrupts.
func (d departure) site() schedule.Site {
	switch {
	case d.from == nil:
	case d.cost.Strikes > d.from.Strikes:
		return d.from.Points[d.at].Site
	case d.at > 0:
		return d.from.Points[d.at-1].Site
	}
	return schedule.Site{}
}

// New starts a search with nothing to run.
func New(bounds Bounds) *Search {
	return &Search{Bounds: bounds, random: rand.New(rand.NewPCG(1, 1))}
}

// Start adds a scenario's first schedule.
func (s *Search) Start(scenario int) { s.add(departure{scenario: scenario}) }

func (s *Search) add(d departure) {
	for len(s.pending) <= d.cost.level() {
		s.pending = append(s.pending, nil)
	}
	s.pending[d.cost.level()] = append(s.pending[d.cost.level()], d)
}

// Extend adds every schedule that departs from one of this search's own.
func (s *Search) Extend(v *Visit) {
	s.Strike(v)
	for at := len(v.Moves); at < len(v.Points); at++ {
		point, cost := &v.Points[at], v.Cost
		if point.Preempts {
			cost.Preemptions++
		}
		for i := range point.Others {
			s.depart(v, at, &point.Others[i], cost)
		}
	}
	s.stall(v)
}

// Strike adds the schedules in which the hazard strikes one that has run, in this search or another.
func (s *Search) Strike(v *Visit) {
	if v.Strikes > 0 {
		return
	}
	// The last given move may be a switch to a client, whose step has not been offered to the hazard yet.
	for at := max(len(v.Moves)-1, 0); at < len(v.Points); at++ {
		for i := range v.Points[at].Strikes {
			strike, cost := &v.Points[at].Strikes[i], v.Cost
			switch {
			case strike.Hazard == history.Contention && s.Hazard == history.Contention:
				cost.Preemptions++
			case strike.Hazard == history.Expiry && s.Hazard == history.Expiry && v.Stalls == 0:
				cost.Stalls++
			case strike.Hazard == s.Hazard && s.Hazard != history.Expiry:
				cost.Strikes++
			default:
				continue
			}
			s.depart(v, at, strike, cost)
		}
	}
}

// stall adds the schedules in which time passes in one that has run.
func (s *Search) stall(v *Visit) {
	if !s.Stalls || v.Stalls > 0 {
		return
	}
	cost := v.Cost
	cost.Stalls++
	for at := len(v.Moves); at < len(v.Points); at++ {
		for i := range v.Points[at].Stalls {
			s.depart(v, at, &v.Points[at].Stalls[i], cost)
		}
	}
}

func (s *Search) depart(from *Visit, at int, move *schedule.Move, cost Cost) {
	if cost.Preemptions <= s.Preemptions {
		s.add(departure{from: from, at: at, move: move, cost: cost, scenario: from.Scenario})
	}
}

// Level is the number of departures of the nodes that Next last returned.
func (s *Search) Level() int { return s.level }

// Next returns more nodes of the lowest level that has any, or none when the search is over.
// Running them can add more to the same level, since some switches of client are free.
func (s *Search) Next() []Node {
	for ; s.level < len(s.pending); s.level, s.spent, s.rounds = s.level+1, 0, 0 {
		waiting := s.pending[s.level]
		s.pending[s.level] = nil
		s.rounds++
		if s.Rounds > 0 && s.rounds > s.Rounds {
			s.Sampled = s.Sampled || len(waiting) > 0
			continue
		}
		if chosen := s.afford(waiting); len(chosen) > 0 {
			nodes := make([]Node, len(chosen))
			for i, d := range chosen {
				nodes[i] = Node{Scenario: d.scenario, Cost: d.cost}
				if d.from != nil {
					nodes[i].Moves = append(schedule.Moves(d.from.Points[:d.at]), *d.move)
				}
			}
			return nodes
		}
	}
	return nil
}

const (
	// mostWeight is the highest Weight.
	mostWeight = 4
	// leastAtSite is how many schedules at each site come ahead of their turn.
	leastAtSite = 4
)

// afford takes all that is waiting if the allowance covers it, and otherwise a seeded
// sample that is spread over the scenarios, so that a large one cannot crowd out a small one,
// and over the sites, so that a path through the code that is seldom taken is tried too.
func (s *Search) afford(waiting []departure) []departure {
	left, needed := s.Allowance(s.level)-s.spent, 0
	for _, d := range waiting {
		needed += s.Work(d.scenario)
	}
	if needed <= left {
		s.spent += needed
		return waiting
	}
	s.Sampled = true
	s.random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
	var turns [][]departure
	taken, atSite := map[int]int{}, map[schedule.Site]int{}
	for _, d := range waiting {
		// Each scenario's next schedule comes due after a span that is shorter the more it weighs.
		taken[d.scenario]++
		turn := taken[d.scenario] * mostWeight / s.Weight(d.scenario)
		if site := d.site(); atSite[site] < leastAtSite {
			turn = min(turn, atSite[site])
			atSite[site]++
		}
		for len(turns) <= turn {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], d)
	}
	// The rest is kept for what these lead to: after a strike, who moves next matters as much as the strike.
	left -= left / 3
	var chosen []departure
	for _, d := range slices.Concat(turns...) {
		work := s.Work(d.scenario)
		left -= work
		if left < 0 {
			break
		}
		s.spent += work
		chosen = append(chosen, d)
	}
	return chosen
}
