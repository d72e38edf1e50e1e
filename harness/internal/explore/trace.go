package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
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
	terms    client.Terms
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
		terms:  client.Terms{Lease: s.params.Lease, Window: s.params.Window, Limit: plan.Scenario.Limit},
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

// inTurn does the actions one after another. first is the index of the first among all the scenario's.
func (t *trace) inTurn(actions []workloads.Action, first int) {
	for i, action := range actions {
		if t.halted() {
			return
		}
		if action.Wait > 0 {
			t.pass(action.Wait, nil)
			continue
		}
		for a, again := t.actor(action.Client), true; again; {
			done := len(t.history.Ops)
			for a.todo = append(a.todo, task{action, first + i}); a.hasWork() && !t.halted(); {
				t.step(a, move{}, nil)
			}
			again = len(t.history.Ops) > done && t.gaveUpAlone(a)
		}
	}
}

// race interleaves the clients' commands. A given move that cannot be made is passed over.
func (t *trace) race(moves []move) {
	for i, action := range t.scenario.Race {
		a := t.actor(action.Client)
		a.todo = append(a.todo, task{action, len(t.scenario.Before) + i})
	}
	var last *actor
	for !t.halted() {
		ready := t.ready()
		for len(moves) > 0 && !t.allows(moves[0], ready) {
			moves = moves[1:]
		}
		if len(ready) == 0 && len(moves) == 0 {
			return
		}
		p := point{action: -1}
		if last != nil && slices.Contains(ready, last.id) && !last.parked {
			p.taken.Client, p.switchCost = last.id, 1
		} else if len(ready) > 0 {
			p.taken.Client = ready[0]
		}
		given := len(moves) > 0
		if given {
			p.taken, moves = moves[0], moves[1:]
		}
		p.others = slices.DeleteFunc(slices.Clone(ready), func(id int) bool {
			return id == p.taken.Client || slices.ContainsFunc(ready, func(lower int) bool { return lower < id && t.twins(lower, id) })
		})
		if t.scouting && !given {
			p.strikes = t.strikesBetween(last)
		}
		if last = t.apply(&p); p.taken.Hazard == history.LostReply {
			last = nil // while it redials, anyone may move
		}
		t.points = append(t.points, p)
	}
}

// ready lists the clients that can move. One that backs off waits for another's
// operation to end, so that back-off neither moves the clock nor multiplies schedules.
func (t *trace) ready() (ids []int) {
	var parked []int
	for id, a := range t.actors {
		if a.hasWork() && a.parked {
			parked = append(parked, id)
		} else if a.hasWork() {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 && len(parked) > 0 {
		return []int{slices.Min(parked)}
	}
	slices.Sort(ids)
	return ids
}

// twins reports whether two clients have not started, and have just the same to
// do. Starting with the second would only repeat schedules under other numbers.
func (t *trace) twins(first, second int) bool {
	a, b := t.actors[first], t.actors[second]
	later := func(action workloads.Action) bool { return action.Client == first || action.Client == second }
	return len(a.tokens)+len(b.tokens) == 0 && !slices.ContainsFunc(t.scenario.After, later) &&
		slices.EqualFunc(a.todo, b.todo, func(x, y task) bool { return x.Op == y.Op && x.Arg == y.Arg })
}

func (t *trace) unpark() {
	for _, a := range t.actors {
		a.parked = false
	}
}

func (t *trace) allows(m move, ready []int) bool {
	if m.Hazard == history.Crash {
		return t.actors[m.Client] != nil && t.actors[m.Client].op != nil
	}
	return !m.isStep() || slices.Contains(ready, m.Client)
}

// apply makes a point's move, and returns the client that moved, if one did.
func (t *trace) apply(p *point) *actor {
	a := t.actors[p.taken.Client]
	t.cutOff = t.cutOff || p.taken.Hazard == history.Crash || p.taken.Hazard == history.LostReply
	switch p.taken.Hazard {
	case history.Crash:
		p.action = a.todo[0].index
		t.crash(a)
	case history.Expiry:
		t.pass(p.taken.By, a)
	default:
		p.action = a.todo[0].index
		t.step(a, p.taken, p)
		return a
	}
	return nil
}

// strikesBetween lists the hazards that can strike after a client's command and before anyone's next.
func (t *trace) strikesBetween(last *actor) (strikes []move) {
	stall := move{Hazard: history.Expiry}
	switch {
	case last == nil && len(t.history.Ops) == 0:
		return nil
	case last != nil && last.op != nil:
		strikes = append(strikes, move{Client: last.id, Hazard: history.Crash})
		fallthrough
	case last != nil && last.hasWork():
		stall.Client = last.id
	}
	for _, stall.By = range t.stalls() {
		strikes = append(strikes, stall)
	}
	return strikes
}

// patience is how long a strategy may compute, or block, between two commands.
const patience = 2 * time.Second

func (t *trace) giveUpOn(a *actor, why string) {
	t.stuck = fmt.Errorf("%w: %s %s", client.ErrHung, t.entrant.Workload.DescribeCall(a.op), why)
	t.record(a, history.Op{Kind: a.op.Kind, Arg: a.op.Arg, HasArg: a.op.HasArg})
}
