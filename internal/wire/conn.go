package wire

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"
)

var errNothingPending = errors.New("nothing to receive: no flushed command is waiting for its reply")

// Conn is a redis.Conn that hands each flush to a Transport as one round trip.
//
// It differs from redigo's own in three ways: it belongs to one goroutine, Flush
// waits for the replies, and it stays usable after an error or Close.
type Conn struct {
	transport Transport
	meter     *Meter

	unsent  []Command
	args    []any // backs the Args of unsent commands
	replies []any
	read    int   // how many of replies have been handed out
	lost    error // stands in for the replies of a failed Flush
}

var (
	_ redis.ConnWithTimeout = (*Conn)(nil)
	_ redis.ConnWithContext = (*Conn)(nil)
)

// NewConn returns a connection over transport that counts its round trips and commands in meter.
func NewConn(transport Transport, meter *Meter) *Conn {
	return &Conn{transport: transport, meter: orUnread(meter)}
}

// Send queues a command. As with redigo, the caller may reuse its arguments at once.
func (c *Conn) Send(name string, args ...any) error {
	start := len(c.args)
	c.args = appendCopies(c.args, args)
	c.unsent = append(c.unsent, Command{name, slices.Clip(c.args[start:])})
	return nil
}

func appendCopies(to, args []any) []any {
	for _, arg := range args {
		if buffer, ok := arg.([]byte); ok {
			arg = bytes.Clone(buffer)
		}
		to = append(to, arg)
	}
	return to
}

// Flush sends the queued commands and keeps their replies for Receive.
func (c *Conn) Flush() error {
	commands := c.unsent
	if len(commands) == 0 {
		return nil
	}
	c.unsent, c.args = c.unsent[:0], c.args[:0]
	unread := copy(c.replies, c.replies[c.read:])
	c.replies, c.read = slices.Grow(c.replies[:unread], len(commands))[:unread+len(commands)], 0

	c.meter.RoundTrips++
	c.meter.Commands += int64(len(commands))
	c.lost = c.transport.RoundTrip(commands, c.replies[unread:])
	if c.lost != nil {
		c.replies = c.replies[:0]
	}
	return c.lost
}

// Receive returns the oldest unread reply. Where redigo would wait for ever, it returns an error.
func (c *Conn) Receive() (any, error) {
	switch {
	case c.lost != nil:
		return nil, c.lost
	case c.read == len(c.replies):
		return nil, errNothingPending
	}
	reply := c.replies[c.read]
	c.read++
	if err, ok := reply.(redis.Error); ok {
		return nil, err
	}
	return reply, nil
}

// Do flushes the queued commands and this one. It returns the last reply and the
// first error among the unread ones; with an empty name, all of them as a slice.
func (c *Conn) Do(name string, args ...any) (any, error) {
	if name != "" {
		c.unsent = append(c.unsent, Command{name, args})
	}
	_ = c.Flush() // its error, or that of an earlier flush that nothing followed, is in c.lost
	replies, err := c.replies[c.read:], c.lost
	c.Discard()
	switch {
	case err != nil || len(replies) == 0:
		return nil, err
	case name == "":
		return slices.Clone(replies), nil
	}
	return replies[len(replies)-1], firstError(replies)
}

func firstError(replies []any) error {
	for _, reply := range replies {
		if err, ok := reply.(redis.Error); ok {
			return err
		}
	}
	return nil
}

// Discard drops unsent commands and unread replies.
func (c *Conn) Discard() {
	c.unsent, c.args, c.replies, c.read, c.lost = c.unsent[:0], c.args[:0], c.replies[:0], 0, nil
}

// Close drops the connection and whatever is pending on it.
func (c *Conn) Close() error {
	c.Discard()
	return c.transport.Close()
}

// Err is always nil, since the next round trip redials.
func (c *Conn) Err() error { return nil }

// DoContext is Do, unless ctx is already done. A round trip is never abandoned
// before Timeout, since that would turn a known outcome into an unknown one.
func (c *Conn) DoContext(ctx context.Context, name string, args ...any) (any, error) {
	if err := ctx.Err(); err != nil {
		c.Discard()
		return nil, err
	}
	return c.Do(name, args...)
}

// DoWithTimeout is Do: Timeout applies instead, for the reason given at DoContext.
func (c *Conn) DoWithTimeout(_ time.Duration, name string, args ...any) (any, error) {
	return c.Do(name, args...)
}

// ReceiveContext is Receive, which never waits.
func (c *Conn) ReceiveContext(context.Context) (any, error) { return c.Receive() }

// ReceiveWithTimeout is Receive, which never waits.
func (c *Conn) ReceiveWithTimeout(time.Duration) (any, error) { return c.Receive() }
