package workloads

import (
	"slices"
	"time"
)

func counterScenarios(Params) []Scenario {
	add := func(client int, n int64) Action { return Action{Client: client, Op: "add", Arg: n} }
	read := func(client int) Action { return Action{Client: client, Op: "read"} }
	return []Scenario{
		{Race: steps(add(1, 1), add(2, 2)), After: steps(add(3, 4))},
		{Before: steps(add(3, 10)), Race: steps(add(1, 1), read(1), add(2, 2)), After: steps(add(3, 4))},
		{Race: steps(add(1, 1), add(2, 1), add(3, 1))},
		inTurn(read(1), add(1, 1), add(1, 1), read(2), add(2, 7), add(1, 1_000_000), add(2, 1)),
		inTurn(add(1, 5), add(2, -2), add(1, 1)),
		// Lua's numbers print with 14 digits, and round above 2^53.
		inTurn(add(1, 1<<53), add(1, 1), add(1, 2)),
	}
}
func stockScenarios(p Params) []Scenario {
	put := func(client int, n int64) Action { return Action{Client: client, Op: "init", Arg: n} }
	buy := func(client int, n int64) Action { return Action{Client: client, Op: "reserve", Arg: n} }
	read := func(client int) Action { return Action{Client: client, Op: "read"} }
	scenarios := []Scenario{
		{Before: steps(put(3, 1)), Race: steps(buy(1, 1), buy(2, 1)), After: steps(buy(3, 1))},
		{Before: steps(put(3, 3)), Race: steps(buy(1, 1), buy(2, 1)), After: steps(buy(3, 1), buy(3, 1))},
		{Before: steps(put(3, 2)), Race: steps(buy(1, 1), read(2))},
		{Race: steps(put(1, 1), buy(1, 1), put(2, 2)), After: steps(buy(3, 1), buy(3, 1))},
		{Before: steps(put(4, 2)), Race: steps(buy(1, 1), buy(2, 1), buy(3, 1))},
		inTurn(buy(1, 1), read(1), put(1, 2), put(2, 9), read(1), buy(1, 1), buy(2, 1), buy(1, 1), read(2), put(2, 2), buy(1, 1)),
	}
	if p.Variants.Has(StepsOfOne) {
		return scenarios
	}
	return append(scenarios,
		Scenario{Before: steps(put(3, 2)), Race: steps(buy(1, 3), buy(2, 2)), After: steps(buy(3, 1))},
		inTurn(put(1, 5), buy(1, 6), buy(2, 2), buy(1, 4), read(2), buy(1, 3), buy(2, 1)),
		// Compared as text, 10 is less than 9 and 9 is more than 10.
		inTurn(put(1, 19), buy(1, 9), buy(2, 1), buy(1, 10), buy(2, 9), buy(1, 1)),
	)
}
func lockScenarios(p Params, reentrant bool) []Scenario {
	lease := p.Lease.Milliseconds()
	take := func(client int) Action { return Action{Client: client, Op: "acquire", Arg: lease} }
	renew := Action{Client: 1, Op: "renew", Arg: lease}
	free := func(client int) Action { return Action{Client: client, Op: "release"} }
	half := p.Lease / 2
	// around gives waits that end just before and just after something that has that long to go.
	around := func(left time.Duration) []Action { return steps(wait(left-p.Early), wait(left+p.Late)) }
	lapse := wait(p.Lease + p.Late)

	scenarios := []Scenario{
		{Race: steps(take(1), free(1), take(2)), After: steps(take(3), free(2))},
		{Before: steps(take(1)), Race: steps(renew, take(2), free(2)), After: steps(take(3), free(1), take(4))},
		{Race: steps(take(1), take(2), take(3)), After: steps(take(4))},
		// With nobody else to set an expiry that a crash left out.
		{Race: steps(take(1), renew, free(1))},
		// Late in a lease, so that a stall can outlast the old one and not the renewed one.
		{Before: steps(take(1), wait(p.Lease*3/4)), Race: steps(renew, take(2))},
		inTurn(take(1), take(2), renew, take(2), free(1), take(2), take(1), free(2), take(1), free(1)),
		inTurn(take(1), take(1), take(2), free(1), take(2)),
	}
	for _, probe := range steps(take(2), renew, free(1), take(1)) {
		for _, pause := range around(p.Lease) {
			scenarios = append(scenarios, inTurn(take(1), pause, probe, take(3), free(1), take(4)))
		}
	}
	for _, pause := range around(p.Lease) {
		scenarios = append(scenarios, inTurn(take(1), take(1), pause, take(2)))
	}
	// A client whose lease is over must not touch its successor's, nor may a refusal prolong one.
	for _, stale := range steps(free(1), renew, take(1)) {
		scenarios = append(scenarios,
			inTurn(take(1), lapse, take(2), stale, take(3), free(2), take(3)),
			inTurn(take(1), lapse, take(2), wait(half), stale, wait(half+p.Late), take(3)))
	}
	renewed := around(p.Lease)
	if p.Variants.Has(RenewAdds) {
		renewed = steps(wait(p.Lease+half-2*p.Early), wait(p.Lease+half+2*p.Late))
	}
	for _, pause := range renewed {
		scenarios = append(scenarios, inTurn(take(1), wait(half), renew, pause, take(2)))
	}
	// The lease is the caller's to choose, though libraries may fix it for a whole hold.
	short := func(a Action) Action { a.Arg = half.Milliseconds(); return a }
	scenarios = append(scenarios, inTurn(short(take(1)), wait(half+p.Late), take(2)))
	if !p.Variants.Has(RenewAdds) {
		scenarios = append(scenarios, inTurn(short(take(1)), short(renew), wait(half+p.Late), take(2)))
	}
	if !reentrant {
		return scenarios
	}
	for _, pause := range around(p.Lease) {
		scenarios = append(scenarios,
			inTurn(take(1), wait(half), take(1), pause, take(2)),
			inTurn(take(1), take(1), free(1), pause, take(2)))
	}
	return slices.Concat(scenarios, []Scenario{
		{Before: steps(take(1)), Race: steps(take(1), free(1), take(2)), After: steps(take(3), free(1), take(4))},
		inTurn(take(1), take(1), take(1), renew, free(1), take(2), free(1), take(2), free(1), take(2)),
		inTurn(take(1), take(1), lapse, take(1), free(1), take(2)),
	})
}
func limiterScenarios(p Params) []Scenario {
	hit := func(client int) Action { return Action{Client: client, Op: "hit"} }
	hits := func(n int) []Action { return slices.Repeat(steps(hit(1)), n) }
	limited := func(limit int64, parts ...[]Action) Scenario {
		return Scenario{Limit: limit, Before: slices.Concat(parts...)}
	}
	half := steps(wait(p.Window / 2))
	scenarios := []Scenario{
		{Limit: 1, Race: steps(hit(1), hit(2)), After: steps(hit(3))},
		{Limit: 2, Before: steps(hit(3)), Race: steps(hit(1), hit(2)), After: steps(hit(3))},
		{Limit: 3, Race: steps(hit(1), hit(2)), After: steps(hit(3), hit(3))},
		{Limit: 2, Race: steps(hit(1), hit(2), hit(3))},
		// With nobody else to set an expiry that a crash left out.
		{Limit: 2, Race: hits(2)},
		limited(3, hits(5)),
		// Compared as text, 2 is more than 10.
		limited(10, hits(12)),
	}
	for _, margin := range []Action{wait(-p.Early), wait(p.Late)} {
		whole, rest := steps(wait(p.Window+margin.Wait)), steps(wait(p.Window/2+margin.Wait))
		scenarios = append(scenarios,
			limited(2, hits(2), whole, hits(3)),
			// Refusals must neither count nor prolong a window.
			limited(2, hits(2), half, hits(2), rest, hits(3)),
			// Where sliding and fixed windows differ.
			limited(2, hits(1), half, hits(2), rest, hits(3), rest, hits(2)),
			limited(2, hits(1), steps(wait(p.Window+p.Late)), hits(2), whole, hits(3)))
	}
	return scenarios
}

// steps makes scenario lists read as a line of actions.
func steps(actions ...Action) []Action { return actions }

func wait(d time.Duration) Action { return Action{Wait: d} }

// inTurn is a scenario with no race.
func inTurn(actions ...Action) Scenario { return Scenario{Before: actions} }

func visitScenarios(Params) []Scenario {
	visit := func(client int) Action { return Action{Client: client, Op: "visit"} }
	return []Scenario{
		{Race: steps(visit(1), visit(2)), After: steps(visit(3))},
		{Race: steps(visit(1), visit(2), visit(3))},
		inTurn(visit(1), visit(1), visit(2), visit(1)),
	}
}
