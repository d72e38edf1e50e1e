package load

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Back-off is random below a ceiling that doubles with each attempt.
const (
	firstBackoff   = 100 * time.Microsecond
	longestBackoff = 20 * time.Millisecond
	maxAttempts    = 100
)

// Zipf's exponent is just above 1, the least that the generator takes.
const zipfExponent = 1.01

// worker is one client of one round: a workloads.Client to the traffic, and a client.World to the strategy.
type worker struct {
	round  *round
	own    *connections
	index  int
	client *client.Client
	random *rand.Rand
	zipf   *rand.Zipf
	// identity is the client's number in the history. Modulo the number of clients it is always index.
	identity int32
	// connections counts those that it has opened to each node.
	connections []int

	keyID   int32
	keyName string
	// tokens are those drawn and not yet used.
	tokens string
	// scheduled is when the turn's first operation should have started, at a fixed rate, and otherwise -1.
	scheduled  int64
	lastReturn int64
	// untilStrike counts round trips down to the next injected hazard.
	untilStrike int
	// struck is set once that has struck the operation under way.
	struck, over bool

	// wait is shared with the client's next round. suspended is set once an operation of this round has gone into it.
	wait      *wait
	suspended bool
	// earlierRefusals and underWay are what the turn and the operation under way took over from the last round.
	earlierRefusals int
	underWay        wait
	// serial and called are the slot and the start of the operation under way.
	serial int
	called int64
	delays []delay
	// slept is set once the client has paused.
	slept bool

	counts results.Counts
	// scoredInTime are the successes that came before the deadline.
	scoredInTime int64
	// turns counts those that were not cut short.
	turns int64
	// fewestTrips is the least that an operation took, by kind and outcome, or 0.
	fewestTrips workloads.Tally
	lateness    []time.Duration
}

func newWorker(r *round, own *connections, index int) *worker {
	d := &worker{round: r, own: own, index: index, identity: int32(index), keyID: -1, scheduled: -1, wait: &wait{}}
	d.random = rand.New(rand.NewPCG(r.Seed, r.number<<32|uint64(index)))
	if r.setting.Distribution == Zipf {
		d.zipf = rand.NewZipf(d.random, zipfExponent, 1, uint64(r.setting.Keys-1))
	}
	d.fewestTrips = make(workloads.Tally, len(r.candidate.Workload.Ops))
	d.drawStrike()
	if index == 0 {
		// However short a round is, its hazard strikes.
		d.untilStrike = min(d.untilStrike, 1+d.random.IntN(3))
	}
	d.connections = make([]int, r.Site.Server.Nodes())
	d.client = client.New(r.candidate, r.terms, d, d.random, &own.meter)
	return d
}

// The distributions of turns over the contended keys.
const (
	Uniform = "uniform"
	Zipf    = "zipf"
)

func (d *worker) generate() {
	if d.round.waits != nil {
		d.wait = &d.round.waits[d.index]
	}
	d.over = !d.sleepOn()
	for d.running() && (d.round.pacer == nil || d.awaitTurn()) {
		d.round.candidate.Workload.Traffic(d, d.round.params)
		d.earlierRefusals = 0
		if !d.over {
			d.turns++
		}
	}
}

// running is false once no new turn may start. At a fixed rate the pacer decides when time is up.
func (d *worker) running() bool {
	return !d.over && !d.round.draining.Load() && (d.round.pacer != nil || d.lastReturn < d.round.deadline)
}

func (d *worker) Pick() workloads.Key {
	if d.zipf != nil {
		return d.round.keys.arrive(int(d.zipf.Uint64()))
	}
	return d.round.keys.arrive(d.random.IntN(d.round.setting.Keys))
}

func (d *worker) Current(key workloads.Key) bool { return d.round.keys.current(key) }
func (d *worker) Replace(key workloads.Key)      { d.round.keys.replace(key) }
func (d *worker) Rand() *rand.Rand               { return d.random }

func (d *worker) Do(key workloads.Key, kind history.Kind, arg int64) history.Outcome {
	return d.Call(key, history.Op{Kind: kind, Arg: arg}).Outcome
}

func (d *worker) SetUp(key workloads.Key, prepare func() bool) bool {
	keys := d.round.keys
	switch {
	case key.Arrival > 0 && keys.isReady(key):
		return true
	case key.Arrival > 0:
		d.Backoff(1)
		d.lastReturn = d.round.now()
		d.over = d.over || d.round.recorder.Full()
		return false
	case !prepare():
		keys.replace(key)
		return false
	}
	keys.setReady(key)
	return true
}

