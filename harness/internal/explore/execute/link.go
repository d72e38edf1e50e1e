package execute

import (
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
)

// link is one connection of an actor. It has a real one to itself only while it needs that.
type link struct {
	actor        *actor
	node, number int
	own          wire.Transport
	open         command.Session
	queue        clock.Queue
}

// RoundTrip runs on the operation's goroutine.
func (l *link) RoundTrip(commands []wire.Command, replies []any) error {
	return l.actor.ask(pause{kind: atFlush, flush: flush{link: l, commands: commands, replies: replies}})
}

// Close does too, while the scheduler waits for it.
func (l *link) Close() error {
	a := l.actor
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.open && !a.session.abandoned.Load() {
		l.release()
	}
	return nil
}

// release ends any WATCH or MULTI, as a broken connection would, and gives the real one back.
func (l *link) release() {
	s := l.actor.session
	if l.own == nil {
		return
	}
	if l.open.Open() && s.outage == nil {
		end := wire.Command{Name: "UNWATCH"}
		if l.open.InTransaction() {
			end.Name = "DISCARD"
		}
		_ = s.onServer(func() error { return l.own.RoundTrip([]wire.Command{end}, make([]any, 1)) })
	}
	if s.target != nil || s.outage != nil {
		_ = l.own.Close()
	} else {
		s.pool.giveBack(l.node, l.own)
	}
	l.own, l.open, l.queue = nil, command.Session{}, clock.Queue{}
}

func (l *link) exchange(commands []wire.Command, replies []any) error {
	s := l.actor.session
	if s.NodeIsCut && s.cutNode == l.node {
		return hazard.Struck(history.NodeCut)
	}
	// WAIT is about the writes of its own connection.
	keeps := s.Candidate.Strategy.NeedsReplica
	for _, c := range commands {
		l.open.Track(c.Name)
		keeps = keeps || c.Is("WAIT") || c.Is("WAITAOF")
	}
	keeps = keeps || l.open.Open()
	switch {
	case l.own != nil || !keeps && l.node == 0:
	case s.target != nil:
		l.own = s.target.Transport(nil)
	default:
		l.own = s.pool.borrow(l.node)
	}
	transport := l.own
	if transport == nil {
		transport = s.shared
	}
	reading := s.clock.NextTIME()
	err := s.onServer(func() error { return s.clock.RoundTrip(transport, &l.queue, commands, replies) })
	if s.serialWorkload() && s.clock.NextTIME() != reading {
		l.actor.serverClocks = withReading(l.actor.serverClocks, reading)
	}
	s.Expires = s.Expires || len(s.clock.Deadlines) > 0
	if !keeps {
		l.release()
	}
	return err
}

// flush is a round trip, which goes out a command or a transaction at a time. It is the hazard.Target for the next of them.
type flush struct {
	link     *link
	commands []wire.Command
	replies  []any
	// done is how many of the commands have been sent.
	done int
	// struck is what the client is told at the end, and striking the hazard at work just now.
	struck   error
	striking history.Hazard
}

func (f *flush) finishedSending() bool { return f.done == len(f.commands) }

// next is the command or transaction to send.
func (f *flush) next() []wire.Command {
	rest := f.commands[f.done:]
	if size := wire.FirstUnit(rest); size > 0 {
		return rest[:size]
	}
	return rest
}

func (f *flush) place() hazard.Place {
	next := f.next()
	return hazard.Place{
		First: f.done == 0, Last: f.done+len(next) == len(f.commands), Open: f.link.open.Open(), Nodes: f.link.actor.session.pool.Site.Server.Nodes() > 1,
		BySHA: slices.ContainsFunc(next, func(c wire.Command) bool { return command.Lookup(c.Name).Runs == command.ScriptSHA }),
	}
}

func (f *flush) sendNext() error {
	next, a := f.next(), f.link.actor
	replies := f.replies[f.done : f.done+len(next)]
	f.done += len(next)
	if err := f.link.exchange(next, replies); err != nil {
		return err
	}
	sent := Event{Kind: results.Sent, Client: a.id, Node: f.link.shownNode(), Reply: replies[len(replies)-1], Calls: a.session.clock.TakeCalls()}
	if _, rejected := sent.Reply.(redis.Error); !rejected {
		a.sent += len(next)
	}
	a.site = schedule.Site{Op: a.op.Kind, Command: next[len(next)-1].Name, Sent: a.sent, Empty: sent.Reply == nil || sent.Reply == int64(0)}
	for i := 0; i < len(next) && a.session.Observe != Never; i++ {
		// The client may use the same arguments again.
		sent.Commands = append(sent.Commands, wire.Command{Name: next[i].Name, Args: slices.Clone(next[i].Args)})
	}
	a.session.log(sent)
	return nil
}

func (f *flush) Send() error { return f.sendNext() }

func (f *flush) Drop() {
	f.link.release()
	f.announce()
}

func (f *flush) Wait(d time.Duration) { f.link.actor.session.pass(d, f.link.actor.id, history.Expiry) }

func (f *flush) FlushScripts() error {
	f.link.actor.session.clock.FlushScripts()
	f.announce()
	return nil
}

func (f *flush) SeesCuts() bool { return f.link.actor.session.Candidate.SeesCuts() }

func (f *flush) announce() {
	f.link.actor.session.log(Event{Kind: results.Struck, Client: f.link.actor.id, Hazard: f.striking})
}
