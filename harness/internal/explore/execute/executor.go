// Package execute runs schedules against a real server: it lets one command
// through at a time, has the hazards strike, and records what happened. It judges nothing.
package execute

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/semaphore"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/workloads"
)

// Executor runs one strategy's schedules. A copy with another Candidate of the same strategy is as good.
type Executor struct {
	Candidate *client.Candidate
	// Commands bounds the round trips and sleeps of one operation.
	Commands int
	Observe  Observation

	// MostOps is how many operations' keys the server has room for at a time.
	MostOps int
	// Prompt is set once leases and windows are known to end with no margin, which on the real clock saves waiting one out.
	Prompt bool

	// fewerAtOnce overrides AtOnce.
	fewerAtOnce int
	pool        *Pool
	scripts     *clock.Scripts
}

// Observation says how much of a run is recorded. Each choice is slower than the last.
type Observation uint8

// The choices.
const (
	// Never records the operations alone, and Commands the events too.
	Never Observation = iota
	Commands
	// AfterWaits and EveryStep also look at the keys.
	AfterWaits
	EveryStep
)

// New loads the strategy's scripts, with their copies for the virtual clock.
func New(pool *Pool, candidate *client.Candidate, commands int) (Executor, error) {
	e := Executor{Candidate: candidate, Commands: commands, MostOps: math.MaxInt, pool: pool}
	if e.Real() {
		e.Observe = Commands // A second run, for a transcript, might well go otherwise.
	}
	return e, e.Reload()
}

// Reload is for when the server may have lost its scripts.
func (e *Executor) Reload() (err error) {
	e.scripts, err = e.load(e.pool.Site.Server)
	return err
}

func (e Executor) load(target *server.Server) (*clock.Scripts, error) {
	return clock.Load(target, e.pool.Site.Key("trial"), e.Candidate.Strategy.Scripts, e.Candidate.Load)
}

// Real reports whether the strategy has asked for the real clock.
func (e Executor) Real() bool { return e.Candidate.Strategy.ServerClock }

// Params are what the strategy's scenarios are made from, unless they vary it.
func (e Executor) Params() workloads.Params {
	// Longer than any delay before a repeat, so that a delay alone ends no lease.
	period := time.Minute
	p := workloads.Params{Variants: e.Candidate.Variants, Early: time.Millisecond, Late: time.Second + time.Millisecond}
	switch {
	case e.Real() && e.Candidate.Strategy.Seconds:
		period, p.Early, p.Late = 2*time.Second, 60*time.Millisecond, time.Second+20*time.Millisecond
	case e.Real():
		period, p.Early, p.Late = 300*time.Millisecond, 60*time.Millisecond, time.Second+20*time.Millisecond
	case !e.Candidate.Workload.Timed():
		period = time.Hour
	}
	if e.Real() && e.Prompt {
		p.Late = p.Early
	}
	p.Terms = e.Candidate.Kept(history.Terms{Lease: period, Window: period})
	return p
}

// Horizon is how much time may pass in one schedule: less than the strategy
// promises to remember, and on the real clock no more than is worth waiting for.
func (e Executor) Horizon() time.Duration {
	horizon := 10 * 365 * 24 * time.Hour
	if retention := e.Candidate.Own.Retention; retention > 0 {
		horizon = retention - e.Params().Early
	}
	if e.Real() {
		return min(horizon, 7*time.Second)
	}
	return horizon
}

// FreeLead reports whether a scenario's lead comes on top of the horizon. It must take no real time, and follow no setup.
func (e Executor) FreeLead() bool {
	return e.Candidate.Own.Retention > 0 && !e.Real() && !e.Candidate.Workload.Serial
}

// HorizonOf is the horizon of one scenario, with its lead where that is free.
func (e Executor) HorizonOf(scenario workloads.Scenario) time.Duration {
	if e.FreeLead() {
		return e.Horizon() + scenario.Lead()
	}
	return e.Horizon()
}

// termsOf are those that a scenario gives the strategy.
func (e Executor) termsOf(scenario workloads.Scenario) history.Terms {
	terms := e.Params().Terms
	terms.Limit = scenario.Limit
	if scenario.Period > 0 {
		terms.Lease, terms.Window = scenario.Period, scenario.Period
	}
	return terms
}

// patience is how long a strategy may compute, or block, between two commands.
const patience = 2 * time.Second

func (e Executor) patience() time.Duration {
	if e.Candidate.Strategy.Library != nil {
		return patience + client.LibraryPatience
	}
	return patience
}

// AtOnce is how many of the strategy's schedules run at a time. On the real clock they mostly wait.
func (e Executor) AtOnce() int {
	switch {
	case e.fewerAtOnce > 0:
		return e.fewerAtOnce
	case e.Real():
		return 2 * Workers
	case e.Candidate.Strategy.Library != nil:
		return Workers / 2 // Each of its clients takes time to set up.
	}
	return Workers
}

// worker runs one schedule after another.
type worker struct {
	current atomic.Pointer[session]
	index   atomic.Int64
	// seen is the progress at the last look, and since when it has stood there.
	seen  int64
	since time.Time
}