func (d *worker) Call(key workloads.Key, call history.Op) history.Op {
	kind := call.Kind
	op := history.Op{Kind: kind, Arg: call.Arg, Arg2: call.Arg2, Key: key.ID, Outcome: history.Failed}
	if !d.client.Can(kind) || d.round.halted.Load() {
		// Traffic made only of what the strategy leaves out must still come to an end.
		d.lastReturn = d.round.now()
		return op
	}
	slot, serial := d.round.recorder.Take()
	if slot == nil {
		d.over = true
		return op
	}
	d.resume(kind, serial)
	trips := d.perform(&op, key.ID, serial)
	if fewest := &d.fewestTrips[kind][op.Outcome]; *fewest == 0 || trips < *fewest {
		*fewest = trips
	}
	if d.scheduled >= 0 {
		d.round.pacer.delays[serial], d.scheduled = op.Call-d.scheduled, -1
	}
	*slot = op
	return op
}

// perform does one operation between two readings of the clock, and counts its round trips.
func (d *worker) perform(op *history.Op, keyID int32, serial int) (trips int64) {
	r, earlierTrips := d.round, d.own.meter.RoundTrips
	if keyID != d.keyID {
		d.keyID, d.keyName = keyID, r.Site.Key(r.keyName(keyID))
	}
	d.client.Prepare(d.keyName, op, uint64(serial))
	w := r.candidate.Workload
	d.struck = w.Ops[op.Kind].Name == w.Opening // which keeps hazards off it
	op.Client, op.Call = d.identity, r.now()
	d.called = op.Call
	err := d.client.Do(op)
	op.Return = r.now()
	d.lastReturn = op.Return
	r.finished.Add(1)
	trips = d.own.meter.RoundTrips - earlierTrips
	d.client.DoubtRefusal(op, trips)
	if !op.Outcome.Answered() {
		d.identity += int32(len(r.workers))
	}
	if w.Ops[op.Kind].Hold == workloads.BeginsHold && d.client.Outvoted(op) {
		op.Outcome = history.Failed
	}
	if err != nil {
		d.counts.Add(results.Counts{Errors: map[string]int64{errorKind(err): 1}})
		r.note(&r.fault, err)
		if client.Busy(err) {
			r.disconnect(err)
		}
	}
	return trips
}

func errorKind(err error) string {
	if _, replied := errors.AsType[redis.Error](err); replied {
		return wire.ErrorKind(err)
	}
	return "strategy"
}

func (d *worker) Score() {
	d.counts.Successes++
	if d.lastReturn <= d.round.deadline {
		d.scoredInTime++
	}
}

func (d *worker) Pause(span time.Duration) {
	if span > 0 {
		d.slept = true
		d.sleepUntil(time.Now().Add(span))
	}
}

// sleepUntil wakes early when the round is interrupted.
func (d *worker) sleepUntil(t time.Time) {
	const nap = 100 * time.Millisecond
	for time.Until(t) > 2*nap {
		time.Sleep(nap)
		if d.round.draining.Load() {
			return
		}
	}
	wire.SleepUntil(t)
}

func (d *worker) backoff(attempt int) time.Duration {
	return 1 + time.Duration(d.random.Int64N(int64(min(firstBackoff<<min(attempt, 20), longestBackoff))))
}

func (d *worker) Backoff(refusals int) bool {
	refusals += d.earlierRefusals
	pause := d.backoff(refusals)
	if d.client.Reply.RetryAfter > 0 {
		pause = min(pause, d.client.Reply.RetryAfter)
	}
	end := d.round.deadline
	if d.round.pacer != nil {
		end = d.round.pacer.giveUp
	}
	if wake := d.round.now() + int64(pause); d.over || wake >= end {
		d.wait.wake, d.wait.refusals = wake, refusals
		d.over, d.slept = true, true
		return false
	}
	d.Pause(pause)
	return d.running()
}

func (d *worker) Retry(attempt int) bool {
	d.counts.Retries++
	attempt += d.underWay.attempts
	if attempt >= maxAttempts || d.round.draining.Load() {
		return false
	}
	pause := d.backoff(attempt)
	if wake := d.round.now() + int64(pause); wake >= d.round.deadline && d.round.waits != nil && !d.suspended {
		d.suspend(attempt, wake)
	}
	d.Pause(pause)
	return true
}

func (d *worker) Sleep(span time.Duration) { d.Pause(span) }
