package proxy

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

const (
	// quiet is how long a library must send nothing to be taken as waiting for a message, or as having finished.
	quiet = 10 * time.Millisecond
	// grace is how long the operation of a client that is down is waited for.
	grace = 100 * time.Millisecond
	// tidyingTime bounds a release that is only done to stop a watchdog.
	tidyingTime = time.Second
)

// tenant is one client's use of an address. This file has its operations, and forward.go what its library sends.
type tenant struct {
	*endpoint
	client *client.Client
	env    *strategies.Env
	// flushes counts those that may belong to its operations, and so not a watchdog's.
	flushes atomic.Int64
	// down is closed once the client has crashed, or can reach the server no more.
	down chan struct{}

	// turn lets one connection at a time send, and guards the rest. changed is signalled on it.
	turn    sync.Mutex
	changed *sync.Cond
	// busy is set while an operation is under way. op names that one or the last, which ended at answered.
	busy     bool
	op       string
	answered time.Time
	// onServer is how long the operation's round trips have taken.
	onServer time.Duration
	// keys are those of its recent requests, and holds those that the library may think it holds.
	keys  []string
	holds map[string]*hold
	// cause is why it is down, and abandoned where the answer will come of an operation that was not waited for.
	cause     error
	abandoned <-chan answer
	// leaving is set once the harness has finished with the client, and hasLeft once the library has too.
	leaving bool
	hasLeft atomic.Bool
	links   []*link
}

// hold is a lock or a permit that the library was seen to take.
type hold struct {
	call  Call
	began history.Op
	depth int
}

// answer is what an operation came to.
type answer struct {
	reply strategies.Reply
	err   error
}

func newTenant(e *endpoint, c *client.Client, env *strategies.Env) *tenant {
	t := &tenant{endpoint: e, client: c, env: env, down: make(chan struct{}), holds: map[string]*hold{}}
	t.changed = sync.NewCond(&t.turn)
	e.admit(t)
	return t
}

func (t *tenant) realClock() bool { return t.proxy.options.Strategy.ServerClock }

func (t *tenant) isDown() bool {
	select {
	case <-t.down:
		return true
	default:
		return false
	}
}

// change edits the tenant between two flushes.
func (t *tenant) change(edit func()) {
	t.turn.Lock()
	defer t.turn.Unlock()
	edit()
	t.changed.Broadcast()
}

// do has the library do one operation, whose commands its connections forward meanwhile.
func (t *tenant) do(name string, op Op, req *strategies.Request) (strategies.Reply, error) {
	call := Call{Request: *req, Addr: t.addrs[0], Client: t.number, Now: time.Now()}
	if len(t.addrs) > 1 {
		call.Addrs = t.addrs
	}
	if !t.realClock() {
		call.Now = t.env.Now()
	}
	t.remember(req.Key)
	t.change(func() { t.busy, t.op, t.onServer, t.keys = true, name, 0, withLatest(t.keys, req.Key) })
	watch := t.proxy.habits.begin()
	answers := start(op, call)
	got, answered := t.await(name, answers)
	took := watch.end()
	if answered && !t.isDown() {
		t.linger(name, got)
	}
	t.change(func() {
		t.busy, t.answered = false, time.Now()
		if !answered {
			t.abandoned = answers
		} else if took > 0 {
			t.proxy.habits.timed(took - t.onServer)
		}
		t.noteHold(call, got)
		if t.cause != nil {
			got = answer{err: t.cause}
		}
	})
	if !t.proxy.habits.sends.Load() && !t.isDown() {
		t.proxy.fail(neverSent(name, got))
	}
	return got.reply, got.err
}

func neverSent(name string, got answer) error {
	if got.err != nil {
		return fmt.Errorf("it sent no command to the address that it was given, and its %s failed: %w", name, got.err)
	}
	return fmt.Errorf("it answered its first request, %s, without sending a command: it must connect to the address that it is given", name)
}

func start(op Op, call Call) <-chan answer {
	answers := make(chan answer, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answers <- answer{err: fmt.Errorf("the strategy panicked: %v", cause)}
			}
		}()
		reply, err := op(call)
		answers <- answer{reply: reply, err: err}
	}()
	return answers
}

