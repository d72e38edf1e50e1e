package load

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Amount is how much load to run. It ends at whichever limit is set and comes first.
type Amount struct {
	Ops      int
	Duration time.Duration
}

// round is one stretch of load on fresh keys. Times are nanoseconds from its start.
type round struct {
	*Stage
	number    uint64
	candidate *client.Candidate
	terms     history.Terms
	params    workloads.Params
	// hazard is injected at hazardRate.
	hazard     history.Hazard
	hazardRate float64
	// behind is the direction of a skewed clock.
	behind bool

	recorder *history.Recorder
	keys     *keyspace
	pacer    *pacer
	workers  []*worker
	// waits are the cell's, or nil where each round stands alone.
	waits []wait
	// delays says, by slot of the recorder, how long an operation's latency had run when it was called. It may be nil.
	delays []int64

	start    time.Time
	deadline int64
	// draining lets operations under way finish and starts no more. halted fails their round trips too.
	draining, halted atomic.Bool
	// finished counts operations, for telling a slow round from a hung one.
	finished atomic.Int64

	faultMutex sync.Mutex
	// fault is the first error that no hazard explains, and outage the first that means the server is out of reach.
	fault, outage error

	// lasted includes the closing look at each key.
	lasted time.Duration
	timed  []history.Op
	counts results.Counts
}

func (s *Stage) newRound(e *client.Candidate, hazard history.Hazard, hazardRate float64, amount Amount) *round {
	if s.recorder == nil {
		s.recorder = &history.Recorder{}
	}
	s.rounds++
	r := &round{
		Stage: s, number: s.rounds, candidate: e, terms: s.terms(e), hazard: hazard, hazardRate: hazardRate,
		recorder: s.recorder, keys: newKeyspace(s.setting.Keys), deadline: math.MaxInt64,
	}
	r.params = workloads.Params{
		Terms: r.terms, Variants: e.Variants, Clients: s.setting.Clients, Keys: s.setting.Keys, Reads: s.setting.Reads, Hold: s.setting.Hold,
	}
	r.recorder.Reset(amount.Ops)
	if amount.Duration > 0 {
		r.deadline = int64(amount.Duration)
	}
	if s.setting.Rate > 0 {
		r.pacer = newPacer(s.setting.Rate, amount)
	}
	for i, own := range s.clients {
		own.meter = wire.Meter{}
		r.workers = append(r.workers, newWorker(r, own, i))
	}
	return r
}

func (s *Stage) terms(e *client.Candidate) history.Terms {
	return e.Kept(history.Terms{Lease: s.setting.Lease, Window: s.setting.Window, Limit: s.setting.Limit})
}

func (r *round) now() int64 { return int64(time.Since(r.start)) }

// run generates the load. It ends by draining: cancelling would turn known outcomes into unknown ones.
func (r *round) run(ctx context.Context) error {
	if err := r.dial(ctx); err != nil {
		return err
	}
	if err := r.candidate.Reload(r.Site); err != nil {
		return err
	}
	r.connectedAt = time.Time{}
	defer context.AfterFunc(ctx, func() { r.draining.Store(true) })()
	defer r.Site.SpareACore()()
	defer r.Site.KeepApart()()
	defer r.leave()
	commandsBefore, counted := r.serverCommands()
	serverBefore, known := r.Site.Server.CPU()
	clientBefore := processCPU()
	r.start = time.Now()
	if err := r.together((*worker).generate); err != nil {
		return err
	}
	r.counts.Busy, r.counts.ClientCPU = time.Since(r.start), processCPU()-clientBefore
	if r.outage != nil {
		return r.Site.Diagnose(r.outage)
	}
	if serverAfter, stillKnown := r.Site.Server.CPU(); known && stillKnown {
		r.counts.ServerCPU = serverAfter - serverBefore
	}
	if commandsAfter, stillCounted := r.serverCommands(); counted && stillCounted {
		r.counts.ServerCommands = commandsAfter - commandsBefore
	}
	r.timed = r.recorder.Ops()
	r.handOver()
	if r.fault == nil && r.hazard == history.Contention {
		r.connectedAt = time.Now()
	}
	for _, d := range r.workers {
		d.counts.RoundTrips, d.counts.Commands, d.counts.Bytes = d.own.meter.RoundTrips, d.own.meter.Commands, d.own.meter.Bytes
		r.counts.Add(d.counts)
	}
	return nil
}

// serverCommands counts those inside scripts too. On the user's server it would also count other people's.
func (r *round) serverCommands() (int64, bool) {
	if !r.Site.Server.Private {
		return 0, false
	}
	return r.Site.Server.Commands()
}

