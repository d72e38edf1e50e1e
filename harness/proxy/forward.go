package proxy

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

// What a library is told of commands that are not sent on.
const (
	clientGone  redis.Error = "ERR atombench: this client has crashed or finished"
	unreachable redis.Error = "ERR atombench: this node is unreachable"
	oldKey      redis.Error = "ERR atombench: that key belongs to a client that has finished"
)

// errCut ends a connection that a hazard has struck.
var errCut = errors.New("a hazard cut the connection")

// link is the harness's side of one of the library's connections.
type link struct {
	// socket is nil once that has closed, and another may take its place.
	socket *socket
	node   int
	// inTurn carries the commands of operations, and aside those sent at other times.
	inTurn, aside route
	// late marks a link for commands that outlast their client.
	late bool
}

// route is a connection to the server, made on first use.
type route struct {
	wire.Transport
	open command.Session
}

func (l *link) close() {
	if l.inTurn.open.Open() {
		_ = l.inTurn.Close()
	}
	if l.aside.Transport != nil {
		_ = l.aside.Close()
	}
	l.socket, l.inTurn.open, l.aside = nil, command.Session{}, route{}
}

func (t *tenant) linkOf(s *socket) *link {
	for _, owner := range []*socket{s, nil} {
		if i := slices.IndexFunc(t.links, func(l *link) bool { return l.socket == owner && l.node == s.node }); i >= 0 {
			t.links[i].socket = s
			return t.links[i]
		}
	}
	t.links = append(t.links, &link{socket: s, node: s.node})
	return t.links[len(t.links)-1]
}

// hangUp drops what was open on a connection that has closed.
func (t *tenant) hangUp(s *socket) {
	t.change(func() {
		i := slices.IndexFunc(t.links, func(l *link) bool { return l.socket == s })
		if i < 0 {
			return
		}
		// Between operations the harness's connection is not ours to touch, so one with state on it is left unused.
		if l := t.links[i]; t.busy || !l.inTurn.open.Open() {
			l.close()
		}
	})
}

// forward sends on one flush, when its turn comes. After an error the library's connection is closed.
func (t *tenant) forward(s *socket, commands []words) ([]any, error) {
	t.client.AwaitWaking()
	t.turn.Lock()
	defer t.turn.Unlock()

	key, own := t.keyOf(commands)
	watchdog := t.realClock() && t.proxy.habits.renews(signature(commands))
	if own && !watchdog {
		defer t.flushes.Add(1)
	}
	if own && !t.busy && !watchdog && t.cause == nil && time.Since(t.answered) < 2*quiet {
		t.proxy.habits.trailed(t.op)
	}
	for own && t.mustWait(watchdog) {
		t.changed.Wait()
	}
	// A library expects errors in its operations. One in the background may well end its process.
	switch {
	case !own && t.busy && !watchdog && !t.realClock():
		return repeated(oldKey, len(commands)), nil
	case key == "", own && !watchdog && t.cause != nil && (t.busy || t.abandoned != nil):
		return repeated(clientGone, len(commands)), nil
	case !own || t.hasLeft.Load():
		return t.sendLate(s, key, commands)
	}
	replies, err := t.send(s, t.linkOf(s), key, commands)
	struck, isHazard := errors.AsType[hazard.Struck](err)
	switch {
	case err == nil:
		return replies, nil
	case t.proxy.failed.Err() != nil || !t.busy:
		return nil, err
	case isHazard && history.Hazard(struck) == history.NodeCut:
		return repeated(unreachable, len(commands)), nil
	case isHazard && history.Hazard(struck) != history.Crash:
		t.cut.Store(true)
		t.linkOf(s).close()
		return nil, errCut
	}
	// Errors make a library give up at once. With its connection cut, it would try again for a long time.
	t.cause = err
	close(t.down)
	if watchdog && t.holds[key] != nil {
		for t.mustWait(watchdog) {
			t.changed.Wait()
		}
		return t.sendLate(s, key, commands)
	}
	return repeated(clientGone, len(commands)), nil
}

// keyOf finds the key that commands are about. It is not the tenant's own if it is that of an earlier one.
func (t *tenant) keyOf(commands []words) (key string, own bool) {
	if key := mentioned(t.keys, commands); key != "" {
		return key, true
	}
	if key := t.remembered(commands); key != "" || len(t.keys) == 0 {
		return key, false
	}
	return t.keys[len(t.keys)-1], true
}

