package load

import (
	"cmp"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// sample adds up the rounds of one repeat.
type sample struct {
	ops, successes int64
	// turns are counted at a fixed rate only.
	turns   int64
	elapsed time.Duration
	latency *results.Histogram
	// shown is set once the history of one of the rounds has been kept.
	shown bool
}

func newSample() *sample { return &sample{latency: results.NewHistogram()} }

func (s *sample) speed() results.Speed {
	if s.elapsed == 0 {
		return results.Speed{}
	}
	return results.Speed{
		OpsPerSec: float64(s.ops) / s.elapsed.Seconds(), Goodput: float64(s.successes) / s.elapsed.Seconds(),
		VisitsPerSec: float64(s.turns) / s.elapsed.Seconds(),
		P50:          s.latency.Percentile(50), P99: s.latency.Percentile(99),
	}
}

// latency of the nth timed operation includes its delay. It reports false for one that the next round goes on with.
func (r *round) latency(n int) (time.Duration, bool) {
	took := r.timed[n].Return - r.timed[n].Call
	if r.delays == nil {
		return time.Duration(took), true
	}
	return time.Duration(took + r.delays[n]), r.delays[n] != continued
}

// addTo adds a round's speed to a sample. Histograms are filled from the records
// afterwards, which keeps them off the hot path.
//
// A round that ran to its deadline, and in which clients slept, counts what finished
// by then: while it drains, too few of them are at work for that time to be typical.
func (r *round) addTo(s *sample) {
	slept := r.setting.RTT > 0 || slices.ContainsFunc(r.workers, func(d *worker) bool { return d.slept })
	timeUp := slept && r.pacer == nil && !r.recorder.Full() && !r.draining.Load() && int64(r.counts.Busy) >= r.deadline-int64(longestBackoff)
	// A round that was shorter than any of its operations has nothing else to go by.
	timeUp = timeUp && slices.ContainsFunc(r.timed, func(op history.Op) bool { return op.Return <= r.deadline })
	var end, endInTime int64
	for n := range r.timed {
		if took, over := r.latency(n); over {
			s.latency.Record(took)
		}
		end = max(end, r.timed[n].Return)
		if !timeUp || r.timed[n].Return <= r.deadline {
			s.ops, endInTime = s.ops+1, max(endInTime, r.timed[n].Return)
		}
	}
	switch {
	case timeUp:
		// With long round trips, the wait for an operation that came too late to count must not count either.
		s.elapsed += max(time.Duration(endInTime), time.Duration(r.deadline)-4*r.setting.RTT, time.Duration(r.deadline)/2)
		for _, d := range r.workers {
			s.successes += d.scoredInTime
		}
		return
	case r.pacer != nil:
		end = max(end, r.pacer.startOf(r.pacer.started.Load()))
		for _, d := range r.workers {
			s.turns += d.turns
		}
	}
	s.elapsed, s.successes = s.elapsed+time.Duration(end), s.successes+r.counts.Successes
}

// details is what a cell gathers over all its rounds, besides counts.
type details struct {
	latency        *results.Histogram
	latencyByKind  []*results.Histogram
	wait, lateness *results.Histogram
	holdsByClient  []int64
	waiters        []waiter
	fewestTrips    map[string]int64
}

func newDetails(w *workloads.Workload, setting results.Setting) details {
	d := details{fewestTrips: map[string]int64{}, latency: results.NewHistogram(), latencyByKind: make([]*results.Histogram, len(w.Ops))}
	if w.Holds() {
		d.wait, d.holdsByClient = results.NewHistogram(), make([]int64, setting.Clients)
		d.waiters = make([]waiter, setting.Clients)
	}
	if setting.Rate > 0 {
		d.lateness = results.NewHistogram()
	}
	return d
}

func (d *details) add(r *round) {
	outcomes := [...]*int64{history.OK: &r.counts.OK, history.Refused: &r.counts.Refused, history.Failed: &r.counts.Failed, history.Unknown: &r.counts.Unknown}
	for n := range r.timed {
		op := &r.timed[n]
		*outcomes[op.Outcome]++
		if d.latencyByKind[op.Kind] == nil {
			d.latencyByKind[op.Kind] = results.NewHistogram()
		}
		if took, over := r.latency(n); over {
			d.latencyByKind[op.Kind].Record(took)
		}
	}
	r.counts.Ops, r.counts.Outcomes = int64(len(r.timed)), map[string]int64{}
	var tally workloads.Tally
	tally.Add(r.timed)
	for kind, byOutcome := range tally {
		for _, outcome := range []history.Outcome{history.OK, history.Refused} {
			if byOutcome[outcome] > 0 {
				r.counts.Outcomes[r.path(kind, outcome)] = byOutcome[outcome]
			}
		}
	}
	if r.pacer != nil && !r.recorder.Full() && !r.draining.Load() {
		r.counts.Missed = r.pacer.turns - r.pacer.started.Load()
	}
	for _, client := range r.workers {
		for _, late := range client.lateness {
			d.lateness.Record(late)
		}
		for kind, byOutcome := range client.fewestTrips {
			for _, outcome := range []history.Outcome{history.OK, history.Refused} {
				if trips := byOutcome[outcome]; trips > 0 {
					name := r.path(kind, outcome)
					d.fewestTrips[name] = min(cmp.Or(d.fewestTrips[name], trips), trips)
				}
			}
		}
		if d.holdsByClient != nil {
			d.holdsByClient[client.index] += client.counts.Successes
		}
	}
	if d.wait != nil {
		d.addWaits(r)
	}
}

// path names an operation with its outcome: "release ok".
func (r *round) path(kind int, outcome history.Outcome) string {
	return r.candidate.Workload.Ops[kind].Name + " " + outcome.String()
}

// waiter is a client that has been trying for a lock from since until last.
type waiter struct {
	since, last      int64
	waiting, holding bool
}

// addWaits measures from a client's first try at a lock until it has it. A wait
// that no later round goes on with counts as far as it got, or the starved would not show.
func (d *details) addWaits(r *round) {
	for n := range r.timed {
		op := &r.timed[n]
		w := &d.waiters[int(op.Client)%len(d.waiters)]
		switch role := r.candidate.Workload.Ops[op.Kind].Hold; {
		case role == workloads.EndsHold || w.holding && !op.Outcome.Answered():
			w.holding = false
		case role == workloads.BeginsHold && !w.holding:
			took, over := r.latency(n)
			if !over {
				continue
			}
			if !w.waiting {
				w.waiting, w.since = true, op.Return-int64(took)
			}
			w.last = op.Return
			if op.Outcome == history.OK {
				d.wait.Record(time.Duration(op.Return - w.since))
				w.waiting, w.holding = false, true
			}
		}
	}
	for i, w := range d.waiters {
		d.waiters[i] = waiter{}
		switch {
		case !w.waiting:
		case r.waits != nil && r.waits[i].refusals+r.waits[i].attempts > 0:
			d.waiters[i] = waiter{since: w.since - r.deadline, waiting: true}
		default:
			d.wait.Record(time.Duration(w.last - w.since))
		}
	}
}

// endWaits counts the waits that are open at the end of a cell's load, as far as they got.
func (d *details) endWaits(waits []wait) {
	for _, w := range d.waiters {
		if w.waiting {
			d.wait.Record(time.Duration(-w.since))
		}
	}
	for _, w := range waits {
		if w.attempts > 0 && d.latencyByKind[w.kind] != nil {
			d.latency.Record(time.Duration(-w.since))
			d.latencyByKind[w.kind].Record(time.Duration(-w.since))
		}
	}
}

func (d *details) fill(cell *results.Cell, w *workloads.Workload) {
	cell.Latency, cell.HoldsByClient, cell.FewestRoundTrips = d.latency.Latency(), d.holdsByClient, d.fewestTrips
	cell.LatencyByOp = map[string]results.Latency{}
	for kind, histogram := range d.latencyByKind {
		if histogram != nil {
			cell.LatencyByOp[w.Ops[kind].Name] = histogram.Latency()
		}
	}
	if d.wait != nil {
		cell.Wait = new(d.wait.Latency())
	}
	if d.lateness != nil {
		cell.PacerLateness = new(d.lateness.Latency())
	}
}