// together runs work on every client's goroutine, and gives up on a strategy that makes no progress.
func (r *round) together(work func(*worker)) error {
	var group sync.WaitGroup
	for _, d := range r.workers {
		group.Add(1)
		d.own.do(func() {
			defer group.Done()
			work(d)
		})
	}
	done := make(chan struct{})
	go func() { group.Wait(); close(done) }()

	patience := wire.Timeout + 2*time.Second + r.setting.Hold + r.setting.RTT*maxAttempts
	if r.candidate.Strategy.Library != nil {
		patience += client.LibraryPatience
	}
	if r.hazard == history.Expiry {
		patience += 2 * r.span()
	}
	watch := time.NewTicker(patience)
	defer watch.Stop()
	for seen := int64(0); ; {
		select {
		case <-done:
			return nil
		case <-watch.C:
		}
		if finished := r.finished.Load(); finished > seen {
			seen = finished
			continue
		}
		r.halt()
		select {
		case <-done:
		case <-time.After(time.Second):
			// Its goroutines cannot be stopped, so what they might still write to is left to them.
			r.Generator.recorder = nil
		}
		return fmt.Errorf("%w: no operation finished in %s", client.ErrHung, workloads.Brief(patience))
	}
}

// leave has the clients let go of their library, unless some may still be at work.
func (r *round) leave() {
	if r.candidate.Strategy.Library == nil || r.Generator.recorder == nil {
		return
	}
	var group sync.WaitGroup
	for _, d := range r.workers {
		group.Go(d.client.Leave)
	}
	group.Wait()
}

// span is the lease or window that a stall is measured against.
func (r *round) span() time.Duration { return r.candidate.Workload.PeriodOf(r.terms) }

// note keeps the first of a kind of error.
func (r *round) note(first *error, err error) {
	r.faultMutex.Lock()
	defer r.faultMutex.Unlock()
	*first = cmp.Or(*first, err)
}

// disconnect ends the round at once, since nothing in it can be judged any more.
func (r *round) disconnect(err error) {
	r.note(&r.outage, err)
	r.halt()
}

func (r *round) halt() {
	r.draining.Store(true)
	r.halted.Store(true)
}

// rules are the strategy's own, with what a real clock and real delays call for.
func (r *round) rules() history.Rules {
	e := r.candidate
	rules := history.Rules{Terms: r.terms, Variants: e.Variants, Origin: r.start.Add(e.ClockOffset).UnixNano()}
	if !e.Workload.Timed() {
		return rules
	}
	if e.Strategy.Seconds {
		rules.Variants = rules.Variants.With(workloads.Seconds)
	}
	if e.CallerClock {
		rules.Variants = rules.Variants.With(workloads.CallerClock)
	} else {
		// Windows that follow a clock then follow the server's.
		rules.Origin += int64(r.Site.ClockAhead)
	}
	return rules
}

// conclude looks at every key once more, and returns the round's history. It reuses the memory of r.timed.
func (r *round) conclude() (*history.History, error) {
	defer r.leave()
	rules := r.rules()
	for _, d := range r.workers {
		for _, renewal := range d.client.TakeRenewals(r.start) {
			r.timed = append(r.timed, renewal.Op)
			rules.Variants = rules.Variants.With(workloads.RenewSilent)
		}
	}
	h := r.candidate.Workload.NewHistory(rules)
	ids := renumberKeys(r.timed)
	for _, id := range ids {
		h.Keys = append(h.Keys, r.keyName(id))
	}
	h.Ops = r.timed
	if kind, has := r.candidate.Closing(); has {
		r.hazard = history.Contention
		h.States = make([]string, len(ids))
		h.Ops = slices.Grow(h.Ops, len(ids))[:len(h.Ops)+len(ids)]
		err := r.together(func(d *worker) {
			for key := d.index; key < len(ids); key += len(r.workers) {
				slot := len(r.timed) + key
				h.Ops[slot] = history.Op{Kind: kind, Key: int32(key), Outcome: history.Failed}
				if !r.halted.Load() {
					d.perform(&h.Ops[slot], ids[key], slot)
					h.States[key] = d.client.Reply.Text
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if r.candidate.Workload.Drain != nil {
		drained, err := r.drain(ids)
		if err != nil {
			return nil, err
		}
		h.Ops = append(h.Ops, drained...)
	}
	if r.outage != nil {
		return nil, r.Site.Diagnose(r.outage)
	} else if r.fault != nil {
		h.Error = r.fault.Error()
	}
	r.lasted = time.Since(r.start)
	for i := range h.Ops {
		if h.Ops[i].Outcome == history.Unknown {
			h.Ops[i].Return = history.Never
		}
	}
	return h, nil
}
