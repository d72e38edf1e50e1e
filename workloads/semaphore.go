package workloads

import (
	"time"

	"github.com/atombench/atombench/history"
)

const tooManyHolders = "too many holders"

// lapsesLazily is the variant of semaphore in which only an acquire clears lapsed permits away.
const lapsesLazily history.Variant = "lapses_lazily"

// semaphore has the operations of a lock.
func semaphore() *Workload {
	w := lockFamily(false)
	w.Name, w.Summary = "semaphore", "permits with leases: at most limit holders at a time, and none refused while there is room"
	w.Terms = []history.Term{history.Limit}
	w.Ops[LockAcquire].Afresh = true
	w.Variants = []Variant{
		{Name: lapsesLazily, Says: "A lapsed permit can still be renewed or released, for as long as nobody has needed its place."},
		{Name: RenewAdds, Says: "A renewal adds to the time left.", Option: "renew", On: "add", Off: "restart"},
		{Name: renewRetakes, Says: "A renewal takes a permit again if there is room.", Option: "renew", On: "retakes", Off: "restart", Asked: true},
		{Name: RenewSilent, Says: "A renewal does not say whether it succeeded.", Shows: func(t Trial) bool { return t.Silent("renew") }},
		{Name: releaseSilent, Says: "A release does not say whether the permit was still held."},
	}
	w.Model, w.Audit, w.Traffic = semaphoreModel, auditSemaphore, semaphoreTraffic
	w.TrafficPeriod = countOneIn
	return w
}

const countOneIn = 64

// semaphoreTraffic is a lock's. But a hold that ends at once never surely overlaps
// another, so now and then every client holds on for long enough to be counted.
func semaphoreTraffic(c Client, p Params) {
	const longEnough = time.Millisecond
	key := c.Pick()
	if int(key.Arrival)/p.Clients%countOneIn == 1 {
		p.Hold = max(p.Hold, longEnough)
	}
	holdOnce(c, p, key, false)
}
