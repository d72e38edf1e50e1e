package explore

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// maxAttempts ends retries that cannot succeed, as for a lock whose holder has crashed.
const maxAttempts = 4

var errOver = errors.New("the schedule is over")

// actor is a client under the scheduler. Its operation runs on a goroutine of
// its own, which stops at every round trip and every sleep until it is let on.
type actor struct {
	id     int
	trace  *trace
	client *client.Client
	// todo starts with the action under way, if one is.
	todo []task
	// op is the operation under way, as far as it is known at its start, and waiting what it is stopped at.
	op      *history.Op
	waiting *request
	// sent counts the operation's commands.
	sent          int
	parked, ended bool
	skew          time.Duration
	// A client that reads the clock is offered a skew once.
	readClock, skewOffered bool
	requests               chan *request
	// tokens are the owner tokens that it has been given.
	tokens []string
}

type task struct {
	workloads.Action
	index int
}

// request is where an operation has stopped: at a round trip, at a sleep, or at its end.
type request struct {
	link     *link
	commands []wire.Command
	replies  []any
	// done is how many of the commands have been sent.
	done   int
	resume chan error

	finished *history.Op
	err      error
}

func (t *trace) actor(id int) *actor {
	if t.actors[id] == nil {
		a := &actor{id: id, trace: t, requests: make(chan *request)}
		a.client = client.New(t.entrant, t.terms, a, rand.New(rand.NewPCG(uint64(id), 0)), nil)
		t.actors[id] = a
	}
	return t.actors[id]
}

// hasWork drops the actions that the client has no business doing, and reports whether any is left.
func (a *actor) hasWork() bool {
	for a.op == nil && len(a.todo) > 0 {
		if kind, err := a.trace.entrant.Workload.Kind(a.todo[0].Op); err == nil && !a.ended && a.client.Can(kind) {
			break
		}
		a.todo = a.todo[1:]
	}
	return len(a.todo) > 0
}

// stop is called on the operation's goroutine, and returns when the scheduler lets it on.
func (a *actor) stop(r *request) error {
	r.resume = make(chan error, 1)
	select {
	case a.requests <- r:
	case <-a.trace.over:
		return errOver
	}
	select {
	case err := <-r.resume:
		return err
	case <-a.trace.over:
		// The scheduler has given up on this operation, which may never stop asking.
		runtime.Goexit()
		return nil
	}
}

func (a *actor) Connect() wire.Transport { return &link{trace: a.trace, actor: a} }

func (a *actor) Now() time.Time {
	a.readClock = true
	return a.trace.clock.wall().Add(a.skew)
}

func (a *actor) Sleep(time.Duration) { _ = a.stop(&request{}) }

func (a *actor) Retry(attempt int) bool { return attempt < maxAttempts && a.stop(&request{}) == nil }

// step lets a client send one command or transaction, starting its next
// operation first if need be. It adds to p the hazards that could have struck.
func (t *trace) step(a *actor, m move, p *point) {
	offer := func(hazard history.Hazard, by time.Duration) {
		if p != nil {
			p.strikes = append(p.strikes, move{a.id, hazard, by})
		}
	}
	a.parked = false
	switch {
	case a.op == nil:
		if m.Hazard == history.ClockSkew {
			a.skew = m.By
			t.log(a, results.Struck, describeSkew(m.By))
		}
		if t.begin(a); a.op == nil {
			return
		}
		defer func() {
			if a.readClock && !a.skewOffered {
				a.skewOffered = true
				for _, by := range []time.Duration{t.terms.Window + t.params.Early, -t.terms.Window - t.params.Early} {
					offer(history.ClockSkew, by)
				}
			}
		}()
	case a.waiting.link == nil:
		t.resume(a, nil)
	}
	if a.op != nil && a.waiting.link != nil {
		t.send(a, m.Hazard, offer)
	}
}

// begin stamps the call now, and not when the client was ready: an early stamp would hide violations.
func (t *trace) begin(a *actor) {
	kind, _ := t.entrant.Workload.Kind(a.todo[0].Op) // hasWork has seen to it
	op := history.Op{Client: int32(a.id), Kind: kind, Arg: a.todo[0].Arg, Call: t.clock.tick()}
	a.client.Prepare(t.key, &op, uint64(a.todo[0].index))
	a.op, a.sent = new(op), 0
	if token := a.client.Token(); !slices.Contains(a.tokens, token) {
		a.tokens = append(a.tokens, token)
	}
	t.log(a, results.Called, t.entrant.Workload.DescribeCall(&op))
	go func() {
		err := a.client.Do(&op)
		select {
		case a.requests <- &request{finished: &op, err: err}:
		case <-t.over:
		}
	}()
	t.await(a)
}

