package proxy

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
)

// This file has the two ways to wait for another client: blocking commands and subscriptions.

// blockingTime reports whether a command blocks, and for how long. 0 is for ever.
func blockingTime(c words) (timeout time.Duration, blocks bool) {
	place, unit := len(c)-1, time.Second
	switch {
	case c[0] == "BLMPOP" || c[0] == "BZMPOP":
		place = min(1, place)
	case c[0] == "XREAD" || c[0] == "XREADGROUP":
		place, unit = slices.IndexFunc(c, func(word string) bool { return strings.EqualFold(word, "BLOCK") })+1, time.Millisecond
		if place == 0 || place == len(c) {
			return 0, false
		}
	case !command.Lookup(c[0]).Blocks:
		return 0, false
	}
	units, _ := strconv.ParseFloat(c[place], 64) // the server objects to a bad one
	return time.Duration(units * float64(unit)), true
}

// poll does a blocking command without blocking, again and again, so that other clients can move in between.
// Inside a transaction such a command answers at once.
func (t *tenant) poll(l *link, blocking wire.Command, timeout time.Duration, inTurn bool) (any, error) {
	began := time.Now()
	// That transaction would end a WATCH.
	if l.inTurn.open.Open() || l.aside.open.Open() {
		l = t.linkOf(&socket{node: l.node})
		defer l.close()
	}
	for attempt := 1; ; attempt++ {
		replies := make([]any, 3)
		if err := t.routeOf(l, inTurn).roundTrip([]wire.Command{{Name: "MULTI"}, blocking, {Name: "EXEC"}}, replies); err != nil {
			return nil, err
		}
		results, ran := replies[2].([]any)
		switch {
		case !ran:
			return replies[1], nil
		case results[0] != nil:
			return results[0], nil
		case !inTurn:
			time.Sleep(quiet) // A loop in the background would otherwise spin.
			return nil, nil
		case t.client.Timed() && timeout > 0 && time.Since(began) >= timeout, !t.env.Retry(attempt):
			return nil, nil
		}
	}
}

// subscription is a connection to the server that only carries one socket's messages.
type subscription struct {
	conn redis.Conn
	// channels is how many the server last said there are.
	channels atomic.Int64
}

func (s *socket) isForSubscription(c words) bool {
	switch c[0] {
	case "SUBSCRIBE", "PSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE":
		return true
	case "PING":
		// In RESP2 a subscriber's PING is answered as a message is.
		return s.subscription != nil && s.subscription.channels.Load() > 0 && !s.encoding().resp3
	}
	return false
}

// subscribe sends a command whose replies are pushed, as messages are.
func (s *socket) subscribe(c words) error {
	if s.subscription == nil {
		conn, err := s.tenant.Load().client.Site().Server.Listen()
		if err != nil {
			return err
		}
		s.subscription = &subscription{conn: conn}
		go s.push(s.subscription)
	}
	_ = s.subscription.conn.Send(c[0], redis.Args{}.AddFlat([]string(c[1:]))...) // Flush reports
	return s.subscription.conn.Flush()
}

func (s *socket) push(from *subscription) {
	defer s.conn.Close()
	defer s.count(from, 0)
	for {
		reply, err := from.conn.Receive()
		if refusal, refused := err.(redis.Error); refused { //nolint:errorlint // redigo never wraps it
			reply = refusal
		} else if err != nil {
			return
		}
		if parts, _ := reply.([]any); len(parts) == 3 {
			if channels, isCount := parts[2].(int64); isCount {
				s.count(from, channels)
			}
		}
		if s.write(s.encoding().appendPush(nil, reply)) != nil {
			return
		}
	}
}

func (s *socket) count(from *subscription, channels int64) {
	s.subscribers.Add(min(channels, 1) - min(from.channels.Swap(channels), 1))
}

func (s *subscription) close() { _ = s.conn.Close() }
