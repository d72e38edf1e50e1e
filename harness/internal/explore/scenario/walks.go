package scenario

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/workloads"
)

// Part is more than half of a period, so that two of them outlast it.
func Part(period time.Duration) time.Duration { return (period * 3 / 5).Truncate(time.Millisecond) }

// UntilRound is the time from one until the clock next shows a whole multiple of the unit.
func UntilRound(from time.Time, unit time.Duration) time.Duration {
	return unit - time.Duration(from.UnixNano())%unit
}

// Walks lists scenarios with one operation at a time: every operation after every other, long bursts, and random ones.
// Without timed they do not wait, which is for a strategy that time cannot affect.
func (g *Generator) Walks(timed bool) []workloads.Scenario {
	// The budgets count operations, since a limit of the strategy's own can make each walk long.
	const systematicOps, randomOps, fewest, longest = 1400, 2000, 4, 100
	random := g.random(1)
	short, long := g.sequences(timed)
	random.Shuffle(len(long), func(i, j int) { long[i], long[j] = long[j], long[i] })
	var walks []workloads.Scenario
	add := func(budget int, next func(i int) (workloads.Scenario, bool)) {
		for i, spent := 0, 0; i < fewest || spent < budget*g.Depth; i++ {
			walk, more := next(i)
			if !more {
				return
			}
			walk.Before = g.abridge(walk.Before)
			walk = g.Restrict(walk)
			spent += Work(walk) + 1
			if walk.Size() > 0 {
				walks = append(walks, walk)
			}
		}
	}
	from := func(list []workloads.Scenario) func(int) (workloads.Scenario, bool) {
		return func(i int) (workloads.Scenario, bool) {
			if i == len(list) {
				return workloads.Scenario{}, false
			}
			return list[i], true
		}
	}
	add(systematicOps, from(g.lapses(timed)))
	add(2*systematicOps, from(short))
	add(systematicOps/2, from(g.finish(long[:min(len(long), longest*g.Depth)], timed)))
	for _, burst := range g.longWalks(timed) {
		walks = append(walks, g.Restrict(burst))
	}
	add(randomOps, func(int) (workloads.Scenario, bool) { return g.randomWalk(random, timed), true })
	return walks
}

// alphabet lists what can come next in a sequence: each operation with its few raced values, by
// the first client and, where clients hold things, by a second. Only one that began a hold goes on with it.
func (g *Generator) alphabet(s workloads.Scenario) (calls []action) {
	clients := 1
	if g.Workload.Holds() && slices.ContainsFunc(s.Before, func(a action) bool { return a.Client == 1 }) {
		clients = 2
	}
	for client := 1; client <= clients; client++ {
		for _, spec := range g.ops() {
			if spec.Hold <= workloads.BeginsHold || g.began(s.Before, client) {
				calls = append(calls, g.calls(spec, client, s.Period, true)...)
			}
		}
	}
	return calls
}

// began reports whether a client may hold something after the actions.
func (g *Generator) began(actions []action, client int) bool {
	depth := 0
	for _, a := range actions {
		switch spec := g.spec(a.Op); {
		case spec == nil || a.Client != client:
		case spec.Hold == workloads.BeginsHold:
			depth++
		case spec.Hold == workloads.EndsHold:
			depth = max(depth-1, 0)
		}
	}
	return depth > 0
}

func then(s workloads.Scenario, actions ...action) workloads.Scenario {
	s.Before = slices.Concat(s.Before, actions)
	return s
}

// extend lists the scenario with each of the waits and then each next operation.
func (g *Generator) extend(list []workloads.Scenario, waits func(period time.Duration) []time.Duration) (longer []workloads.Scenario) {
	for _, s := range list {
		for _, pause := range waits(s.Period) {
			for _, next := range g.alphabet(s) {
				longer = append(longer, then(s, wait(pause), next))
			}
		}
	}
	return longer
}

func noWait(time.Duration) []time.Duration { return []time.Duration{0} }

// sequences lists all those of one or two operations, on each of the terms, and all those of three.
func (g *Generator) sequences(timed bool) (short, long []workloads.Scenario) {
	exact, rough := noWait, noWait
	if timed && g.Workload.Timed() {
		exact = func(p time.Duration) []time.Duration {
			return []time.Duration{0, Part(p), p - g.Early, p, p + g.Early, p + g.Late}
		}
		rough = func(p time.Duration) []time.Duration { return []time.Duration{0, Part(p), p + g.Late} }
	}
	for i, period := range g.periods() {
		for j, limit := range g.limits() {
			empty := workloads.Scenario{Period: period, Limit: limit}
			ones := g.extend([]workloads.Scenario{then(empty, g.Supply(empty, filler)...)}, noWait)
			switch {
			case i == 0 && j < 3:
				short = slices.Concat(short, ones, g.extend(ones, exact))
				long = append(long, g.extend(g.extend(ones, rough), rough)...)
			case i == 0 || j == 0:
				short = slices.Concat(short, ones, g.extend(ones, rough))
			}
		}
	}
	return g.finish(short, timed), long
}

