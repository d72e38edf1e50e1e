package workloads

import (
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
	w.Resembles = []string{"reentrant-lock"}
	return w
}

func reentrantLock() *Workload {
	w := lockFamily(true)
	w.Name, w.Summary = "reentrant-lock", "a lock that its holder may take again, and that is free after as many releases"
	w.Resembles = []string{"lock"}
	return w
}

// The harms that are its own.
const (
	twoHolders = "two holders"
	staleToken = "stale token"
)

// The variants of a lock.
const (
	Reacquire         history.Variant = "reacquire"
	reacquireRestarts history.Variant = "reacquire_restarts"
	RenewAdds         history.Variant = "renew_adds"
	renewRetakes      history.Variant = "renew_retakes"
	RenewSilent       history.Variant = "renew_silent"
	releaseWhenFree   history.Variant = "release_when_free"
	releaseSilent     history.Variant = "release_silent"
	nestedKeepsLease  history.Variant = "nested_keeps_lease"
)

func lockVariants(reentrant bool) []Variant {
	nested := []Variant{
		{Name: Reacquire, Says: "The holder may acquire again, and one release frees the lock.", Option: "reacquire", On: "ok", Off: "refused"},
		{Name: reacquireRestarts, Says: "The holder may acquire again, which restarts the lease.", Shows: showsRestart},
	}
	if reentrant {
		nested = []Variant{{Name: nestedKeepsLease, Says: "A nested acquire keeps the outer lease."}}
	}
	return append(nested, []Variant{
		{Name: RenewAdds, Says: "A renewal adds to the time left.", Option: "renew", On: "add", Off: "restart"},
		{Name: renewRetakes, Says: "A renewal takes the lock again if it is free.", Option: "renew", On: "retakes", Off: "restart", Asked: true},
		{Name: RenewSilent, Says: "A renewal does not say whether it succeeded.", Shows: func(t Trial) bool { return t.Silent("renew") }},
		{Name: releaseWhenFree, Says: "A release also says yes when the lock is already free."},
		{Name: releaseSilent, Says: "A release does not say whether the lock was still held."},
	}...)
}

// showsRestart holds code to what its second acquire does as a rule. Left open, a restart that comes too late could pass for none.
func showsRestart(t Trial) bool {
	lease := t.Terms().Lease
	acquire := func(client int) Action { return Action{Client: client, Op: "acquire", Arg: lease.Milliseconds()} }
	pause := Action{Wait: (lease * 9 / 10).Truncate(time.Millisecond)}
	ops := t.Do(acquire(1), pause, acquire(1), pause, acquire(2))
	return ops[1].Outcome == history.OK && ops[2].Outcome == history.Refused
}

func lockFamily(reentrant bool) *Workload {
	return &Workload{
		Unit: "holds",
		Ops: []OpSpec{
			{Name: "acquire", Arg: Lease, Hold: BeginsHold, Nests: reentrant, Decides: true},
			{Name: "renew", Arg: Lease, Hold: KeepsHold, Optional: true},
			{Name: "release", Hold: EndsHold},
			{Name: TTL, Optional: true},
		},
		Nests:    reentrant,
		Closing:  TTL,
		Variants: lockVariants(reentrant),
		Model:    func(rules history.Rules, _ []history.Op) checker.Judge { return newLockRules(rules, reentrant).model() },
		Audit:    auditLock,
		Traffic:  func(c Client, p Params) { holdOnce(c, p, c.Pick(), reentrant) },
	}
}

func auditLock(rules history.Rules, ops []history.Op) *checker.Finding {
	audit := stuckAudit{asks: LockAcquire, ttl: LockTTL, what: "lease"}
	for i := range ops {
		// Renewals that add can put the end off by any length.
		if ops[i].Kind == LockRenew && rules.Variants.Has(RenewAdds) {
			return nil
		}
		audit.period = max(audit.period, leaseOf(&ops[i]))
	}
	return audit.find(rules, ops)
}

// holdOnce acquires with back-off, holds, sometimes renews, and releases.
func holdOnce(c Client, p Params, key Key, reentrant bool) {
	const renewOneIn, deepest = 8, 3
	lease := p.Lease.Milliseconds()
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
