// Package proxy lets the harness judge a client library that makes its own connections.
//
// Each client gets a loopback address. What the library sends there is held to the rules
// for a recipe's keys and commands, and then goes out on the harness's connections, where
// it is timed, put in order and struck by hazards like any other strategy's commands.
package proxy

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/strategies"
)

// Call is one operation to do through the library.
type Call struct {
	strategies.Request
	// Addr is where the client's library connects, as host:port. It belongs to one
	// client at a time and is used again, so keep one library client for each.
	Addr string
	// Addrs has an address for each node, Addr first, in a run with several independent servers.
	Addrs []string
	// Client numbers the addresses, from 1.
	Client int
	// Now is the time on the client's clock.
	Now time.Time
}

// Op does one operation. Calls for different clients overlap. An error makes the outcome unknown.
type Op func(Call) (strategies.Reply, error)

// Ops are a library's operations by name.
type Ops map[string]Op

// Options describe a library.
type Options struct {
	// Strategy has its workload, name, claims and terms. Set ServerClock if what the library does depends on time.Now or on timers.
	Strategy strategies.Strategy
	Ops      Ops
	// Driver is the command line of the program that calls the library, if another program does.
	Driver string
	// Patience is how long the library may neither send a command nor end an operation. The default is 10 seconds.
	Patience time.Duration
}

// Proxy stands between one library and the harness.
type Proxy struct {
	options Options
	failed  context.Context
	fail    context.CancelCauseFunc

	pool    pool
	scripts scripts
	habits  habits
	// clients has the tenants of each client, by its *strategies.Env.
	clients sync.Map
}

var _ client.Library = (*Proxy)(nil)

// New returns a proxy, which opens ports as clients need them. The caller closes it.
func New(options Options) *Proxy {
	if options.Patience == 0 {
		options.Patience = 10 * time.Second
	}
	p := &Proxy{options: options}
	p.failed, p.fail = context.WithCancelCause(context.Background())
	return p
}

// Strategy is the library as the harness takes it.
func (p *Proxy) Strategy() strategies.Strategy {
	s := p.options.Strategy
	// There is no telling whether the library will use WATCH.
	s.Library, s.Stateful, s.Load, s.Ops = p, true, p.scripts.load, strategies.Ops{}
	for name, op := range p.options.Ops {
		s.Ops[name] = func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
			t, err := p.tenantOf(env)
			if err != nil {
				return strategies.Reply{}, err
			}
			return t.do(name, op, req)
		}
	}
	return s
}

// Fail ends every run that uses the proxy, with that error. Only the first call counts.
func (p *Proxy) Fail(cause error) { p.fail(cause) }

// Failed ends once the library has done something that it cannot be judged after. Its cause says what.
func (p *Proxy) Failed() context.Context { return p.failed }

// Driver is that of the options.
func (p *Proxy) Driver() string { return p.options.Driver }

// Scripts lists the Lua that the library has run in the run with that namespace.
func (p *Proxy) Scripts(namespace string) []strategies.Script { return p.scripts.sentIn(namespace) }

// Overhead is how long an operation takes besides its round trips to the server, when it runs alone.
func (p *Proxy) Overhead() time.Duration { return p.habits.overhead() }

// Close closes the ports and the connections to them.
func (p *Proxy) Close() {
	p.fail(errors.New("its proxy was closed"))
	p.pool.close()
}

// member is a client with the addresses that it has had. The last is in use, and it has crashed on the others.
type member struct {
	client  *client.Client
	tenants []*tenant
}

// Join is for the harness, which calls it for every client.
func (p *Proxy) Join(c *client.Client, env *strategies.Env) (leave func()) {
	m := &member{client: c}
	p.clients.Store(env, m)
	return func() {
		p.clients.Delete(env)
		for _, t := range m.tenants {
			t.leave()
		}
	}
}

func (p *Proxy) tenantOf(env *strategies.Env) (*tenant, error) {
	if err := context.Cause(p.failed); err != nil {
		return nil, err
	}
	joined, found := p.clients.Load(env)
	if !found {
		return nil, errors.New("a proxy's operations can only be called by the harness")
	}
	m := joined.(*member)
	if last := len(m.tenants) - 1; last >= 0 && !m.tenants[last].isDown() {
		return m.tenants[last], nil
	}
	e, err := p.pool.take(p, env.Namespace, m.client.Site().Server.Nodes())
	if err != nil {
		p.fail(err)
		return nil, err
	}
	t := newTenant(e, m.client, env)
	m.tenants = append(m.tenants, t)
	return t, nil
}
