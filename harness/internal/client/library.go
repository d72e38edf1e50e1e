package client

import (
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// This file is what a client offers to the proxy of a library that makes its own connections.

// Library is a strategies.Library as the harness needs it.
type Library interface {
	strategies.Library
	// Join is called before a client's first operation, and leave when it has finished.
	Join(c *Client, env *strategies.Env) (leave func())
}

// LibraryPatience is how much longer a library may be silent than other code. Its proxy gives up sooner, and can say why.
const LibraryPatience = time.Minute

// renewalsApart is how far apart two renewals must be to be recorded as two.
const renewalsApart = 20 * time.Millisecond

// Renewal is a write that a library made by itself during a hold, as a watchdog does.
type Renewal struct {
	// Op is a renewal that does not say whether it succeeded. It has no times yet.
	Op           history.Op
	Began, Ended time.Time
	// Commands were sent and got the Reply. They are nil if they went out among those of an operation.
	Commands []wire.Command
	Reply    any
}

// SeesCuts reports whether a hazard that ends a connection is left to the strategy to deal with.
func (e *Candidate) SeesCuts() bool { return e.Strategy.Library != nil }

func (c *Client) join() {
	if library, is := c.candidate.Strategy.Library.(Library); is && c.leave == nil {
		c.leave = library.Join(c, &c.env)
	}
}

// Leave lets go of the client's library, if it has one. A later operation starts afresh with it.
func (c *Client) Leave() {
	c.Wake()
	if c.leave != nil {
		c.leave()
		c.leave = nil
	}
}

// Site is where the client works.
func (c *Client) Site() *Site { return c.candidate.site }

// Rehearsed reports whether the strategy has run without trouble on a private server.
func (c *Client) Rehearsed() bool { return slices.Contains(c.Site().Rehearsed, c.candidate.String()) }

// Timed reports whether the client is under load, where waiting takes real time.
func (c *Client) Timed() bool { return c.meter != nil }

// Doing is the operation under way.
func (c *Client) Doing() (history.Op, *workloads.OpSpec) {
	return c.doing, &c.candidate.Workload.Ops[c.doing.Kind]
}

// Nests reports whether a hold that was begun twice must be ended twice.
func (c *Client) Nests() bool { return c.candidate.Workload.Nests }

// Releases names the operation that ends a hold, or is empty.
func (c *Client) Releases() string {
	if kind := c.kindThat(workloads.EndsHold); kind >= 0 {
		return c.candidate.Workload.Ops[kind].Name
	}
	return ""
}

func (c *Client) kindThat(role workloads.HoldRole) int {
	return slices.IndexFunc(c.candidate.Workload.Ops, func(spec workloads.OpSpec) bool { return spec.Hold == role })
}

// Connect gives a connection to a node, whose round trips are counted. The very first is the client's own.
func (c *Client) Connect(node int, first bool) wire.Transport {
	c.spansNodes = c.spansNodes || node > 0
	if first && node == 0 {
		return metered{Transport: c.transport, meter: c.meter}
	}
	return metered{Transport: connection{Transport: c.world.Connect(node), client: c}, meter: c.meter}
}

type metered struct {
	wire.Transport
	meter *wire.Meter
}

func (m metered) RoundTrip(commands []wire.Command, replies []any) error {
	if m.meter != nil {
		m.meter.RoundTrips++
		m.meter.Commands += int64(len(commands))
	}
	return m.Transport.RoundTrip(commands, replies)
}

// Renewed records that the library has just tried to renew the hold that an operation began. Any goroutine may call it.
func (c *Client) Renewed(hold history.Op, began time.Time, commands []wire.Command, reply any) {
	kind := c.kindThat(workloads.KeepsHold)
	if kind < 0 {
		return
	}
	op := history.Op{Client: hold.Client, Key: hold.Key, Kind: history.Kind(kind), Arg: hold.Arg, HasArg: true, Outcome: history.OK}
	c.renewalsMutex.Lock()
	defer c.renewalsMutex.Unlock()
	// Renewals that overlap are recorded as one. Each would otherwise double the orders that a check must try.
	if last := len(c.renewals) - 1; last >= 0 && c.renewals[last].Op == op && began.Before(c.renewals[last].Ended.Add(renewalsApart)) {
		c.renewals[last].Ended = time.Now()
		return
	}
	c.renewals = append(c.renewals, Renewal{Op: op, Began: began, Ended: time.Now(), Commands: commands, Reply: reply})
}

// TakeRenewals returns those recorded since it was last called, with their times counted from start.
func (c *Client) TakeRenewals(start time.Time) []Renewal {
	c.renewalsMutex.Lock()
	defer c.renewalsMutex.Unlock()
	taken := c.renewals
	c.renewals = nil
	for i := range taken {
		taken[i].Op.Call, taken[i].Op.Return = int64(taken[i].Began.Sub(start)), int64(taken[i].Ended.Sub(start))
	}
	return taken
}

// Stall holds up all that the client's library sends by itself, until Wake.
func (c *Client) Stall() {
	if !c.stalled {
		c.stalled = true
		c.awake.Lock()
	}
}

// Wake ends a stall.
func (c *Client) Wake() {
	if c.stalled {
		c.stalled = false
		c.awake.Unlock()
	}
}

// AwaitWaking returns once the client is not stalled.
func (c *Client) AwaitWaking() {
	c.awake.RLock()
	defer c.awake.RUnlock()
}

// libraryClock is the time, for a library that takes it from the real clock. For all others it is zero.
func (c *Client) libraryClock() time.Time {
	if s := &c.candidate.Strategy; s.Library != nil && s.ServerClock {
		return time.Now()
	}
	return time.Time{}
}

// outlasted reports whether most of a lease or window has gone by since then, by a stall or on a busy machine.
func (c *Client) outlasted(began time.Time) bool {
	w := c.candidate.Workload
	return !began.IsZero() && w.Timed() && time.Since(began) > w.PeriodOf(c.request.Terms)*4/5
}
