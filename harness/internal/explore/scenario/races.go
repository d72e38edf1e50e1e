package scenario

import (
	"context"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Races lists each operation by itself, every pair, and some triples, from each of a few states.
// They have no After yet, since that depends on the hazard: see Closed.
func (g *Generator) Races() (races []workloads.Scenario) {
	if g.Learned != nil {
		return g.Learned.Races
	}
	seen := map[string]bool{}
	add := func(state workloads.Scenario, turns ...[]action) {
		state.Race = slices.Concat(turns...)
		if race := g.Restrict(state); len(race.Race) == len(state.Race) && !seen[fingerprint(race)] {
			seen[fingerprint(race)] = true
			races = append(races, race)
		}
	}
	states := g.states()
	for _, state := range states {
		for _, turn := range g.turns(state, 1) {
			add(state, turn)
		}
	}
	for _, state := range states {
		first, second := g.turns(state, 1), g.turns(state, 2)
		for i, one := range first {
			for j, other := range second {
				// Where the two clients are alike, one order of the pair stands for both.
				if j >= i || g.began(state.Before, 1) || g.began(state.Before, 2) {
					add(state, one, other)
				}
			}
		}
		if g.began(state.Before, 1) && !g.began(state.Before, 2) {
			add(state, []action{g.Main(state, 2)}, []action{g.Main(state, 3)})
		}
	}
	for _, state := range states {
		for _, one := range g.turns(state, 1) {
			if len(one) == 1 && state.Size() <= int(max(state.Limit-1, 1)) {
				add(state, one, []action{g.Main(state, 2)}, []action{g.Main(state, 3)})
			}
		}
	}
	splitReads := slices.ContainsFunc(g.Paths, func(path workloads.Scenario) bool { return g.spec(path.Race[0].Op).Reads })
	for _, state := range states {
		if splitReads && state.Size() <= 1 {
			g.readsAcross(state, add)
		}
	}
	for _, race := range races {
		if len(g.Paths) > 0 && len(race.Before) == 1 && len(race.Race) == 2 && g.main().Arg == workloads.Quantity {
			race = g.scaled(race)
			add(race, race.Race)
		}
	}
	for _, path := range g.Paths {
		g.racePath(path, add)
	}
	return races
}

// scaled has the same race with large amounts, for code that takes less care while there is plenty left.
func (g *Generator) scaled(race workloads.Scenario) workloads.Scenario {
	return changed(race, func(_ int, a *action) {
		if spec := g.spec(a.Op); spec != nil && (spec.Arg == workloads.Count || spec.Arg == workloads.Quantity) {
			a.Arg *= many
		}
	})
}

// racePath races an operation that takes a path which only a longer walk comes to, as one that compacts a log.
func (g *Generator) racePath(path workloads.Scenario, add func(workloads.Scenario, ...[]action)) {
	// The usual states have as many operations, besides those that use up a limit.
	const usual = 2
	if path.Size()-1 <= usual+int(g.Own.Limit) {
		return
	}
	rival := 1
	if path.Race[0].Client == 1 {
		rival = 2
	}
	add(path, path.Race)
	for _, turn := range g.turns(path, rival) {
		add(path, path.Race, turn)
	}
}

// Interruptions lists, for each path of several round trips, races against a rival that takes two turns. The
// second can put back what the first changed, so that the operation finds what it expects when it goes on.
func (g *Generator) Interruptions() (races []workloads.Scenario) {
	if g.OnePeriod {
		return nil
	}
	for _, path := range g.Paths {
		rival := 1
		for rival == path.Race[0].Client || g.began(path.Before, rival) {
			rival++
		}
		for _, first := range g.turns(path, rival) {
			for _, second := range g.turns(then(path, first...), rival) {
				race := path
				race.Race = slices.Concat(path.Race, first, second)
				races = append(races, race)
			}
		}
	}
	g.random(3).Shuffle(len(races), func(i, j int) { races[i], races[j] = races[j], races[i] })
	return races
}

// readsAcross races a read against two writes in turn. It may see the second and miss the first, which no moment shows.
func (g *Generator) readsAcross(state workloads.Scenario, add func(workloads.Scenario, ...[]action)) {
	reads := func(turn []action) bool { return g.spec(turn[0].Op).Reads }
	writes := slices.DeleteFunc(g.turns(state, 2), reads)
	for _, read := range g.turns(state, 1) {
		if !reads(read) {
			continue
		}
		for _, first := range writes {
			for _, second := range writes {
				add(state, read, first, second)
			}
		}
	}
}

// turns lists what one client may do in a race.
func (g *Generator) turns(state workloads.Scenario, client int) (turns [][]action) {
	holds := g.began(state.Before, client)
	begin := g.Main(state, client)
	for _, spec := range g.ops() {
		for _, next := range g.calls(spec, client, state.Period, true) {
			switch {
			case spec.Afresh && holds:
				// It would only do what a client that holds nothing does.
			case spec.Hold <= workloads.BeginsHold:
				turns = append(turns, []action{next})
			case !holds:
				turns = append(turns, []action{begin, next})
			case spec.Hold == workloads.EndsHold:
				turns = append(turns, []action{next}, []action{next, begin})
			default:
				turns = append(turns, []action{next})
			}
		}
	}
	return turns
}

// states lists where races start: what one or two operations that succeed lead to, and the same later on.
func (g *Generator) states() (states []workloads.Scenario) {
	const longStates = 4
	lapse := noWait
	if g.Workload.Timed() {
		lapse = func(p time.Duration) []time.Duration { return []time.Duration{0, p + g.Late} }
	}
	limits, raced := g.limits(), 3
	if g.Workload.Holds() {
		raced = 2 // Holds make many more races, and a third place adds nothing to them.
	}
	for _, limit := range limits[:min(len(limits), raced)] {
		empty := workloads.Scenario{Period: g.periods()[0], Limit: limit}
		// Races matter most for the last places.
		nearlyFull := then(empty, slices.Concat(g.Supply(empty, filler), g.Fill(empty, filler, limit-2))...)
		ones := slices.DeleteFunc(g.extend([]workloads.Scenario{nearlyFull}, noWait), g.idle)
		twos := slices.DeleteFunc(g.extend(ones, lapse), g.idle)
		g.random(2).Shuffle(len(twos), func(i, j int) { twos[i], twos[j] = twos[j], twos[i] })
		states = slices.Concat(states, []workloads.Scenario{empty, nearlyFull}, ones, twos[:min(len(twos), longStates+g.Depth)])
		if !g.Workload.Timed() {
			continue
		}
		full := then(empty, g.Fill(empty, filler, limit)...)
		for _, state := range append(ones, full) {
			for _, pause := range []time.Duration{Part(state.Period), state.Period - g.Early, state.Period + g.Late} {
				states = append(states, then(state, wait(pause)))
			}
		}
	}
	return states
}

// idle reports whether a state's last operation only reads, or must be refused, so that it leads nowhere new.
func (g *Generator) idle(s workloads.Scenario) bool {
	if g.spec(s.Before[len(s.Before)-1].Op).Reads {
		return true
	}
	h := g.Workload.NewHistory(history.Rules{Terms: history.Terms{Limit: s.Limit, Window: s.Period}, Variants: g.Variants, Origin: g.Start.UnixNano()})
	h.Keys = []string{""}
	var now, supplied, taken int64
	for _, a := range s.Before {
		now += int64(a.Wait)
		kind, isWait := g.Workload.Kind(a.Op)
		for i := 0; isWait == nil && i < max(a.Times, 1); i++ {
			now++
			op := history.Op{Client: int32(a.Client), Kind: kind, Arg: a.Arg, Arg2: a.Arg2, Call: now, Return: now, Outcome: history.OK}
			// What is supplied is taken in turn.
			switch spec := g.Workload.Ops[kind]; {
			case spec.Arg == workloads.Unique:
				op.Arg, supplied = supplied, supplied+1
			case spec.Yields:
				op.Value, taken = taken%max(supplied, 1), taken+1
			case spec.Arg == workloads.Held:
				op.Arg = (taken - 1) % max(supplied, 1)
			}
			h.Ops = append(h.Ops, op)
		}
	}
	return g.Workload.Check(context.Background(), h, checker.Options{}).Verdict != checker.Pass
}

// Rival is the client that, in Contests, does a whole operation after every step of the other.
const Rival = 2

// Contests lists races against a rival that wins every retry.
func (g *Generator) Contests() []workloads.Scenario {
	if g.Learned != nil {
		return g.Learned.Contests
	}
	const rounds = 30
	return append(g.againstRival(rounds), g.lastPlaces()...)
}

// lastPlaces have the rival take the last place during one retry after another, for code that takes less care once it has tried a few times.
func (g *Generator) lastPlaces() (races []workloads.Scenario) {
	const fewest, most = 3, 20
	counter := g.find(func(spec *workloads.OpSpec) bool { return spec.Arg == workloads.Count })
	if len(g.Paths) == 0 || g.ender() != nil || counter == nil && (!g.limited() || g.Own.Limit > 0) {
		return nil
	}
	for places := int64(fewest); places <= most; places++ {
		s := g.Base()
		if counter == nil {
			s.Limit = places
		} else {
			s = then(s, action{Client: 1, Op: counter.Name, Arg: places})
		}
		s.Race = append([]action{g.Main(s, 1)}, g.Fill(s, Rival, places)...)
		races = append(races, s)
	}
	return races
}

// againstRival races each operation against so many turns of the rival.
func (g *Generator) againstRival(rounds int) []workloads.Scenario {
	s := g.Base()
	if g.limited() && g.Own.Limit == 0 && g.ender() == nil {
		s.Limit = 2 * int64(rounds)
	}
	turn := append(g.Supply(s, Rival), g.Main(s, Rival))
	if end := g.ender(); end != nil {
		turn = append(turn, g.call(end, Rival, s.Period))
	}
	return g.eachInTurn(s, slices.Repeat(turn, rounds))
}

// eachInTurn has a race for each of client 1's operations, once it has done those before it.
func (g *Generator) eachInTurn(s workloads.Scenario, rivals []action) (races []workloads.Scenario) {
	for _, next := range g.Natural(s) {
		race := s
		race.Race = append([]action{next}, rivals...)
		races = append(races, race)
		s = then(s, next)
	}
	return races
}

// Failover is one operation that succeeds, for a replica to miss, and then a look at whether it was kept.
func (g *Generator) Failover() workloads.Scenario {
	if g.Learned != nil {
		return g.firstWrite()
	}
	s := g.Base()
	if g.limited() && g.Own.Limit == 0 {
		s.Limit = 1
	}
	for _, next := range g.Natural(s) {
		if next.Op == g.main().Name {
			break
		}
		next.Arg = min(next.Arg, 1)
		s = then(s, next)
	}
	s.Race, s.After = []action{g.Main(s, 1)}, g.Probe(s)
	return g.Restrict(s)
}

// TurnsOnOptional reports whether a scenario races an operation that a strategy need not have or, if it is a walk, writes by one.
func (g *Generator) TurnsOnOptional(s workloads.Scenario) bool {
	if len(s.Race) > 0 {
		return slices.ContainsFunc(s.Race, func(a action) bool { return g.spec(a.Op).Optional })
	}
	return slices.ContainsFunc(s.Before, func(a action) bool {
		spec := g.spec(a.Op)
		return spec != nil && spec.Optional && !spec.Reads
	})
}
