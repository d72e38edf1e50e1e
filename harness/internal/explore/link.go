package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/atombench/atombench/internal/wire"
)

// link is one connection of an actor, or the scheduler's own.
type link struct {
	trace *trace
	actor *actor
	// transport is taken on first use.
	transport         wire.Transport
	watching, queuing bool
}

// RoundTrip runs on the operation's goroutine. It leaves the sending to the scheduler.
func (l *link) RoundTrip(commands []wire.Command, replies []any) error {
	return l.actor.stop(&request{link: l, commands: commands, replies: replies})
}

// Close runs on the operation's goroutine too, while the scheduler waits for it.
func (l *link) Close() error {
	select {
	case <-l.trace.over:
	default:
		l.drop()
	}
	return nil
}

func (l *link) stateful() bool { return l.watching || l.queuing }

// drop ends the connection's WATCH or MULTI. One with neither is as good as new.
func (l *link) drop() {
	if l.stateful() {
		_ = l.transport.Close()
	}
	l.watching, l.queuing = false, false
}

func (l *link) release() {
	switch l.drop(); {
	case l.transport == nil:
	case l.trace.pair != nil:
		_ = l.transport.Close()
	default:
		l.trace.giveBack(l.transport)
	}
	l.transport = nil
}

func (l *link) exchange(commands []wire.Command, replies []any) error {
	t := l.trace
	if l.transport == nil {
		if t.links = append(t.links, l); t.pair != nil {
			l.transport = t.target.Transport(nil)
		} else {
			l.transport = t.borrow()
		}
	}
	for _, c := range commands {
		switch {
		case c.Is("WATCH"):
			l.watching = true
		case c.Is("MULTI"):
			l.queuing = true
		case c.Is("EXEC"), c.Is("DISCARD"):
			l.watching, l.queuing = l.watching && !l.queuing, false
		case c.Is("UNWATCH"):
			l.watching = l.watching && l.queuing
		}
		for _, arg := range c.Args {
			if key := wire.Text(arg); strings.HasPrefix(key, t.key) && !slices.Contains(t.touched, key) {
				t.touched = append(t.touched, key)
			}
		}
	}
	err := l.transport.RoundTrip(commands, replies)
	t.outage = cmp.Or(t.outage, err)
	return err
}

// administer sends the scheduler's own commands.
func (t *trace) administer(commands []wire.Command) []any {
	replies := make([]any, len(commands))
	if len(commands) > 0 && t.outage == nil {
		_ = t.control.exchange(commands, replies) // kept in t.outage
	}
	return replies
}