func (t *trace) resume(a *actor, err error) {
	a.waiting.resume <- err
	t.await(a)
}

// await waits until the operation has stopped again.
func (t *trace) await(a *actor) {
	select {
	case a.waiting = <-a.requests:
	case <-time.After(patience):
		t.giveUpOn(a, fmt.Sprintf("sent nothing for %s", workloads.Brief(patience)))
		return
	}
	a.sent++
	switch r := a.waiting; {
	case r.finished != nil:
		if t.fault = cmp.Or(t.fault, r.err); client.Busy(r.err) {
			t.outage = cmp.Or(t.outage, r.err)
		}
		t.record(a, *r.finished)
	case a.sent > t.Bounds.Commands:
		t.giveUpOn(a, fmt.Sprintf("had not returned after %d commands (--max-commands)", t.Bounds.Commands))
	case r.link == nil:
		a.parked = true
	}
}

// record ends the operation under way.
func (t *trace) record(a *actor, op history.Op) {
	op.Client, op.Call, op.Return = int32(a.id), a.op.Call, t.clock.tick()
	if op.Outcome == history.Unknown {
		op.Return = history.Never
	}
	t.history.Ops = append(t.history.Ops, op)
	t.log(a, results.Returned, t.entrant.Workload.Describe(&op))
	// A client that cannot know what it holds would have to go on under a new number.
	a.op, a.waiting, a.todo, a.ended = nil, nil, a.todo[1:], !op.Outcome.Answered()
	t.unpark()
}

// send passes the next command, or transaction, of the round trip that the client is stopped at.
func (t *trace) send(a *actor, hazard history.Hazard, offer func(history.Hazard, time.Duration)) {
	r := a.waiting
	unit := r.commands[r.done:]
	unit = unit[:cmp.Or(wire.FirstUnit(unit), len(unit))]
	replies := r.replies[r.done : r.done+len(unit)]
	strikes := func(kind history.Hazard, possible bool, what string) bool {
		if possible {
			offer(kind, 0)
		}
		if possible && hazard == kind {
			a.client.Struck = kind
			t.log(a, results.Struck, what)
		}
		return possible && hazard == kind
	}
	if strikes(history.Reconnect, r.done == 0 && r.link.stateful(), "its connection is silently replaced") {
		r.link.drop()
	}
	if strikes(history.ScriptFlush, slices.ContainsFunc(unit, usesScriptCache), "the script cache is emptied") {
		t.outage = cmp.Or(t.outage, t.target.FlushScripts())
	}
	err := r.link.exchange(unit, replies)
	t.logSent(a, unit, replies)
	if r.done += len(unit); err == nil && r.done < len(r.commands) {
		return
	}
	if strikes(history.LostReply, err == nil, "the reply is lost; it redials and repeats the operation") {
		r.link.drop()
		err = client.ErrReplyLost
	}
	t.resume(a, err)
}

func usesScriptCache(c wire.Command) bool { return c.Is("EVALSHA") || c.Is("EVALSHA_RO") }

func (t *trace) crash(a *actor) {
	a.client.Struck = history.Crash
	t.log(a, results.Struck, "crashes")
	for a.op != nil {
		if a.waiting.link != nil {
			a.waiting.link.drop()
		}
		t.resume(a, client.ErrCrashed)
	}
}

func describeSkew(by time.Duration) string {
	if by < 0 {
		return "its clock is " + workloads.Brief(-by) + " behind"
	}
	return "its clock is " + workloads.Brief(by) + " ahead"
}

// patience is how long a strategy may compute, or block, between two commands.
const patience = 2 * time.Second

func (t *trace) giveUpOn(a *actor, why string) {
	t.stuck = fmt.Errorf("%w: %s %s", client.ErrHung, t.entrant.Workload.DescribeCall(a.op), why)
	t.record(a, history.Op{Kind: a.op.Kind, Arg: a.op.Arg, HasArg: a.op.HasArg})
}