// RunAll runs the schedules, many at once, and gives each run to finish on the goroutine that made it.
// Once an operation hangs it starts no more, so that some of the runs may be nil.
func (e Executor) RunAll(ctx context.Context, schedules []schedule.Schedule, finish func(*Run)) ([]*Run, error) {
	if err := e.pool.Site.Headroom(); err != nil {
		return nil, err
	}
	b := &batch{Executor: e, schedules: schedules, finish: finish, runs: make([]*Run, len(schedules)), ended: make(chan []wire.Command, e.AtOnce())}
	total := 0
	for i := range schedules {
		size := schedules[i].Scenario.Size()
		if size > e.MostOps {
			return nil, fmt.Errorf("%s writes so much that the server has no room for a scenario of %d operations: "+
				"raise its maxmemory, or risk its keys with Server.AllowEviction", e.Candidate, size)
		}
		total += size
	}
	if total > e.MostOps {
		b.room = semaphore.NewWeighted(int64(e.MostOps))
	}
	b.ctx, b.stop = context.WithCancelCause(ctx)
	defer b.stop(nil)
	workers := make([]worker, min(e.AtOnce(), len(schedules)))
	for i := range workers {
		e.pool.spawn(func() { b.work(&workers[i]) })
	}
	look := time.NewTicker(patience / 4)
	defer look.Stop()
	var deletions []wire.Command
	for left := len(workers); left > 0; {
		select {
		case own := <-b.ended:
			deletions = append(deletions, own...)
			left--
		case <-look.C:
			left -= b.abandonHung(workers)
		}
	}
	// Keys go only now, so that the server's table of keys does not shrink under a schedule: see Site.AfterDeleting.
	b.tidy(deletions)
	switch cause := context.Cause(b.ctx); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cause != nil && e.pool.Site.Headroom() != nil:
		return nil, e.pool.Site.Headroom()
	case cause != nil && cause != errEnough: //nolint:errorlint // it is never wrapped
		e.pool.Close()
		return nil, e.pool.Site.Diagnose(cause)
	}
	return b.runs, e.rerunLagged(ctx, b.runs, finish)
}

// rerunLagged replaces the runs in which a busy machine held a library up, since those were not the
// schedules asked for. It runs fewer at a time, and gives up if that would take many batches.
func (e Executor) rerunLagged(ctx context.Context, runs []*Run, finish func(*Run)) error {
	const mostBatches = 12
	var places []int
	var schedules []schedule.Schedule
	for i, run := range runs {
		if run != nil && run.lagged {
			places = append(places, i)
			schedules = append(schedules, run.Schedule)
		}
	}
	e.fewerAtOnce = e.AtOnce() / 4
	if len(places) == 0 || len(places) > mostBatches*e.fewerAtOnce {
		return nil
	}
	again, err := e.RunAll(ctx, schedules, finish)
	for i, run := range again {
		runs[places[i]] = cmp.Or(run, runs[places[i]])
	}
	return err
}

// Run runs one schedule.
func (e Executor) Run(ctx context.Context, one schedule.Schedule) (*Run, error) {
	runs, err := e.RunAll(ctx, []schedule.Schedule{one}, func(*Run) {})
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

// batch is one call of RunAll.
type batch struct {
	Executor
	ctx       context.Context
	stop      context.CancelCauseFunc
	schedules []schedule.Schedule
	finish    func(*Run)
	next      atomic.Int64
	runs      []*Run
	ended     chan []wire.Command
	// room is set if not all the schedules' keys fit at once. It counts operations.
	room *semaphore.Weighted
}

var errEnough = fmt.Errorf("%w, so no more schedules are started", client.ErrHung)

func (b *batch) newKey() string {
	return b.pool.Site.Key("x" + strconv.FormatInt(b.pool.keys.Add(1), 10))
}

func (b *batch) work(w *worker) {
	shared := b.pool.share()
	var deletions []wire.Command
	for i := b.next.Add(1) - 1; i < int64(len(b.runs)) && b.ctx.Err() == nil; i = b.next.Add(1) - 1 {
		s := b.newSession(b.schedules[i], shared, b.newKey())
		size := int64(cap(s.Ops))
		if b.room != nil && b.room.Acquire(b.ctx, size) != nil {
			break
		}
		w.index.Store(i)
		w.current.Store(s)
		s.play(b.ctx)
		if !w.current.CompareAndSwap(s, nil) {
			return // It was given up on.
		}
		if err := cmp.Or(s.outage, b.pool.Site.Headroom()); err != nil {
			b.stop(err)
			break
		}
		if clock.Loops(s.Fault) {
			b.stop(errEnough)
		}
		b.finish(s.Run)
		b.runs[i], deletions = s.Run, s.appendDeletion(deletions)
		if b.room != nil {
			b.tidy(deletions)
			deletions = nil
			b.room.Release(size)
		}
	}
	b.ended <- deletions
}

func (b *batch) tidy(deletions []wire.Command) {
	if len(deletions) == 0 || b.ctx.Err() != nil {
		return
	}
	keys := lo.SumBy(deletions, func(c wire.Command) int { return len(c.Args) })
	deletions = append(deletions, b.pool.Site.AfterDeleting(keys)...)
	if err := b.pool.share().RoundTrip(deletions, make([]any, len(deletions))); err != nil {
		b.stop(err)
	}
}

// abandonHung gives up on the workers whose strategy has been silent for too long, and counts them.
// Their goroutines cannot be stopped from outside, so they end at their next command, if there is one.
func (b *batch) abandonHung(workers []worker) (count int) {
	for i := range workers {
		w := &workers[i]
		s := w.current.Load()
		if s == nil {
			continue
		}
		index := w.index.Load()
		if progress := s.progress.Load() + index<<32; progress != w.seen || s.waiting.Load() || w.since.IsZero() {
			w.seen, w.since = progress, time.Now()
		}
		if time.Since(w.since) < b.patience() || !w.current.CompareAndSwap(s, nil) {
			continue
		}
		s.abandoned.Store(true)
		b.stop(errEnough)
		hung := &Run{Schedule: b.schedules[index], Repeated: -1, Fault: fmt.Errorf("%w: an operation sent nothing for %s", client.ErrHung, b.patience())}
		b.finish(hung)
		b.runs[index] = hung
		count++
	}
	return count
}
