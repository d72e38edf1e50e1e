package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// epoch is where the virtual clock starts: late in a second, so that rounding to one shows, and on no round minute.
var epoch = time.UnixMilli(1_800_001_234_900)

// clock is virtual, unless the strategy reads the server's. Virtual time passes
// only in stalls: all else happens within one microsecond, as it can on many machines.
type clock struct {
	real bool
	// read is set once a client has asked for the time.
	read            bool
	started         time.Time
	waited, elapsed time.Duration
	ticks           int64
}

func newClock(onRealTime bool) clock { return clock{real: onRealTime, started: time.Now()} }

// tick is a time for the history, later than any before it.
func (c *clock) tick() int64 {
	c.ticks++
	if c.real {
		return int64(time.Since(c.started)) + c.ticks
	}
	return int64(c.waited) + c.ticks
}

// wall is the time that a client reads.
func (c *clock) wall() time.Time {
	if c.read = true; c.real {
		return time.Now()
	}
	return epoch.Add(c.waited)
}

func (c *clock) stop() { c.elapsed = time.Since(c.started) }

// lost is the real time that passed without being meant to.
func (c *clock) lost() time.Duration {
	if c.real {
		return c.elapsed - c.waited
	}
	return c.elapsed
}

// pass lets time go by, while staller stalls or else everyone waits. On the
// virtual clock that means taking as much off each key's TTL.
func (t *trace) pass(d time.Duration, staller *actor) {
	if staller != nil {
		t.log(staller, results.Struck, "stalls for "+workloads.Brief(d))
	} else {
		t.log(nil, results.Struck, workloads.Brief(d)+" pass")
	}
	t.clock.waited += d
	t.unpark()
	if t.clock.real {
		time.Sleep(d)
		return
	}
	t.findUndeclaredKeys()
	for i, ms := range t.timesToLive() {
		if ms >= 0 {
			// A TTL of 0 or less deletes the key. One at a time, a cluster can redirect each by itself.
			t.mustSucceed(t.administer([]wire.Command{{Name: "PEXPIRE", Args: []any{t.touched[i], ms - d.Milliseconds()}}}))
		}
	}
}

// mustSucceed guards against judging a schedule in which time did not pass as it should.
func (t *trace) mustSucceed(replies []any) {
	for _, reply := range replies {
		if err, failed := reply.(redis.Error); failed {
			t.stuck = cmp.Or(t.stuck, fmt.Errorf("cannot make time pass for the keys: %w", err))
		}
	}
}

// smallDatabase is how many other keys a database may have for a scan to be quick.
const smallDatabase = 10_000

// findUndeclaredKeys adds the keys that scripts derived by themselves. If the
// first schedule of each scenario has none, the others are spared the scan.
func (t *trace) findUndeclaredKeys() {
	if !t.first && !t.derivesKeys.Load() || t.Site.OtherKeys > smallDatabase {
		return
	}
	keys, _ := t.target.Keys(t.key) // a user who may not scan has only the declared ones aged
	for _, key := range keys {
		if !slices.Contains(t.touched, key) {
			t.touched = append(t.touched, key)
			t.derivesKeys.Store(true)
		}
	}
}

func (t *trace) timesToLive() []int64 {
	queries := make([]wire.Command, len(t.touched))
	for i, key := range t.touched {
		queries[i] = wire.Command{Name: "PTTL", Args: []any{key}}
	}
	replies := t.administer(queries)
	t.mustSucceed(replies)
	ttls := make([]int64, len(replies))
	for i, reply := range replies {
		ttls[i], _ = reply.(int64)
	}
	return ttls
}

// stalls lists the lengths of stall that could make a difference just now: part
// of a lease, and past its end. One that expires no key changes nothing for a
// strategy that reads no clock.
func (t *trace) stalls() (lengths []time.Duration) {
	t.findUndeclaredKeys()
	half, timed := t.terms.Lease/2, t.clock.real || t.clock.read
	var expiresSoon, expiresLater bool
	for _, ms := range t.timesToLive() {
		soon := ms < (half - t.params.Early).Milliseconds()
		expiresSoon, expiresLater = expiresSoon || ms >= 0 && soon, expiresLater || !soon
	}
	// Taking time off a key's TTL is a write, which would abort a WATCH that real time leaves alone.
	disturbs := expiresLater && !t.clock.real && slices.ContainsFunc(t.links, func(l *link) bool { return l.watching })
	if (timed || expiresSoon) && !disturbs {
		lengths = append(lengths, half)
	}
	if timed || expiresSoon || expiresLater {
		lengths = append(lengths, t.terms.Lease+t.params.Late)
	}
	return lengths
}
