package load

import (
	"time"

	"github.com/atombench/atombench/history"
)

// wait is what a client was waiting for when a round's time ran out. It takes that into the cell's next
// round. So a short round neither cuts a long wait off, nor starts with a stampede of clients that were asleep.
// Times are on the clock of the round under way.
type wait struct {
	// wake is when the client's back-off ends.
	wake int64
	// refusals is how many it had met in a row.
	refusals int
	// attempts is how often it had tried an operation of this kind, which it called at since.
	attempts int
	kind     history.Kind
	since    int64
}

// continued is the delay of an operation whose latency is not over: the client's next one goes on with it.
const continued = -1

// delay is the part of an operation's latency that lies before its call.
type delay struct {
	serial int
	length int64
}

// sleepOn finishes the back-off of the last round. It reports false if that outlasts this round too.
func (d *worker) sleepOn() bool {
	if d.wait.wake >= d.round.deadline {
		d.slept = true
		return false
	}
	d.Pause(time.Duration(d.wait.wake - d.round.now()))
	d.earlierRefusals, d.wait.refusals = d.wait.refusals, 0
	return true
}

// resume lets an operation go on from where the last round's left off.
func (d *worker) resume(kind history.Kind, serial int) {
	d.underWay = wait{kind: kind}
	d.serial = serial
	if d.wait.attempts > 0 && d.wait.kind == kind && !d.suspended {
		d.underWay, d.wait.attempts = *d.wait, 0
		d.delays = append(d.delays, delay{serial: serial, length: d.round.now() - d.underWay.since})
	}
}

// suspend notes an operation that is still retrying at the deadline. It goes on to its end, so that its
// outcome is known and checked. But its rivals have stopped, so that end says nothing of its latency.
func (d *worker) suspend(attempts int, wake int64) {
	since := d.called
	if d.underWay.attempts > 0 {
		since = d.underWay.since
	}
	*d.wait = wait{wake: wake, attempts: attempts, kind: d.underWay.kind, since: since}
	d.delays = append(d.delays, delay{serial: d.serial, length: continued})
	d.suspended, d.underWay.attempts = true, 0
}

// handOver sets the open waits to the next round's clock, and gathers the delays of this round's operations.
func (r *round) handOver() {
	if r.pacer != nil {
		r.delays = r.pacer.delays
	}
	for _, d := range r.workers {
		if r.waits != nil {
			d.wait.wake = max(d.wait.wake-r.deadline, 0)
			d.wait.since -= r.deadline
		}
		// The closing look at each key is no part of any wait.
		d.wait, d.underWay, d.suspended = &wait{}, wait{}, true
		for _, late := range d.delays {
			if r.delays == nil {
				r.delays = make([]int64, len(r.timed))
			}
			r.delays[late.serial] = late.length
		}
	}
}