// finish ends each walk with a probe. One with no wait yet also stands by itself, as it shows what needs no time to pass.
func (g *Generator) finish(list []workloads.Scenario, timed bool) (walks []workloads.Scenario) {
	for _, s := range list {
		if !s.Waits() {
			walks = append(walks, then(s, slices.Concat(g.Probe(s), g.unwind(s))...))
		}
		if timed {
			walks = append(walks, g.ladder(s))
		}
	}
	return walks
}

// deadlines are the times still to come at which something that an action began may end, and now the time after the last action.
func deadlines(s workloads.Scenario) (ahead []time.Duration, now time.Duration) {
	for _, a := range s.Before {
		now += a.Wait
		if a.Op != "" {
			ahead = append(ahead, now+s.Period)
		}
	}
	return slices.Compact(slices.DeleteFunc(ahead, func(t time.Duration) bool { return t <= now })), now
}

// ladder probes just before, at and after the first and the last deadline.
func (g *Generator) ladder(s workloads.Scenario) workloads.Scenario {
	probe := g.Probe(s)
	if !g.Workload.Timed() {
		return then(s, slices.Concat([]action{wait(g.Horizon)}, probe)...)
	}
	ahead, now := deadlines(s)
	// A probe that succeeds changes what follows, so a workload that cannot give it back gets none at once.
	if g.ender() != nil {
		s = then(s, probe...)
	}
	for _, deadline := range []time.Duration{ahead[0], ahead[len(ahead)-1]} {
		for _, offset := range []time.Duration{-g.Early, 0, g.Early, g.Late} {
			if at := deadline + offset; at > now {
				s, now = then(s, slices.Concat([]action{wait(at - now)}, probe)...), at
			}
		}
	}
	return s
}

func pick[T any](r *rand.Rand, options []T) T { return options[r.IntN(len(options))] }

// randomWalk first draws which features the walk has at all. Leaving some out lets
// the others go deep, as one client does that renews and nests with no rival.
func (g *Generator) randomWalk(r *rand.Rand, timed bool) workloads.Scenario {
	s := workloads.Scenario{Period: pick(r, g.periods()), Limit: pick(r, g.limits())}
	clients, smallValues := 1+r.IntN(3), r.IntN(2) == 0
	probeOneIn, waitOneIn := pick(r, []int{1, 1, 4, 1000}), pick(r, []int{2, 2, 3, 1000})
	onlyParts := r.IntN(2) == 0
	if g.ender() == nil {
		probeOneIn *= 3
	}
	for range 5 + r.IntN(10) {
		if timed && r.IntN(waitOneIn) == 0 {
			s = then(s, wait(g.randomWait(r, s, onlyParts)))
		}
		client, spec := 1+r.IntN(clients), pick(r, g.ops())
		if spec.Hold > workloads.BeginsHold && !g.began(s.Before, client) || r.IntN(4) == 0 {
			spec = g.main()
		}
		next := pick(r, g.calls(spec, client, s.Period, smallValues))
		if spec.Hold == workloads.NoHold && spec == g.main() && r.IntN(5) == 0 {
			next.Times = 2 + r.IntN(int(min(max(s.Limit, 10), many)))
		}
		s = then(s, next)
		if r.IntN(probeOneIn) == 0 {
			s = then(s, g.Probe(s)...)
		}
	}
	return then(s, slices.Concat(g.Probe(s), g.unwind(s))...)
}

func (g *Generator) randomWait(r *rand.Rand, s workloads.Scenario, onlyParts bool) time.Duration {
	if !g.Workload.Timed() {
		return pick(r, []time.Duration{time.Millisecond, time.Second, 11 * time.Second, time.Minute, s.Period + g.Late, 25 * time.Hour, g.Horizon / 3})
	}
	if onlyParts {
		return pick(r, []time.Duration{Part(s.Period), Part(s.Period), Part(s.Period) / 2}).Truncate(time.Millisecond)
	}
	ahead, now := deadlines(s)
	// Windows and leases may also follow the clock, or add up.
	targets := []time.Duration{UntilRound(g.Start.Add(now), s.Period), UntilRound(g.Start.Add(now), time.Second)}
	for _, deadline := range ahead {
		targets = append(targets, deadline-now, deadline-now, deadline-now+s.Period)
	}
	if r.IntN(4) == 0 {
		return pick(r, []time.Duration{time.Millisecond, s.Period / 10, Part(s.Period), s.Period * 5 / 2}).Truncate(time.Millisecond)
	}
	return max(pick(r, targets)+pick(r, []time.Duration{-g.Early, -g.Early, 0, g.Early, g.Late, g.Late, -400 * time.Millisecond}), 0)
}
