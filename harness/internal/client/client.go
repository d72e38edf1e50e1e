package client

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// World is what load and exploration each provide in their own way.
type World interface {
	// Connect opens one of the client's connections, to a node. The first is 0.
	Connect(node int) wire.Transport
	Now() time.Time
	Sleep(d time.Duration)
	Retry(attempt int) bool
	// Token draws the owner token of a new hold.
	Token() string
}

// Client does one operation at a time.
type Client struct {
	// Reply is the last one, for what a history does not record.
	Reply strategies.Reply
	// TimedOut means that a library on the real clock failed or refused after about as long as the lease or window.
	TimedOut bool

	candidate *Candidate
	world     World
	meter     *wire.Meter
	transport wire.Transport
	conn      *wire.Conn
	env       strategies.Env
	request   strategies.Request
	holding   workloads.Holding
	// held is the value that its hold began with.
	held int64
	// spansNodes is set once it has a connection to a second node.
	spansNodes bool
	// struck is the hazard that the operation under way has been told of.
	struck history.Hazard

	spareMutex sync.Mutex
	spare      []*wire.Conn

	// The rest is for a library. doing is the operation under way, and leave is set once the client has joined it.
	doing history.Op
	leave func()
	// awake is locked while stalled is set.
	awake         sync.RWMutex
	stalled       bool
	renewalsMutex sync.Mutex
	renewals      []Renewal
}

// New returns a client whose traffic is counted in meter.
func New(e *Candidate, terms history.Terms, world World, random *rand.Rand, meter *wire.Meter) *Client {
	c := &Client{candidate: e, world: world, meter: meter}
	c.transport = connection{Transport: world.Connect(0), client: c}
	c.conn = wire.NewConn(c.transport, meter)
	c.env = strategies.Env{
		Conn: c.conn, Dial: c.dial, Now: world.Now, Sleep: world.Sleep, Retry: world.Retry, Rand: random, Namespace: e.namespace,
		Has: func(capability *strategies.Capability) bool { return e.has[capability] },
	}
	if e.Strategy.NeedsNodes {
		c.env.Nodes, c.spansNodes = []redis.Conn{c.conn}, true
		for node := 1; node < e.site.Server.Nodes(); node++ {
			c.env.Nodes = append(c.env.Nodes, c.connect(node))
		}
	}
	c.request = strategies.Request{Terms: terms}
	return c
}

// connection is a transport as a client library sees it: it acts on the hazards that strike.
type connection struct {
	wire.Transport
	client *Client
}

func (c *Client) connect(node int) *wire.Conn {
	return wire.NewConn(connection{Transport: c.world.Connect(node), client: c}, c.meter)
}

func (c connection) RoundTrip(commands []wire.Command, replies []any) error {
	if c.client.struck == history.Crash {
		return hazard.Struck(history.Crash)
	}
	err := c.Transport.RoundTrip(commands, replies)
	if err == nil {
		return nil
	}
	if struck, is := errors.AsType[hazard.Struck](err); is {
		c.client.struck = history.Hazard(struck)
		if c.client.candidate.SeesCuts() {
			return err
		}
		switch c.client.struck {
		case history.Reconnect:
			return nil
		case history.Resend:
			return c.Transport.RoundTrip(commands, replies)
		default:
		}
	}
	return err
}

// Can reports whether the operation is one to do: the strategy has it, and the client holds what it is about.
func (c *Client) Can(kind history.Kind) bool {
	return c.candidate.Implements(kind) && c.holding.Allows(&c.candidate.Workload.Ops[kind])
}

// Outvoted reports whether a refusal may only mean that no majority of nodes was to be had. Where
// clients contend, each can take a minority, and then all are refused a lock that nobody holds.
func (c *Client) Outvoted(op *history.Op) bool { return c.spansNodes && op.Outcome == history.Refused }

// DoubtRefusal makes the outcome unknown where a refusal took several round trips and a whole lease. The client
// may have begun a hold, lost it and rightly said so, while others were rightly refused.
func (c *Client) DoubtRefusal(op *history.Op, trips int64) {
	spec := &c.candidate.Workload.Ops[op.Kind]
	begins := spec.Hold == workloads.BeginsHold && spec.Arg == workloads.Lease
	if op.Outcome == history.Refused && begins && trips > 1 && op.Return-op.Call >= op.Arg*int64(time.Millisecond) {
		op.Outcome = history.Unknown
		c.holding = c.holding.After(spec, op.Outcome)
	}
}

// Token is the owner token of the prepared operation.
func (c *Client) Token() string { return c.request.Owner }

