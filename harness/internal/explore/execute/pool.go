package execute

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
)

// Pool is the connections and goroutines that all the schedules of a run share. The caller closes it.
type Pool struct {
	Site *client.Site
	// Replicated describes the private servers for failover.
	Replicated server.Options

	keys   atomic.Int64
	mutex  sync.Mutex
	shared *wire.Shared
	// idle are connections of their own, for clients with a WATCH or MULTI open.
	// Those to further nodes are all borrowed in this way, so they are kept by node.
	idle map[int][]wire.Transport
	// tasks is where the goroutines with nothing to do wait.
	tasks chan func()
}

// Workers is how many schedules run at a time, each on its own key. Their commands go out in batches.
const Workers = 64

func (p *Pool) share() wire.Transport {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.shared == nil {
		// With two, the server works on one batch while the clients prepare the other.
		p.shared = p.Site.Server.Shared(2)
	}
	return p.shared.Transport(nil)
}

func (p *Pool) borrow(node int) wire.Transport {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	last := len(p.idle[node]) - 1
	if last < 0 {
		return p.Site.Server.NodeTransport(node, nil)
	}
	transport := p.idle[node][last]
	p.idle[node] = p.idle[node][:last]
	return transport
}

func (p *Pool) giveBack(node int, transport wire.Transport) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.idle == nil {
		p.idle = map[int][]wire.Transport{}
	}
	p.idle[node] = append(p.idle[node], transport)
}

// spawn is a go statement that uses goroutines again, since a new one would have to grow its stack.
func (p *Pool) spawn(task func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.tasks == nil {
		p.tasks = make(chan func())
	}
	select {
	case p.tasks <- task:
	default:
		go func(tasks <-chan func()) {
			task()
			for next := range tasks {
				next()
			}
		}(p.tasks)
	}
}

// Close drops the connections and goroutines. The pool can be used again.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, transport := range slices.Concat(slices.Collect(maps.Values(p.idle))...) {
		_ = transport.Close()
	}
	if p.shared != nil {
		_ = p.shared.Close()
	}
	if p.tasks != nil {
		close(p.tasks)
	}
	p.idle, p.shared, p.tasks = nil, nil, nil
}
