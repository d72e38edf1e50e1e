package load

import (
	"math"
	"sync/atomic"
	"time"
)

// pacer starts turns at a fixed rate, whether or not earlier ones have finished.
type pacer struct {
	interval float64
	// turns is how many are scheduled.
	turns int64
	// giveUp is when clients that have fallen behind stop catching up.
	giveUp        int64
	next, started atomic.Int64
	// delays says, by slot of the recorder, how long after its scheduled start an operation was called.
	delays []int64
}

func newPacer(rate int, amount Amount) *pacer {
	p := &pacer{interval: float64(time.Second) / float64(rate), turns: int64(amount.Ops), giveUp: math.MaxInt64}
	if amount.Duration > 0 {
		p.turns = min(p.turns, int64(math.Ceil(float64(amount.Duration)/p.interval)))
		p.giveUp = int64(amount.Duration + time.Second)
	}
	p.delays = make([]int64, amount.Ops)
	return p
}

// startOf is when the nth turn is scheduled.
func (p *pacer) startOf(n int64) int64 { return int64(float64(n) * p.interval) }

// awaitTurn takes the next scheduled turn and waits for its time. It reports false if there is none.
func (d *worker) awaitTurn() bool {
	r := d.round
	n, now := r.pacer.next.Add(1)-1, r.now()
	if n >= r.pacer.turns || now > r.pacer.giveUp {
		return false
	}
	d.scheduled = r.pacer.startOf(n)
	if now < d.scheduled {
		d.sleepUntil(r.start.Add(time.Duration(d.scheduled)))
		if r.draining.Load() {
			return false
		}
		d.lateness = append(d.lateness, time.Duration(r.now()-d.scheduled))
	}
	r.pacer.started.Add(1)
	return true
}