// Prepare readies op, whose Kind and Arg are set, so that Do spends no time on it.
func (c *Client) Prepare(key string, op *history.Op, serial uint64) {
	spec := &c.candidate.Workload.Ops[op.Kind]
	op.HasArg = spec.Arg != workloads.NoArg
	if c.candidate.Workload.Remembers && key != c.request.Key {
		clear(c.env.Memory) // It was about another key.
	}
	switch spec.Arg {
	case workloads.Unique:
		op.Arg = int64(serial) + 1
	case workloads.Held:
		op.Arg = c.held
	case workloads.Lease:
		if spec.Hold == workloads.KeepsHold {
			op.Arg = cmp.Or(c.candidate.Renewal.Milliseconds(), op.Arg)
		}
	default:
	}
	c.request.Key, c.request.Serial = key, serial
	c.request.Arg, c.request.Arg2 = op.Arg, op.Arg2
	if spec.Arg == workloads.Lease {
		c.request.Lease = time.Duration(op.Arg) * time.Millisecond
	}
	if !c.holding.Any() || spec.Afresh {
		c.request.Owner = c.world.Token()
	}
}

// Do does the prepared operation and stores its outcome and reply in op. It
// returns any error that no hazard explains.
//
// After an outcome that is not an answer the client cannot know what it holds,
// so it starts afresh, and the caller must record it under a new number.
func (c *Client) Do(op *history.Op) error {
	c.struck, c.doing = "", *op
	c.join()
	began := c.libraryClock()
	reply, err := c.attempt(op.Kind)
	repeated := err != nil && c.struck == history.LostReply
	if repeated {
		reply, err = c.attempt(op.Kind)
	}
	c.Reply, c.TimedOut = reply, (err != nil || reply.Refused) && c.outlasted(began)
	// A library may refuse a lock that it took too slowly to be of use. That says nothing of who holds it.
	if c.TimedOut && err == nil && c.candidate.Workload.Ops[op.Kind].Hold == workloads.BeginsHold {
		err = strategies.ErrGaveUp
	}
	gaveUp := errors.Is(err, strategies.ErrGaveUp)
	switch {
	case gaveUp && (c.struck == "" || c.struck == history.NodeCut):
		op.Outcome = history.Failed
	case err != nil || c.struck == history.Crash:
		op.Outcome = history.Unknown
	case reply.Refused:
		op.Outcome = history.Refused
	default:
		op.Outcome = history.OK
		op.Value, op.HasValue = reply.Value, reply.HasValue
		op.Value2, op.HasValue2 = reply.Value2, reply.HasValue2
	}
	spec := &c.candidate.Workload.Ops[op.Kind]
	if spec.Hold == workloads.BeginsHold && op.Outcome == history.OK {
		c.held = op.Value
	}
	c.holding = c.holding.After(spec, op.Outcome)
	// A driver keeps one object for a hold and drops it on release, however often it was acquired.
	if c.candidate.SeesCuts() && !c.Nests() && spec.Hold == workloads.EndsHold {
		c.holding = workloads.Holding{}
	}
	// On a new connection, an EXEC or DISCARD rightly fails for want of its MULTI.
	// A library may also still be without a connection when its operation is repeated.
	if gaveUp || c.TimedOut || c.struck != "" && (c.struck != history.LostReply || c.candidate.SeesCuts()) {
		return nil
	}
	return err
}

func (c *Client) attempt(kind history.Kind) (reply strategies.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the strategy panicked: %v", cause)
		}
		c.conn.Discard()
		if err != nil && !errors.Is(err, strategies.ErrGaveUp) {
			// A WATCH or MULTI may have been left open.
			_ = c.conn.Close()
		}
	}()
	return c.candidate.ops[kind](&c.env, &c.request)
}

// lent is a further connection, which goes back to its client when it is closed.
type lent struct {
	*wire.Conn
	owner *Client
}

func (c *Client) dial() (redis.Conn, error) {
	c.spareMutex.Lock()
	defer c.spareMutex.Unlock()
	if last := len(c.spare) - 1; last >= 0 {
		conn := c.spare[last]
		c.spare = c.spare[:last]
		return &lent{Conn: conn, owner: c}, nil
	}
	return &lent{Conn: c.connect(0), owner: c}, nil
}

func (l *lent) Close() error {
	if c := l.owner; c != nil {
		l.Discard()
		c.spareMutex.Lock()
		defer c.spareMutex.Unlock()
		c.spare = append(c.spare, l.Conn)
		l.owner = nil
	}
	return nil
}
