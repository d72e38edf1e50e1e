package execute

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// maxAttempts ends retries that cannot succeed, as for a lock whose holder has crashed.
const maxAttempts = 4

var errOver = errors.New("the schedule is over")

// actor is a client under the scheduler, and its client.World.
//
// In a race, its operation runs on a goroutine of its own, which pauses at every round trip,
// sleep and reading of the clock until it is let on. At other times it runs straight through.
type actor struct {
	id      int
	session *session
	client  *client.Client
	source  rand.PCG
	random  *rand.Rand
	links   []*link
	skew    time.Duration

	// todo starts with the action under way, if one is.
	todo []task
	// began is set once it has done anything, and ended once it cannot know what it holds.
	began, ended bool
	operation

	// mutex lets one of the operation's goroutines at a time talk to the scheduler, and only while open is set.
	mutex sync.Mutex
	open  bool
	// pauses and resume are nil outside a race.
	pauses chan pause
	resume chan error
}

// operation is what is known of the one under way.
type operation struct {
	busy bool
	op   history.Op
	// at is where it has paused. asleep is set until another client's operation ends or time passes.
	at     pause
	asleep bool
	// calls counts its round trips and sleeps, and sent the commands that the server has taken on.
	calls, sent int
	// site is that of its last command.
	site      schedule.Site
	readClock bool
	// stalled is set once time has passed during it, and repeating once it has lost a reply.
	stalled, repeating bool
	// input is what it was given, and clocks and serverClocks what it has read: see Detail.
	input                schedule.Input
	clocks, serverClocks []time.Duration
}

type task struct {
	kind      history.Kind
	arg, arg2 int64
	// action indexes the scenario's actions, and repeat counts its Times.
	action, repeat int
}

// pause is a place at which an operation waits for the scheduler.
type pause struct {
	kind pauseKind
	// flush is the round trip that it wants to make.
	flush
	// finished and err are what it came to.
	finished history.Op
	err      error
}

type pauseKind uint8

const (
	atFlush pauseKind = iota
	atSleep
	atClock
	atEnd
)

func (s *session) actor(id int) *actor {
	place, known := slices.BinarySearchFunc(s.actors, id, func(a *actor, id int) int { return a.id - id })
	if known {
		return s.actors[place]
	}
	a := &actor{id: id, session: s}
	a.source.Seed(uint64(id), 0)
	a.random = rand.New(&a.source)
	a.client = client.New(s.Candidate, s.Terms, a, a.random, nil)
	s.actors = slices.Insert(s.actors, place, a)
	return a
}

func (a *actor) assign(action workloads.Action, index int) {
	kind, _ := a.session.Candidate.Workload.Kind(action.Op) // scenarios are validated
	for repeat := range max(action.Times, 1) {
		a.todo = append(a.todo, task{kind: kind, arg: action.Arg, arg2: action.Arg2, action: index, repeat: repeat})
	}
}

// hasWork drops the actions that the client has no business doing, and reports whether any is left.
func (a *actor) hasWork() bool {
	for !a.busy && len(a.todo) > 0 && (a.ended || !a.client.Can(a.todo[0].kind)) {
		a.todo = a.todo[1:]
	}
	return len(a.todo) > 0
}

// begin stamps the call now, and not when the client was ready: an early stamp would hide violations.
func (a *actor) begin() {
	s, next := a.session, a.todo[0]
	s.serial++
	a.began = true
	a.operation = operation{busy: true, op: history.Op{Client: int32(a.id), Kind: next.kind, Arg: next.arg, Arg2: next.arg2, Call: s.tick()}}
	serial := s.serial
	if s.serialWorkload() {
		serial = a.identify(next)
	}
	a.client.Prepare(s.Key, &a.op, serial)
	s.log(Event{Kind: results.Called, Client: a.id, Op: a.op, Token: a.client.Token()})
}

// perform does the operation that has begun.
func (a *actor) perform(op history.Op) (history.Op, error) {
	a.setOpen(true)
	defer a.setOpen(false)
	err := a.client.Do(&op)
	return op, err
}

func (a *actor) setOpen(open bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.open = open
}

