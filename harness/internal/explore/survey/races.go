package survey

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// This file finds the races of a workload with no model. There are too many states and pairs of calls to race them
// all. So it sorts the pairs that the walks came across by how they behave in either order, and races the simplest of each sort.

// walkStep is one action of a watched walk, with what came of it.
type walkStep struct {
	workloads.Action
	path codePath
	// result and state are what it gave, and what it left.
	result, state string
}

// codePath tells apart the paths through an operation's code, as far as they show from outside.
type codePath struct {
	op      string
	outcome history.Outcome
	trips   int
	changed bool
}

// stepsOf reads a walk in which a look follows every action.
func stepsOf(run *execute.Run) (all []walkStep) {
	actions, byAction := run.Schedule.Scenario.Before, map[int]int{}
	for i, detail := range run.Details {
		byAction[detail.Action] = i
	}
	state := func(look int) string { return run.Details[byAction[look]].Text }
	for i := 1; i+1 < len(actions) && run.Fault == nil && len(run.Ops) > 0; i++ {
		if actions[i].Client == scenario.Observer {
			continue
		}
		d := walkStep{Action: actions[i], state: state(i + 1), path: codePath{op: actions[i].Op, changed: state(i-1) != state(i+1)}}
		if op := byAction[i]; d.Op != "" {
			d.path.outcome, d.path.trips = run.Ops[op].Outcome, run.Details[op].Trips
			d.result = fmt.Sprint(run.Ops[op].Outcome, run.Ops[op].Value, run.Details[op].Text)
		}
		all = append(all, d)
	}
	return all
}

// place is a place in a walk: the actions that led there, and the operations that came next.
type place struct {
	before []workloads.Action
	next   []walkStep
	// reversed are the first two of those, done the other way round.
	reversed []walkStep
}

func (p *place) waits() bool { return workloads.Scenario{Before: p.before}.Waits() }

