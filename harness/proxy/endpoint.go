package proxy

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// mostEndpoints bounds the addresses that are open at a time, and mostSockets the connections to one of them.
	mostEndpoints = 10_000
	mostSockets   = 256
	// mostCutOff is how many addresses may wait for their library to reconnect before they are used all the same.
	mostCutOff = 2000
	// rememberedKeys is how many of its earlier requests' keys an address recognises.
	rememberedKeys = 64
)

// pool keeps the addresses, so that the library needs few clients.
type pool struct {
	mutex sync.Mutex
	all   []*endpoint
	// idle has those that no client is using, by namespace: a subscription is to the server of one run.
	idle map[string][]*endpoint
	// cutOff are idle too, but a hazard cut their connection and the library has not been back. It may never be.
	cutOff []*endpoint
	closed bool
}

// endpoint is one address.
type endpoint struct {
	proxy     *Proxy
	number    int
	namespace string
	// listeners has one for each node, at addrs.
	listeners []net.Listener
	addrs     []string
	// tenant is the client that has it, or that had it last.
	tenant atomic.Pointer[tenant]
	// cut is set from when a hazard cuts a connection until the library makes a new one.
	cut atomic.Bool
	// subscribers counts the connections that are waiting for messages.
	subscribers atomic.Int64
	// loaded has the scripts that its library has loaded and not called since.
	loaded sync.Map

	mutex   sync.Mutex
	sockets []*socket
	keys    []string
	closed  bool
}

func (p *pool) take(proxy *Proxy, namespace string, nodes int) (*endpoint, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if idle := p.idle[namespace]; len(idle) > 0 {
		p.idle[namespace] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	if len(p.cutOff) >= mostCutOff {
		if i := slices.IndexFunc(p.cutOff, func(e *endpoint) bool { return e.namespace == namespace }); i >= 0 {
			e := p.cutOff[i]
			p.cutOff = slices.Delete(p.cutOff, i, i+1)
			return e, nil
		}
	}
	switch {
	case p.closed:
		return nil, net.ErrClosed
	case len(p.all) == mostEndpoints:
		return nil, fmt.Errorf("it needs more than %d clients at once, which is the limit for a library", mostEndpoints)
	}
	e := &endpoint{proxy: proxy, number: len(p.all) + 1, namespace: namespace}
	p.all = append(p.all, e)
	for range nodes {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, fmt.Errorf("cannot open a port for its client %d: %w", e.number, err)
		}
		e.listeners = append(e.listeners, listener)
		e.addrs = append(e.addrs, listener.Addr().String())
	}
	return e, nil
}

func (p *pool) put(e *endpoint) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if e.cut.Load() {
		p.cutOff = append(p.cutOff, e)
		return
	}
	if p.idle == nil {
		p.idle = map[string][]*endpoint{}
	}
	p.idle[e.namespace] = append(p.idle[e.namespace], e)
}

// reconnected makes an address fit for use again.
func (p *pool) reconnected(e *endpoint) {
	p.mutex.Lock()
	e.cut.Store(false)
	i := slices.Index(p.cutOff, e)
	if i >= 0 {
		p.cutOff = slices.Delete(p.cutOff, i, i+1)
	}
	p.mutex.Unlock()
	if i >= 0 {
		p.put(e)
	}
}

func (p *pool) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	for _, e := range p.all {
		e.close()
	}
}

// admit gives the address to a client.
func (e *endpoint) admit(t *tenant) {
	if first := e.tenant.Swap(t) == nil; first {
		for node := range e.listeners {
			go e.accept(node)
		}
	}
}

func (e *endpoint) accept(node int) {
	for {
		conn, err := e.listeners[node].Accept()
		if err != nil {
			e.proxy.fail(fmt.Errorf("cannot take its library's connection: %w", err))
			return
		}
		s := &socket{endpoint: e, node: node, conn: conn, late: link{node: node, late: true}}
		if err := e.add(s); err != nil {
			_ = conn.Close()
			e.proxy.fail(err)
			return
		}
		e.proxy.pool.reconnected(e)
		go s.serve()
	}
}

func (e *endpoint) add(s *socket) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	switch {
	case e.closed:
		return net.ErrClosed
	case len(e.sockets) == mostSockets:
		return errors.New("it keeps opening connections and leaves them open: keep one library client for each address")
	}
	e.sockets = append(e.sockets, s)
	return nil
}

func (e *endpoint) remove(s *socket) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.sockets = slices.DeleteFunc(e.sockets, func(other *socket) bool { return other == s })
}

func (e *endpoint) close() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.closed = true
	for _, listener := range e.listeners {
		_ = listener.Close()
	}
	for _, s := range e.sockets {
		_ = s.conn.Close()
	}
}

func (e *endpoint) remember(key string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.keys = withLatest(e.keys, key)
}

// remembered finds the key of an earlier request that the commands are about, or is empty.
func (e *endpoint) remembered(commands []words) string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return mentioned(e.keys, commands)
}

func withLatest(keys []string, key string) []string {
	if len(keys) > 0 && keys[len(keys)-1] == key {
		return keys
	}
	return append(keys[max(len(keys)-rememberedKeys, 0):], key)
}

// mentioned finds the latest of the keys that is part of some argument, or is empty.
func mentioned(keys []string, commands []words) string {
	for _, key := range slices.Backward(keys) {
		for _, c := range commands {
			if slices.ContainsFunc(c, func(word string) bool { return strings.Contains(word, key) }) {
				return key
			}
		}
	}
	return ""
}