// record ends the operation under way.
func (a *actor) record(op history.Op, err error) {
	s := a.session
	op.Return = s.tick()
	a.client.DoubtRefusal(&op, int64(a.calls))
	// A library that gives back a lock which it took too slowly has had it for a while, and others were rightly refused.
	if op.Outcome == history.Failed && a.client.TimedOut && a.stalled {
		op.Outcome = history.Unknown
	}
	if op.Outcome == history.Unknown {
		op.Return = history.Never
	}
	if a.client.Reply.Silent {
		s.Silent |= 1 << op.Kind
	}
	if client.Busy(err) {
		s.outage = cmp.Or(s.outage, err)
	}
	s.lagged = s.lagged || a.client.TimedOut && !a.stalled
	// A library may have timeouts, and a real stall is long enough for them.
	if !a.stalled || !s.Real() || !s.Candidate.SeesCuts() {
		s.Fault = cmp.Or(s.Fault, err)
	}
	if a.repeating {
		s.Repeated = len(s.Ops)
	}
	if a.client.Outvoted(&op) && (a.pauses != nil || s.NodeIsCut) {
		s.Outvoted = append(s.Outvoted, len(s.Ops))
	}
	a.notePath(&op)
	s.Ops = append(s.Ops, op)
	text := a.recordDetail()
	s.log(Event{Kind: results.Returned, Client: a.id, Op: op, Text: text})
	// A client that cannot know what it holds would have to go on under a new number.
	a.ended = !op.Outcome.Answered()
	a.operation, a.todo = operation{}, a.todo[1:]
	s.progress.Add(1)
	s.wakeAll()
}

// doAlone does the next operation with nobody else at work.
func (a *actor) doAlone() {
	a.pauses = nil
	a.begin()
	a.record(a.perform(a.op))
}

// start begins the next operation of a race, and waits for its first pause.
func (a *actor) start() {
	if a.pauses == nil {
		a.pauses, a.resume = make(chan pause, 1), make(chan error, 1)
	}
	a.begin()
	op := a.op
	a.session.pool.spawn(func() {
		finished, err := a.perform(op)
		a.pauses <- pause{kind: atEnd, finished: finished, err: err}
	})
	a.await()
}

// letOn ends the operation's pause with that result, and waits for its next.
func (a *actor) letOn(err error) {
	a.resume <- err
	a.await()
}

func (a *actor) await() {
	a.at = <-a.pauses
	a.asleep = a.at.kind == atSleep
	if a.at.kind == atEnd {
		a.record(a.at.finished, a.at.err)
	}
}

// dismiss fails whatever a halted schedule left under way, and gives the connections back.
func (a *actor) dismiss() {
	for a.busy {
		a.letOn(errOver)
	}
	_ = a.session.onServer(func() error {
		a.client.Leave()
		return nil
	})
	for _, l := range a.links {
		l.release()
	}
}

// ask is called on one of the operation's goroutines. In a race it returns when the scheduler lets it on.
func (a *actor) ask(p pause) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	s := a.session
	if s.abandoned.Load() {
		runtime.Goexit()
	}
	if !a.open || s.halted() {
		return errOver
	}
	if p.kind != atClock {
		a.calls++
	}
	if a.calls > s.Commands {
		s.giveUpOn(a, fmt.Sprintf("had not returned after %d round trips (Explore.Commands)", s.Commands))
		return errOver
	}
	if a.pauses != nil {
		a.pauses <- p
		return <-a.resume
	}
	for p.kind == atFlush && !p.finishedSending() {
		if err := p.sendNext(); err != nil {
			return err
		}
	}
	return nil
}

func (a *actor) Connect(node int) wire.Transport {
	l := &link{actor: a, node: node, number: len(a.links)}
	a.session.SpansNodes = a.session.SpansNodes || node > 0
	a.links = append(a.links, l)
	return l
}

func (a *actor) Now() time.Time {
	if a.ask(pause{kind: atClock}) == nil {
		a.readClock, a.session.CallerClock = true, true
	}
	if a.input.HasClock {
		return a.session.Start.Add(a.input.Clock)
	}
	if a.session.serialWorkload() {
		a.clocks = withReading(a.clocks, a.session.clock.Elapsed())
	}
	return a.session.clock.Now().Add(a.skew)
}

// Sleep waits for another client's operation to end, so that back-off neither moves the clock nor multiplies schedules.
func (a *actor) Sleep(time.Duration) { _ = a.ask(pause{kind: atSleep}) }

func (a *actor) Retry(attempt int) bool {
	return attempt < maxAttempts && a.ask(pause{kind: atSleep}) == nil
}

// Token is shaped as a UUID, whose hyphens mean something to a Lua pattern.
func (a *actor) Token() string {
	const digits = "0123456789abcdef"
	token := []byte("xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx")
	var bits uint64
	for i, c := range token {
		if i%16 == 0 {
			bits = a.random.Uint64()
		}
		if c == 'x' {
			token[i] = digits[bits>>(i%16*4)&15]
		}
	}
	return string(token)
}
