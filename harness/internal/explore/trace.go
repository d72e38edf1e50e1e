package explore

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/workloads"
)

// trace is one schedule as it runs: the scheduler, which lets one command
// through at a time, and afterwards the record of what happened.
type trace struct {
	*subject
	scenario workloads.Scenario
	terms    history.Terms
	key      string
	// touched are the keys that commands have named.
	touched []string
	// scouting asks for the hazards that could strike between commands, which takes a look at the keys.
	scouting bool
	// first marks the first schedule of its scenario.
	first bool
	// pair is the servers of a failover schedule, and target the one that is primary.
	pair   *server.Pair
	target *server.Server

	clock   clock
	actors  map[int]*actor
	links   []*link
	control *link
	// over releases whatever a strategy left running.
	over chan struct{}

	history  *history.History
	points   []point
	events   []event
	surveyed []string
	// alone are the operations that gave up in their own turn. cutOff is set while a client that was cut off may still hold a lease.
	alone  []history.Op
	cutOff bool
	// fault is the first error that no hazard explains. outage is a server out of reach, and stuck a strategy that cannot go on.
	fault, outage, stuck error
	result               checker.Result
	// deadlocked marks a result that is undecided only because an operation gave up.
	deadlocked bool
}

func (t *trace) faultOrNil() error {
	if t == nil {
		return nil
	}
	return cmp.Or(t.stuck, t.fault)
}

// outageError marks an error that calls for a diagnosis, once no schedule is running.
type outageError struct{ error }

func (s *subject) diagnose(err error) error {
	if outage, is := errors.AsType[outageError](err); is {
		s.Close()
		return s.Site.Diagnose(outage.error)
	}
	return err
}

// perform runs one schedule by itself.
func (s *subject) perform(ctx context.Context, plan schedule) (*trace, error) {
	t, err := s.performInTime(ctx, plan, false)
	return t, s.diagnose(err)
}

// performInTime runs a schedule again if the machine stalled for so long that real time played a part.
func (s *subject) performInTime(ctx context.Context, plan schedule, scouting bool) (t *trace, err error) {
	const tries = 5
	for range tries {
		if t, err = s.performOnce(ctx, plan, scouting); err != nil || t.stuck != nil || t.pair != nil || t.clock.lost() < s.spare {
			return t, err
		}
	}
	// On the real clock a stall can only hide a violation. On ours it could also fake one.
	if !t.clock.real && t.clock.waited > 0 {
		t.result = checker.Result{Verdict: checker.Undecided, Explanation: "the server is too slow to act just before a lease or window ends"}
	}
	return t, nil
}

func (s *subject) performOnce(ctx context.Context, plan schedule, scouting bool) (*trace, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t := &trace{
		subject: s, scenario: plan.Scenario, scouting: scouting, first: len(plan.Moves) == 0, target: s.Site.Server,
		terms:  history.Terms{Lease: s.params.Lease, Window: s.params.Window, Limit: plan.Scenario.Limit},
		actors: map[int]*actor{}, over: make(chan struct{}),
	}
	t.key = s.Site.Key("x" + strconv.FormatInt(s.schedules.Add(1), 10))
	t.touched = []string{t.key}
	t.history = s.entrant.NewHistory(t.terms)
	t.history.Keys = []string{shownKey}
	if plan.Failover {
		if err := t.startPair(ctx); err != nil {
			return nil, err
		}
		defer t.pair.Close()
	}
	t.control = &link{trace: t}
	defer t.tidy()

	t.clock = newClock(s.entrant.Strategy.ServerClock)
	t.inTurn(plan.Scenario.Before, 0)
	if plan.Failover {
		t.lag()
	}
	t.race(plan.Moves)
	if plan.Failover {
		t.failOver()
	}
	t.inTurn(plan.Scenario.After, len(plan.Scenario.Before)+len(plan.Scenario.Race))
	t.clock.stop()
	if plan.survey {
		t.surveyed = t.expiringKeys()
	}
	if t.outage == nil && plan.strikes(history.ScriptFlush) {
		t.outage = s.entrant.Reload(s.Site)
	}
	if t.outage != nil {
		return t, outageError{t.outage}
	}
	if err := t.faultOrNil(); err != nil {
		t.history.Error = err.Error()
	}
	check := func(h *history.History) checker.Result { return s.entrant.Workload.Check(ctx, h, checker.Options{}) }
	switch t.result = check(t.history); {
	case t.stuck != nil && t.result.Verdict != checker.Violation:
		t.result = checker.Result{Verdict: checker.Undecided, Explanation: t.stuck.Error()}
	case len(t.history.Ops) == 0:
		t.result = checker.Result{Verdict: checker.Pass}
	case t.result.Verdict == checker.Pass:
		t.judgeGiveUps(check)
	}
	return t, ctx.Err()
}

func (t *trace) halted() bool { return t.outage != nil || t.stuck != nil }

func (t *trace) tidy() {
	close(t.over)
	if t.outage == nil {
		t.administer([]wire.Command{{Name: "DEL", Args: asArgs(t.touched)}})
	}
	for _, l := range t.links {
		l.release()
	}
}

func asArgs(keys []string) (args []any) {
	for _, key := range keys {
		args = append(args, key)
	}
	return args
}