// mustWait holds back what the watchdog of a crashed client sends. It does the same for
// all that comes between operations in virtual time, which has no such moment.
func (t *tenant) mustWait(watchdog bool) bool {
	switch {
	case t.leaving:
		return false
	case t.cause != nil:
		return watchdog || !t.busy && t.abandoned == nil
	}
	return !t.busy && !t.realClock()
}

// sendLate sends what belongs to a schedule or round that is over, where it can no longer affect a verdict.
// Once the run is over too, the library is left waiting.
func (t *tenant) sendLate(s *socket, key string, commands []words) (replies []any, err error) {
	sent := t.client.Site().UnlessFinished(func() { replies, err = t.send(s, &s.late, key, commands) })
	if !sent {
		<-t.proxy.failed.Done()
		return nil, net.ErrClosed
	}
	return replies, err
}

func repeated(reply redis.Error, n int) []any { return slices.Repeat([]any{reply}, n) }

// send holds the commands to the rules, and sends them.
func (t *tenant) send(s *socket, l *link, key string, commands []words) ([]any, error) {
	t.proxy.habits.sends.Store(true)
	inTurn := t.busy && !l.late && !l.aside.open.Open()
	out, err := t.prepare(s, key, commands, inTurn)
	if err != nil {
		t.proxy.fail(err)
		return nil, err
	}
	began := time.Now()
	replies := make([]any, len(out.commands))
	if timeout, blocks := blockingTime(commands[0]); blocks && !s.inTransaction {
		replies[0], err = t.poll(l, out.commands[0], timeout, inTurn)
	} else {
		err = t.routeOf(l, inTurn).roundTrip(out.commands, replies)
	}
	t.onServer += time.Since(began)
	t.noteRenewal(key, commands, out.commands, replies, began, inTurn)
	if err != nil {
		return nil, err
	}
	if objection := findObjection(replies); objection != nil {
		err = brokenRule("a script", objection)
		t.proxy.fail(err)
		return nil, err
	}
	if inTurn {
		t.proxy.habits.signs.Add(1)
		t.proxy.scripts.markSent(t.namespace, out.scripts)
	}
	return replies[len(replies)-len(commands):], nil
}

func (t *tenant) routeOf(l *link, inTurn bool) *route {
	switch {
	case inTurn && l.inTurn.Transport == nil:
		l.inTurn.Transport = t.client.Connect(l.node, slices.Index(t.links, l) == 0)
	case !inTurn && l.aside.Transport == nil:
		l.aside.Transport = t.client.Site().Server.NodeTransport(l.node, nil)
	}
	if inTurn {
		return &l.inTurn
	}
	return &l.aside
}

func (r *route) roundTrip(commands []wire.Command, replies []any) error {
	for _, c := range commands {
		r.open.Track(c.Name)
	}
	return r.RoundTrip(commands, replies)
}

// noteRenewal records a write that the library made by itself during a hold, which is taken to be its watchdog.
// Once that is known by its commands, it is also recognised when it happens to fire during an operation.
func (t *tenant) noteRenewal(key string, commands []words, sent []wire.Command, replies []any, began time.Time, inTurn bool) {
	held := t.holds[key]
	if held == nil || t.leaving || !t.realClock() {
		return
	}
	sign := signature(commands)
	switch {
	case sign == "":
	case !inTurn:
		t.proxy.habits.renewed(sign)
		t.client.Renewed(held.began, began, sent, replies[len(replies)-1])
	case t.proxy.habits.renews(sign):
		if _, spec := t.client.Doing(); spec.Hold != workloads.KeepsHold {
			t.client.Renewed(held.began, began, nil, nil)
		}
	}
}

// signature names the commands and scripts of a flush that may write. It is empty if there are none.
func signature(commands []words) string {
	var names []string
	for _, c := range commands {
		switch spec := command.Lookup(c[0]); {
		case spec.ReadOnly || spec.Keys == command.NoKeys || c[0] == "WATCH":
		case spec.Runs != command.NoCode && len(c) > 1:
			names = append(names, codeName(c))
		default:
			names = append(names, c[0])
		}
	}
	return strings.Join(names, " ")
}

// findObjection finds the error of a script that was stopped for breaking the rules or for looping, which the library might swallow.
func findObjection(replies []any) error {
	for _, reply := range replies {
		switch reply := reply.(type) {
		case redis.Error:
			if recipe.IsObjection(reply) || clock.Loops(reply) {
				return reply
			}
		case []any:
			if err := findObjection(reply); err != nil {
				return err
			}
		}
	}
	return nil
}

func brokenRule(what string, cause error) error {
	return fmt.Errorf("it sent %s, which breaks the rules that a recipe keeps to, where $key is the key of the request: %w", what, cause)
}
