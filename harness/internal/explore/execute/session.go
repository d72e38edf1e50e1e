package execute

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// session is one schedule as it runs.
type session struct {
	Executor
	*Run
	clock *clock.Clock
	// actors are in order of their numbers, and racers are those of them with a part in the race.
	actors, racers []*actor
	// shared carries the commands of all clients with nothing open, and the session's own.
	shared wire.Transport
	// target is set where the schedule has servers of its own.
	target *server.Server

	horizon time.Duration
	// serial counts operations, and ticks the times given to the history.
	serial uint64
	ticks  int64
	// cutOff is set while a client that a hazard struck may still hold a lease.
	cutOff bool
	// midRow is set far from both ends of a long row of like operations, where no transcript shows the keys.
	midRow bool
	// cutNode is the one that is unreachable, if one is.
	cutNode int
	// outage is a server out of reach, and hung a strategy that cannot go on. Either ends the schedule.
	outage error
	hung   bool

	// These are for the goroutine that looks out for a strategy that hangs.
	progress           atomic.Int64
	waiting, abandoned atomic.Bool
}

func (e Executor) newSession(asked schedule.Schedule, shared wire.Transport, key string) *session {
	run := &Run{Schedule: asked, Key: key, Terms: e.termsOf(asked.Scenario), Ops: make([]history.Op, 0, asked.Scenario.Size()), Repeated: -1}
	return &session{Executor: e, Run: run, shared: shared, horizon: e.HorizonOf(asked.Scenario)}
}

func (s *session) play(ctx context.Context) {
	scripts, scenario := s.scripts, s.Schedule.Scenario
	var pair *server.Pair
	if s.Schedule.Failover {
		pair, scripts = s.startPair(ctx)
		if pair == nil {
			return
		}
		defer pair.Close()
	}
	s.clock = clock.New(scripts, clock.Options{Key: s.Key, Real: s.Real(), Entries: max(scenario.Limit, int64(cap(s.Ops))), Trace: s.Observe == EveryStep})
	s.Start = s.clock.Start()
	s.open()
	s.inTurn(scenario.Before, 0)
	if pair != nil {
		s.lag(pair)
	}
	s.race()
	if pair != nil {
		s.failOver(pair)
	}
	s.inTurn(scenario.After, len(scenario.Before)+len(scenario.Race))
	s.noteRenewals()
	if s.Passed > 0 && s.clock.CannotAge(s.Candidate.Workload.PeriodOf(s.Terms)) {
		s.Unaged, s.Beyond = true, "a stream's entries that are pending for 45 hours or more"
	}
	s.ServerClock, s.Beyond = s.clock.Read, cmp.Or(s.Beyond, s.clock.Beyond)
	s.Deadlines = s.clock.Deadlines
	for _, a := range s.actors {
		a.dismiss()
	}
	s.onOtherNodes(func(_ int, transport wire.Transport) error { return s.dropKeys(transport, false) })
}

func (s *session) halted() bool { return s.outage != nil || s.hung }

// onServer does something that waits for the server or the clock, which no strategy is to blame for.
func (s *session) onServer(work func() error) error {
	s.waiting.Store(true)
	err := work()
	s.waiting.Store(false)
	s.progress.Add(1)
	s.outage = cmp.Or(s.outage, err)
	return err
}