// await waits for the answer for as long as the library goes on sending.
func (t *tenant) await(name string, answers <-chan answer) (got answer, answered bool) {
	p := t.proxy
	seen, interval, silence := t.flushes.Load(), quiet, time.Duration(0)
	signs := p.habits.signs.Load()
	timer := time.NewTimer(interval)
	defer timer.Stop()
	for {
		select {
		case got = <-answers:
			return got, true
		case <-p.failed.Done():
			return answer{err: context.Cause(p.failed)}, false
		case <-t.down:
			return within(grace, answers)
		case <-timer.C:
		}
		t.change(func() {
			if now := t.flushes.Load(); now != seen {
				seen, interval, silence = now, quiet, 0
				return
			}
			silence, interval = silence+interval, min(2*interval, p.options.Patience/10)
			// A library that is serving other clients is only slow.
			if now := p.habits.signs.Load(); now != signs {
				signs, silence = now, 0
			}
			// What it waits for can only come from another client, so let those move.
			if t.subscribers.Load() > 0 && len(answers) == 0 {
				t.env.Sleep(0)
			}
		})
		if silence >= p.options.Patience {
			p.fail(t.hang(name))
		}
		timer.Reset(interval)
	}
}

func within(limit time.Duration, answers <-chan answer) (got answer, answered bool) {
	select {
	case got = <-answers:
		return got, true
	case <-time.After(limit):
		return answer{err: client.ErrHung}, false
	}
}

func (t *tenant) hang(name string) error {
	habits := &t.proxy.habits
	err := fmt.Errorf("it hangs: for %s it neither answered %s nor sent a command", workloads.Brief(t.proxy.options.Patience), name)
	switch {
	case !habits.sends.Load():
		return fmt.Errorf("%w; it must connect to the address that it is given, and flush each answer", err)
	case t.cut.Load():
		return fmt.Errorf("%w, after a hazard had cut its connection; it must reconnect, or answer with an error", err)
	case habits.underWay.Load() > 1:
		return fmt.Errorf("%w; requests overlap, so it must not wait for one before it starts on the next", err)
	}
	return err
}

// linger keeps the operation open for commands that the library sends without waiting for their replies.
func (t *tenant) linger(name string, got answer) {
	if !t.proxy.habits.mayTrail(name, got.reply.Refused) {
		return
	}
	const mostWaits = 10 // A library may never fall silent.
	for range mostWaits {
		seen := t.flushes.Load()
		time.Sleep(quiet)
		trailed := false
		t.change(func() { trailed = t.flushes.Load() != seen })
		if !trailed || t.isDown() {
			return
		}
		t.proxy.habits.trailed(name)
	}
}

// noteHold follows what the library has been told, which after a crash is not what the history says.
func (t *tenant) noteHold(call Call, got answer) {
	op, spec := t.client.Doing()
	held := t.holds[call.Key]
	switch {
	case got.err != nil:
	case spec.Hold == workloads.BeginsHold && !got.reply.Refused && held != nil && held.call.Owner == call.Owner && t.client.Nests():
		held.depth++
	case spec.Hold == workloads.BeginsHold && !got.reply.Refused:
		t.holds[call.Key] = &hold{call: call, began: op, depth: 1}
	case spec.Hold == workloads.EndsHold && held != nil:
		held.depth--
		if held.depth == 0 || got.reply.Refused {
			delete(t.holds, call.Key)
		}
	}
}

// leave gives the address back, once the library has stopped using it.
func (t *tenant) leave() {
	t.change(func() { t.leaving = true })
	if t.realClock() && t.abandoned == nil {
		t.stopWatchdogs()
	}
	t.change(func() {
		t.hasLeft.Store(true)
		for _, l := range t.links {
			l.close()
		}
	})
	if t.abandoned == nil {
		t.proxy.pool.put(t.endpoint)
		return
	}
	go func() {
		select {
		case <-t.abandoned:
			t.proxy.pool.put(t.endpoint)
		case <-t.proxy.failed.Done():
		}
	}()
}

// stopWatchdogs releases what is still held, or the library might go on renewing it for ever. Nothing records that.
func (t *tenant) stopWatchdogs() {
	release := t.proxy.options.Ops[t.client.Releases()]
	for _, held := range t.holds {
		for i := 0; i < held.depth && release != nil && t.proxy.failed.Err() == nil; i++ {
			call := held.call
			call.Arg, call.Now = 0, time.Now()
			answers := start(release, call)
			if _, answered := within(tidyingTime, answers); !answered {
				t.change(func() { t.abandoned = answers })
				return
			}
		}
	}
}
