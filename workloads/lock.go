package workloads

import (
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of lock and reentrant-lock.
const (
	LockAcquire history.Kind = iota
	LockRenew
	LockRelease
	LockTTL
)

func lock() *Workload {
	w := lockFamily(false)
	w.Name, w.Summary = "lock", "a lock with a lease: one holder at a time, and only the holder renews or releases"
	return w
}

func reentrantLock() *Workload {
	w := lockFamily(true)
	w.Name, w.Summary = "reentrant-lock", "a lock that its holder may take again, and that is free after as many releases"
	return w
}

func lockFamily(reentrant bool) *Workload {
	return &Workload{
		Unit: "holds",
		Ops: []OpSpec{
			{Name: "acquire", Arg: Lease, Hold: BeginsHold},
			{Name: "renew", Arg: Lease, Hold: KeepsHold, Optional: true},
			{Name: "release", Hold: EndsHold},
			{Name: TTL, Optional: true},
		},
		Closing: TTL,
		Model:   func(rules history.Rules, _ []history.Op) checker.Judge { return lockRules{rules, reentrant}.model() },
		Audit: func(_ history.Rules, ops []history.Op) *checker.Finding {
			return auditExpiry(ops, LockTTL, "the lock was left with no expiry: if its holder is gone, it is stuck for good")
		},
		Traffic:   func(c Client, p Params) { lockTraffic(c, p, reentrant) },
		Scenarios: func(p Params) []Scenario { return lockScenarios(p, reentrant) },
	}
}

func lockTraffic(c Client, p Params, reentrant bool) {
	const renewOneIn, deepest = 8, 3
	key, lease := c.Pick(), p.Lease.Milliseconds()
	for refusals := 1; c.Do(key, LockAcquire, lease) != history.OK; refusals++ {
		if !c.Backoff(refusals) {
			return
		}
	}
	depth := 1
	for reentrant && depth < deepest && c.Rand().IntN(2) == 0 && c.Do(key, LockAcquire, lease) == history.OK {
		depth++
	}
	c.Pause(p.Hold)
	if c.Rand().IntN(renewOneIn) == 0 {
		c.Do(key, LockRenew, lease)
	}
	for range depth {
		if c.Do(key, LockRelease, 0) != history.OK {
			return
		}
	}
	c.Score()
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
	if p.RenewAdds {
		renewed = steps(wait(p.Lease+half-2*p.Early), wait(p.Lease+half+2*p.Late))
	}
	for _, pause := range renewed {
		scenarios = append(scenarios, inTurn(take(1), wait(half), renew, pause, take(2)))
	}
	// The lease is the caller's to choose, though libraries may fix it for a whole hold.
	short := func(a Action) Action { a.Arg = half.Milliseconds(); return a }
	scenarios = append(scenarios, inTurn(short(take(1)), wait(half+p.Late), take(2)))
	if !p.RenewAdds {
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

// Outlived reports whether a client may have gone on past the end of a lease:
// during a hold, or within one operation of a strategy that locks internally.
// The operations of each key must be in order of call.
func (w *Workload) Outlived(h *history.History, lease time.Duration) bool {
	if w.Limiter {
		return false
	}
	granted := map[int32]ending{}
	for i := range h.Ops {
		op := &h.Ops[i]
		own, role := endOf(op, lease.Milliseconds(), h.Rules), w.Ops[op.Kind].Hold
		held, holding := granted[op.Client]
		if op.Outcome.Answered() && (own.mayBeOver(op) || holding && role > BeginsHold && held.mayBeOver(op)) {
			return true
		}
		if op.Outcome == history.OK && (role == BeginsHold || role == KeepsHold) {
			granted[op.Client] = own
		}
	}
	return false
}
