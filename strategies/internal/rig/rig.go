// Package rig lets tests call a strategy's operations one at a time on a real server, and see what they send.
package rig

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
)

// Attempts is how often a Client tries before it gives up.
const Attempts = 3

// Client is one client of a loaded strategy.
type Client struct {
	Env strategies.Env
	// Request is what Do sends, with the argument and a new serial put in.
	Request strategies.Request
	// Flushes are the round trips of the last operation, each as its commands' words.
	Flushes [][][]string
	// BeforeFlush, if set, is called ahead of each round trip with its first command's name.
	BeforeFlush func(name string)

	strategy strategies.Strategy
	wire.Transport
}

// New loads the strategy and returns a client on a key of the test's own, or nil if the server cannot run it.
func New(t testing.TB, srv *server.Server, s strategies.Strategy) *Client {
	t.Helper()
	c := &Client{strategy: s, Transport: srv.Transport(nil), Request: strategies.Request{
		Key: "{" + t.Name() + "}", Owner: "alice", Terms: history.Terms{Lease: time.Hour, Limit: 2, Window: time.Hour},
	}}
	conn := wire.NewConn(c, nil)
	t.Cleanup(func() { _ = conn.Close() })
	has := map[*strategies.Capability]bool{}
	for _, need := range s.Needs {
		met := false
		for _, capability := range need {
			has[capability] = capability.Try(conn, c.Request.Key) == nil
			met = met || has[capability]
		}
		if !met {
			return nil
		}
	}
	c.Env = strategies.Env{
		Conn: conn, Now: time.Now, Rand: rand.New(rand.NewPCG(1, 2)), Namespace: "test",
		Retry: func(attempt int) bool { return attempt < Attempts },
		Has:   func(capability *strategies.Capability) bool { return has[capability] },
	}
	if err := srv.EachPrimary(func(conn redis.Conn) error { return s.Load(conn, c.Env.Namespace) }); err != nil {
		t.Fatal(err)
	}
	return c
}

// RoundTrip records a flush on its way to the server.
func (c *Client) RoundTrip(commands []wire.Command, replies []any) error {
	if c.BeforeFlush != nil {
		c.BeforeFlush(commands[0].Name)
	}
	flush := make([][]string, len(commands))
	for i, command := range commands {
		flush[i] = []string{command.Name}
		for _, arg := range command.Args {
			if bytes, ok := arg.([]byte); ok {
				arg = string(bytes)
			}
			flush[i] = append(flush[i], fmt.Sprint(arg))
		}
	}
	c.Flushes = append(c.Flushes, flush)
	return c.Transport.RoundTrip(commands, replies)
}

// Do makes a new request. See Repeat for its result.
func (c *Client) Do(op string, arg int64) string {
	c.Request.Arg = arg
	c.Request.Serial++
	return c.Repeat(op)
}

// Repeat makes the last request again, and words the result: "ok", "refused", "7", "7 3" or "error: …".
func (c *Client) Repeat(op string) string {
	c.Flushes = nil
	reply, err := c.strategy.Ops[op](&c.Env, &c.Request)
	switch {
	case err != nil:
		return "error: " + err.Error()
	case reply.Refused:
		return "refused"
	case reply.HasValue2:
		return fmt.Sprint(reply.Value, reply.Value2)
	case reply.HasValue:
		return fmt.Sprint(reply.Value)
	}
	return "ok"
}

// Sent names the last operation's commands: "WATCH GET | MULTI SET EXEC".
func (c *Client) Sent() string {
	flushes := make([]string, len(c.Flushes))
	for i, flush := range c.Flushes {
		names := make([]string, len(flush))
		for j, words := range flush {
			names[j] = words[0]
		}
		flushes[i] = strings.Join(names, " ")
	}
	return strings.Join(flushes, " | ")
}