// places lists every place of the walks that passed, the simplest first, and each once.
func (s *surveyor) places() (all []*place) {
	for _, run := range s.Walks {
		if run.Result.Verdict != checker.Pass {
			continue
		}
		var before []workloads.Action
		done := stepsOf(run)
		for i, d := range done {
			if d.Op != "" {
				next := lo.TakeWhile(done[i:min(i+3, len(done))], func(d walkStep) bool { return d.Op != "" })
				all = append(all, &place{before: slices.Clip(before), next: next})
			}
			// A refusal that left the state as it was is no part of the way there.
			if d.path.outcome != history.Refused || d.path.changed {
				before = append(before, d.Action)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *place) int { return len(a.before) - len(b.before) })
	return all
}

// likeness is what the places of one sort have in common.
type likeness struct {
	path [3]codePath
	// shared has a bit for each pair of params in which two calls have the same value.
	shared uint64
	// late is set once time has passed, and oneClient for calls by a client that remembers from one to the next.
	late, oneClient bool
	// reversed is the conduct of two calls in the other order, and commutes means that they then give and leave the same.
	reversed [2]codePath
	commutes bool
}

// sortOf looks at so many of the next operations.
func (s *surveyor) sortOf(p *place, size int) likeness {
	key := likeness{late: p.waits()}
	for i := range size {
		key.path[i] = p.next[i].path
	}
	if size != 2 {
		return key
	}
	one, other := p.next[0], p.next[1]
	for i, value := range s.spec(one.Op).Chosen(one.Arg) {
		for j, otherValue := range s.spec(other.Op).Chosen(other.Arg) {
			if value == otherValue {
				key.shared |= 1 << ((8*i + j) % 64)
			}
		}
	}
	key.oneClient = s.workload().Remembers && one.Client == other.Client
	if len(p.reversed) == 2 {
		key.reversed = [2]codePath{p.reversed[1].path, p.reversed[0].path}
		key.commutes = p.reversed[1].state == other.state && p.reversed[1].result == one.result && p.reversed[0].result == other.result
	}
	return key
}

// bySort groups the places that have so many next operations.
func (s *surveyor) bySort(places []*place, size int) [][]*place {
	long := lo.Filter(places, func(p *place, _ int) bool { return len(p.next) >= size })
	return lo.PartitionBy(long, func(p *place) likeness { return s.sortOf(p, size) })
}

// inTurns takes the first of each group, then the second of each, and so on, up to a number.
func inTurns(groups [][]*place, most int) []*place {
	all := lo.Interleave(groups...)
	return all[:min(len(all), most)]
}

func simplest(groups [][]*place) []*place {
	return lo.Map(groups, func(group []*place, _ int) *place { return group[0] })
}

// few takes at most so many of a group: half are the simplest, and half are spread over the rest.
func few(group []*place, most int) []*place {
	// A long way to a state is costly, so it is taken only where there is no short one.
	const detour = 16
	group = lo.TakeWhile(group, func(p *place) bool { return len(p.before) <= len(group[0].before)+detour })
	short := min(len(group), most/2)
	return slices.Concat(group[:short], thinned(group[short:], most/2))
}

// reversible picks pairs of each sort, and runs them the other way round.
func (s *surveyor) reversible(places []*place) []*place {
	const eachSort = 12
	var groups [][]*place
	for _, group := range s.bySort(places, 2) {
		if s.sortOf(group[0], 2).oneClient {
			continue
		}
		// Pairs that leave the same state behind are most likely alike.
		group = lo.UniqBy(group, func(p *place) [2]string { return [2]string{p.next[0].state, fmt.Sprint(p.next[0].Arg, p.next[1].Arg)} })
		groups = append(groups, few(group, eachSort))
	}
	pairs, g := inTurns(groups, 400*s.Depth), s.Generator()
	walks := lo.Map(pairs, func(p *place, _ int) workloads.Scenario {
		return walkOf(g.Base(), p.before, g.Watched(p.next[1].Action, p.next[0].Action).Before)
	})
	for i, run := range s.run(execute.Never, walks...) {
		pairs[i].reversed = lo.Subset(stepsOf(run), -2, 2)
	}
	slices.SortStableFunc(pairs, func(a, b *place) int { return len(a.before) - len(b.before) })
	return pairs
}

// pairs picks the pairs to race: one of each sort, but first one of each broad sort, and those whose order matters.
func (s *surveyor) pairs(places []*place) []*place {
	unordered := func(p *place) likeness {
		key := s.sortOf(p, 2)
		if fmt.Sprint(key.path[0], key.reversed[0]) > fmt.Sprint(key.reversed[1], key.path[1]) {
			key.path[0], key.path[1], key.reversed = key.reversed[1], key.reversed[0], [2]codePath{key.path[1], key.path[0]}
		}
		return key
	}
	// One sort can hide several paths through a script, so any room that is left goes to further pairs of each.
	const eachSort = 4
	sorts := lo.PartitionBy(s.reversible(places), unordered)
	distinct := lo.Interleave(lo.Map(sorts, func(group []*place, _ int) []*place { return few(group, eachSort) })...)
	broad := lo.PartitionBy(distinct, func(p *place) likeness {
		key := unordered(p)
		key.shared = 0
		return key
	})
	// Two calls that write nothing in either order come last.
	idle := func(group []*place) int {
		return lo.Ternary(slices.ContainsFunc(slices.Concat(group[0].next[:2], group[0].reversed), func(d walkStep) bool { return d.path.changed }), 0, 1)
	}
	slices.SortStableFunc(broad, func(a, b []*place) int { return idle(a) - idle(b) })
	return inTurns(broad, max(len(broad), 25*s.Depth))
}

func (s *surveyor) findRaces() {
	g, places := s.Generator(), s.places()
	// race gives each of the actions to the client in the same place of the list.
	race := func(p *place, clients ...int) workloads.Scenario {
		r := walkOf(g.Base(), p.before)
		for i, client := range clients {
			action := p.next[i].Action
			if !s.workload().Remembers {
				action.Client = client
			}
			r.Race = append(r.Race, action)
		}
		r.After = scenario.Again(r.Race[:min(len(r.Race), 2)])
		return r
	}
	singles := lo.Interleave(lo.Map(s.bySort(places, 1), func(group []*place, _ int) []*place {
		return few(lo.UniqBy(group, func(p *place) int64 { return p.next[0].Arg }), 4)
	})...)
	// Failover takes the first, which should be a write.
	slices.SortStableFunc(singles, func(a, b *place) int {
		return cmp.Compare(lo.Ternary(a.next[0].path.changed, 0, 1), lo.Ternary(b.next[0].path.changed, 0, 1))
	})
	for _, p := range singles {
		alone := race(p, 1)
		s.learned.Races = append(s.learned.Races, alone)
		if s.Timed() {
			// A second call could mend a missing expiry before it shows.
			alone.After = nil
			s.learned.Races = append(s.learned.Races, alone)
		}
	}
	for _, p := range s.pairs(places) {
		pair := race(p, 1, 2)
		s.learned.Races = append(s.learned.Races, pair)
		if p.next[1].path.changed && !p.waits() {
			const rounds = 8
			pair.Race = append(pair.Race[:1:1], slices.Repeat(pair.Race[1:], rounds)...)
			pair.Race = lo.Map(pair.Race, func(a workloads.Action, i int) workloads.Action {
				a.Client = lo.Ternary(i == 0, 1, scenario.Rival)
				return a
			})
			s.learned.Contests = append(s.learned.Contests, pair)
		}
	}
	for _, p := range s.seldomPaired(places) {
		s.learned.Races = append(s.learned.Races, race(p, 1, 2))
	}
	// A third operation can undo what the second did, so that the first takes the state for unchanged.
	for _, p := range s.triples(places, func(a, b, c codePath) bool { return a.trips > 1 && b.changed && c.changed }) {
		s.learned.Races = append(s.learned.Races, race(p, 1, 2, 2), race(p, 1, 2, 3))
	}
	// A read can show that a write has happened, whose repeat then undoes a later one.
	for _, p := range s.triples(places, func(a, b, c codePath) bool { return a.changed && !b.changed && b.outcome == history.OK && c.changed }) {
		s.learned.Races = append(s.learned.Races, race(p, 1, 2, 2))
	}
}

func (s *surveyor) triples(places []*place, wanted func(a, b, c codePath) bool) []*place {
	all := lo.Filter(simplest(s.bySort(places, 3)), func(p *place, _ int) bool { return wanted(p.next[0].path, p.next[1].path, p.next[2].path) })
	return all[:min(len(all), 4*s.Depth)]
}

// seldomPaired pairs each write of several round trips that takes a long way to reach with itself, and with every other
// operation. Few walks get so far, so they may have shown none of those pairs.
func (s *surveyor) seldomPaired(places []*place) []*place {
	const longWay = 3
	singles := simplest(s.bySort(places, 1))
	var groups [][]*place
	for _, p := range singles {
		if path := p.next[0].path; path.trips > 1 && path.changed && len(p.before) >= longWay {
			rivals := lo.UniqBy(append([]*place{p}, singles...), func(rival *place) string { return rival.next[0].Op })
			groups = append(groups, lo.Map(rivals, func(rival *place, _ int) *place {
				return &place{before: p.before, next: []walkStep{p.next[0], rival.next[0]}}
			}))
		}
	}
	return inTurns(groups, 10*s.Depth)
}
