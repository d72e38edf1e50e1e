package workloads

import "hash/maphash"

// refill is the time that a bucket spends on winning back what was taken from it. It is
// the same in whatever order the takings are added, so a search need not find the true one.
// It is never changed in place, so a model's states can share it.
type refill struct {
	// fullAt is when it has all been won back.
	fullAt int64
	// pauses are the times before that when the bucket was full, the latest first.
	pauses *pause
}

type pause struct {
	from, until int64
	earlier     *pause
	// fingerprint identifies the list from here on.
	fingerprint uint64
}

// neverTaken is long enough ago, and still leaves room to subtract.
var neverTaken = refill{fullAt: longAgo / 2}

var fingerprintSeed = maphash.MakeSeed()

// fingerprintOf is an element's share of a set's fingerprint, which is the sum of them.
func fingerprintOf[T comparable](element T) uint64 {
	return maphash.Comparable(fingerprintSeed, element)
}

// then adds a later pause, unless it is empty.
func (p *pause) then(from, until int64) *pause {
	if from >= until {
		return p
	}
	return &pause{from: from, until: until, earlier: p, fingerprint: p.identity() + fingerprintOf([2]int64{from, until})}
}

func (p *pause) identity() uint64 {
	if p == nil {
		return 0
	}
	return p.fingerprint
}

// use spends the pauses from a time on, and returns the list without them and how much of need is still left.
func (p *pause) use(at, need int64) (rest *pause, left int64) {
	if p == nil || p.until <= at {
		return p, need
	}
	rest, need = p.earlier.use(at, need)
	start := max(p.from, at)
	used := min(need, p.until-start)
	return rest.then(p.from, start).then(start+used, p.until), need - used
}

// with adds a taking at a time, which needs that long to be won back.
func (r refill) with(at, need int64) refill {
	if at >= r.fullAt {
		return refill{fullAt: later(at, need), pauses: r.pauses.then(r.fullAt, at)}
	}
	pauses, left := r.pauses.use(at, need)
	return refill{fullAt: later(r.fullAt, left), pauses: pauses}
}

// owed is how much refilling there is from a time on.
func (r refill) owed(at int64) int64 {
	owed := max(r.fullAt-at, 0)
	for p := r.pauses; p != nil && p.until > at; p = p.earlier {
		owed -= p.until - max(p.from, at)
	}
	return owed
}
