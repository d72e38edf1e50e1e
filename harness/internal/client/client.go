package client

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// World is what load and exploration each provide in their own way.
type World interface {
	// Connect opens one of the client's connections.
	Connect() wire.Transport
	Now() time.Time
	Sleep(d time.Duration)
	Retry(attempt int) bool
}

// The errors with which a transport ends a round trip that a hazard struck.
var (
	ErrCrashed   = errors.New("the client crashed")
	ErrReplyLost = errors.New("the reply was lost")
)

// Client does one operation at a time.
type Client struct {
	// Struck is the hazard that has struck the operation under way. The world sets it.
	Struck history.Hazard
	// RetryAfter is what the last reply said about when to ask again.
	RetryAfter time.Duration

	entrant *Entrant
	world   World
	meter   *wire.Meter
	conn    *wire.Conn
	env     strategies.Env
	request strategies.Request
	// depth is how many times over the client holds a lock, as far as it knows.
	depth int

	spareMutex sync.Mutex
	spare      []*wire.Conn
}

// New returns a client whose traffic is counted in meter.
func New(e *Entrant, terms history.Terms, world World, random *rand.Rand, meter *wire.Meter) *Client {
	c := &Client{entrant: e, world: world, meter: meter, conn: wire.NewConn(world.Connect(), meter)}
	c.env = strategies.Env{
		Conn: c.conn, Dial: c.dial, Now: world.Now, Sleep: world.Sleep, Retry: world.Retry, Rand: random, Namespace: e.namespace,
		Has: func(capability *strategies.Capability) bool { return e.has[capability] },
	}
	c.request = strategies.Request{Terms: terms}
	return c
}

// Can reports whether the operation is one to do: the strategy has it, and the client holds what it is about.
func (c *Client) Can(kind history.Kind) bool {
	return c.entrant.Implements(kind) && (c.depth > 0 || c.entrant.Workload.Ops[kind].Hold <= workloads.BeginsHold)
}

// Token is the owner token of the prepared operation.
func (c *Client) Token() string { return c.request.Owner }

// Prepare readies op, whose Kind and Arg are set, so that Do spends no time on it.
func (c *Client) Prepare(key string, op *history.Op, serial uint64) {
	spec := &c.entrant.Workload.Ops[op.Kind]
	op.HasArg = spec.Arg != workloads.NoArg
	c.request.Key, c.request.Serial = key, serial
	c.request.Arg, c.request.Arg2 = op.Arg, op.Arg2
	if spec.Arg == workloads.Lease {
		c.request.Lease = time.Duration(op.Arg) * time.Millisecond
	}
	if c.depth == 0 {
		c.request.Owner = strconv.FormatUint(c.env.Rand.Uint64()|1<<63, 16)
	}
}

// Do does the prepared operation and stores its outcome and reply in op. It
// returns any error that no hazard explains.
//
// After an outcome that is not an answer the client cannot know what it holds,
// so it starts afresh, and the caller must record it under a new number.
func (c *Client) Do(op *history.Op) error {
	c.Struck = ""
	reply, err := c.attempt(op.Kind)
	repeated := err != nil && c.Struck == history.LostReply
	if repeated {
		reply, err = c.attempt(op.Kind)
	}
	c.RetryAfter = reply.RetryAfter
	gaveUp := errors.Is(err, strategies.ErrGaveUp)
	switch role := c.entrant.Workload.Ops[op.Kind].Hold; {
	case err != nil || c.Struck == history.Crash:
		op.Outcome, c.depth = history.Unknown, 0
		if gaveUp && !repeated && c.Struck != history.Crash {
			op.Outcome = history.Failed
		}
	case reply.Refused:
		if op.Outcome = history.Refused; role == workloads.EndsHold {
			c.depth = 0
		}
	default:
		op.Outcome = history.OK
		op.Value, op.HasValue, op.Value2, op.HasValue2 = reply.Value, reply.HasValue, reply.Value2, reply.HasValue2
		c.depth += depthChange[role]
	}
	if err == nil || gaveUp || c.Struck == history.Crash || c.Struck == history.Reconnect {
		return nil
	}
	return err
}

var depthChange = [...]int{workloads.BeginsHold: +1, workloads.EndsHold: -1}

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
	return c.entrant.ops[kind](&c.env, &c.request)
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
		return &lent{conn, c}, nil
	}
	return &lent{wire.NewConn(c.world.Connect(), c.meter), c}, nil
}

func (l *lent) Close() error {
	if c := l.owner; c != nil {
		l.Discard()
		c.spareMutex.Lock()
		defer c.spareMutex.Unlock()
		c.spare, l.owner = append(c.spare, l.Conn), nil
	}
	return nil
}