// appendDeletion adds the command that removes the schedule's keys.
func (s *session) appendDeletion(commands []wire.Command) []wire.Command {
	var keys []any
	for _, key := range s.clock.Keys {
		// Any other may be a value that holds the key's name, or lie outside what this user may delete.
		if strings.HasPrefix(key, s.Key) || s.pool.Site.Server.Private {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 || s.target != nil {
		return commands
	}
	return append(commands, wire.Command{Name: "DEL", Args: keys})
}

// tick is a time for the history, later than any before it.
func (s *session) tick() int64 {
	s.ticks++
	return int64(s.clock.Elapsed()) + s.ticks
}

// noteRenewals takes over what the clients' watchdogs have done since it was last called.
func (s *session) noteRenewals() {
	if !s.Real() {
		return
	}
	for _, a := range s.actors {
		for _, renewal := range a.client.TakeRenewals(s.Start) {
			s.Renewals = append(s.Renewals, renewal.Op)
			s.Watchdog = true
			if renewal.Commands != nil {
				s.Events = append(s.Events, Event{
					Kind: results.Sent, Client: a.id, At: time.Duration(renewal.Op.Return), Commands: renewal.Commands, Reply: renewal.Reply, Background: true,
				})
			}
		}
	}
}

func (s *session) log(e Event) {
	s.noteRenewals()
	s.Length++
	if s.Observe == Never {
		return
	}
	e.At = s.clock.Elapsed()
	if !s.halted() && (s.Observe == EveryStep && e.Kind == results.Sent && !s.midRow || s.Observe >= AfterWaits && e.Kind == results.Struck) {
		_ = s.onServer(func() (err error) {
			e.State, err = observe(s.clock, wire.NewConn(s.shared, nil))
			return err
		})
		e.State = append(e.State, s.observeOtherNodes()...)
	}
	s.Events = append(s.Events, e)
}

// pass lets time go by, for a client that is held up by the hazard or else for everyone.
func (s *session) pass(d time.Duration, clientID int, hazard history.Hazard) {
	if d <= 0 || s.halted() {
		return
	}
	s.Passed += d
	if s.serialWorkload() {
		s.Waits = append(s.Waits, Wait{At: s.tick(), By: d})
	}
	_ = s.onServer(func() error { return s.clock.Pass(s.shared, d) })
	s.onOtherNodes(func(_ int, transport wire.Transport) error { return s.clock.DeleteDue(transport) })
	s.log(Event{Kind: results.Struck, Client: clientID, Hazard: hazard, By: d})
	s.wakeAll()
}

// inTurn does the actions one after another. first is the index of the first among all the scenario's.
func (s *session) inTurn(actions []workloads.Action, first int) {
	for i, action := range actions {
		if action.Op == "" {
			// A stall in the race may have used up the time that was left.
			s.pass(min(action.Wait, s.timeLeft()), 0, "")
			continue
		}
		a := s.actor(action.Client)
		a.assign(action, first+i)
		for !s.halted() && a.hasWork() {
			if s.clock.OutOfMicroseconds() {
				s.pass(time.Millisecond, 0, "")
			}
			task := a.todo[0]
			const shown = 50
			s.midRow = task.repeat >= shown && task.repeat < action.Times-shown
			a.doAlone()
			s.midRow = false
			if s.gaveUpAlone(a) {
				a.todo = slices.Insert(a.todo, 0, task)
			}
		}
	}
}

func (s *session) timeLeft() time.Duration { return s.horizon - s.Passed }

// gaveUpAlone notes whether the operation that has just ended in its turn gave up, with no contention to blame.
// It reports whether to try it again, once the lease of a client that a hazard cut off has ended.
func (s *session) gaveUpAlone(a *actor) (again bool) {
	last := len(s.Ops) - 1
	if s.NodeIsCut && s.Ops[last].Outcome == history.Unknown {
		s.Alone = append(s.Alone, last)
	}
	// A promoted replica has no replica of its own to wait for.
	if s.Ops[last].Outcome != history.Failed || s.target != nil {
		return false
	}
	a.ended = false
	if !s.cutOff {
		s.Alone = append(s.Alone, last)
		return false
	}
	wait := s.Terms.Lease
	if ahead := s.clock.Deadlines; len(ahead) > 0 {
		wait = max(wait, time.UnixMilli(ahead[len(ahead)-1]).Sub(s.clock.Now()))
	}
	wait += s.Params().Late
	if wait > s.timeLeft() {
		return false
	}
	s.cutOff = false
	s.pass(wait, 0, "")
	return true
}

func (s *session) startPair(ctx context.Context) (pair *server.Pair, scripts *clock.Scripts) {
	err := s.onServer(func() (err error) {
		if pair, err = server.StartReplicated(ctx, s.pool.Replicated); err != nil {
			return err
		}
		if scripts, err = s.load(pair.Primary); err != nil {
			_ = pair.Close()
		}
		return err
	})
	if err != nil {
		return nil, nil
	}
	s.turnTo(pair.Primary)
	return pair, scripts
}

// turnTo gives every client a new connection, to a server of the schedule's own.
func (s *session) turnTo(target *server.Server) {
	for _, a := range s.actors {
		for _, l := range a.links {
			l.release()
		}
	}
	s.target, s.shared = target, target.Transport(nil)
}

func (s *session) lag(pair *server.Pair) {
	s.log(Event{Kind: results.Struck, Hazard: Lag})
	_ = s.onServer(pair.Lag)
}

// Lag is the Hazard of the event with which a replica falls behind.
const Lag history.Hazard = "lag"

func (s *session) failOver(pair *server.Pair) {
	_ = s.onServer(func() error {
		if err := pair.FailOver(); err != nil {
			return err
		}
		scripts, err := s.load(pair.Replica)
		s.clock.MoveTo(scripts)
		return err
	})
	s.turnTo(pair.Replica)
	s.log(Event{Kind: results.Struck, Hazard: history.Failover})
}

func (s *session) giveUpOn(a *actor, why string) {
	s.hung = true
	s.Fault = cmp.Or(s.Fault, error(hangError{call: s.Candidate.Workload.DescribeCall(&a.op), why: why}))
}

type hangError struct{ call, why string }

func (e hangError) Error() string { return client.ErrHung.Error() + ": " + e.call + " " + e.why }
func (hangError) Unwrap() error   { return client.ErrHung }
