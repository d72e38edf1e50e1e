package wire

import (
	"sync"
)

// Shared lets many clients use a few connections, batching their flushes as
// Lettuce and rueidis do. Clients must leave no state on a connection between
// flushes (WATCH, an open MULTI) and must not block it (WAIT).
type Shared struct {
	endpoint Endpoint
	cluster  *Cluster // nil for a single server
	size     int

	mu      sync.Mutex
	clients int
	pipes   map[pipeID]*pipe
	closed  bool
}

type pipeID struct {
	addr  string
	index int
}

// Share returns n shared connections to one server, each dialled on first use.
func Share(endpoint Endpoint, n int) *Shared {
	return &Shared{endpoint: endpoint, size: max(n, 1), pipes: map[pipeID]*pipe{}}
}

// Transport returns a transport for one more client. Clients are dealt out to the
// connections in turn. Closing the transport does nothing.
func (s *Shared) Transport(meter *Meter) Transport {
	s.mu.Lock()
	index := s.clients % s.size
	s.clients++
	s.mu.Unlock()

	meter = orUnread(meter)
	join := func(endpoint Endpoint) Transport {
		return &request{pipe: s.pipe(endpoint, index), meter: meter, done: make(chan error, 1)}
	}
	if s.cluster != nil {
		return s.cluster.route(join)
	}
	return join(s.endpoint)
}

func (s *Shared) pipe(endpoint Endpoint, index int) *pipe {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := pipeID{endpoint.Addr, index}
	if s.pipes[id] == nil {
		s.pipes[id] = &pipe{endpoint: endpoint, closed: s.closed}
	}
	return s.pipes[id]
}

// Close waits for the flushes in flight and drops the connections. Later flushes fail.
func (s *Shared) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, p := range s.pipes {
		p.close()
	}
	return nil
}

// request is one client's flush on a pipe, and is used again for its next. From joining the queue until done is
// signalled, it belongs to the pipe's goroutines.
type request struct {
	pipe  *pipe
	meter *Meter
	done  chan error

	commands []Command
	replies  []any
	next     *request // in its batch
}

func (r *request) RoundTrip(commands []Command, replies []any) error {
	r.commands, r.replies, r.next = commands, replies, nil
	if err := r.pipe.send(r); err != nil {
		return err
	}
	return <-r.done
}

func (*request) Close() error { return nil }
