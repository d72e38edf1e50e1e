// Package server finds, starts, describes and tidies Redis and Valkey servers:
// private children, and the user's own, on which it is a guest.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
)

// Server is a single server or a cluster. Its methods may be called concurrently.
type Server struct {
	Address
	// Name is "redis" or "valkey". Both it and Version are empty if the server will not say.
	Name, Version string
	// Private means that this process started it, and may do anything to it.
	Private bool

	hasInfo bool
	cluster *wire.Cluster // nil for a single server
	// others are the addresses of the independent nodes beside it.
	others   []string
	children []*child // of a private server

	mu    sync.Mutex
	pools map[string]*redis.Pool // for housekeeping, by node
}

// Connect checks that the user's server can be used, and describes it.
func Connect(ctx context.Context, address Address) (*Server, error) {
	s := &Server{Address: address}
	described := make(chan error, 1)
	go func() { described <- s.describe() }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-described:
		if err != nil {
			return nil, err
		}
		return s, nil
	}
}

func (s *Server) describe() error {
	conn := s.dial(s.Addr)
	defer conn.Close()
	if err := ping(conn, s.Addr); err != nil {
		return err
	}
	// HELLO needs no permission, while INFO is @dangerous; proxies may have either.
	hello, _ := redis.Values(conn.Do("HELLO", 2))
	greeting := map[string]string{}
	for i := 0; i+1 < len(hello); i += 2 {
		name, _ := redis.String(hello[i], nil)
		greeting[name], _ = redis.String(hello[i+1], nil)
	}
	facts, err := readInfo(conn, "INFO", "server")
	s.hasInfo = err == nil
	switch {
	case facts["valkey_version"] != "": // Valkey also reports a redis_version
		s.Name, s.Version = "valkey", facts["valkey_version"]
	case facts["redis_version"] != "":
		s.Name, s.Version = "redis", facts["redis_version"]
	default:
		s.Name, s.Version = greeting["server"], greeting["version"]
	}

	switch mode := cmp.Or(greeting["mode"], facts["redis_mode"], facts["server_mode"]); {
	case mode == "sentinel":
		return fmt.Errorf("%s is a Sentinel: give the address of the primary", s.Addr)
	case mode == "cluster" && !s.Cluster:
		return fmt.Errorf("%s is a cluster node: add Address.Cluster", s.Addr)
	case mode == "standalone" && s.Cluster:
		return fmt.Errorf("%s is not a cluster node: leave out Address.Cluster", s.Addr)
	case s.Cluster:
		s.cluster, err = wire.Discover(s.endpoint(s.Addr))
		return err
	}
	return nil
}

// Transport returns one client's own connection, dialled on first use.
func (s *Server) Transport(meter *wire.Meter) wire.Transport {
	if s.cluster != nil {
		return s.cluster.Transport(meter)
	}
	return wire.Direct(s.endpoint(s.Addr), meter)
}

// Listen opens a connection to subscribe on. In a cluster, every node hears every message.
func (s *Server) Listen() (redis.Conn, error) { return s.endpoint(s.Addr).Listen() }

// Shared returns n connections for clients to share; on a cluster, n to each primary.
func (s *Server) Shared(n int) *wire.Shared {
	if s.cluster != nil {
		return s.cluster.Share(n)
	}
	return wire.Share(s.endpoint(s.Addr), n)
}

// Primaries is how many primaries a cluster has, and 0 for a single server.
func (s *Server) Primaries() int {
	if s.cluster == nil {
		return 0
	}
	return len(s.cluster.Primaries())
}

func (s *Server) nodes() []string {
	if s.cluster == nil {
		return append([]string{s.Addr}, s.others...)
	}
	return s.cluster.Primaries()
}

// EachPrimary calls visit with a connection to the server, or to each primary of
// a cluster in turn, and stops at the first error.
func (s *Server) EachPrimary(visit func(redis.Conn) error) error {
	for _, addr := range s.nodes() {
		conn := s.pool(addr).Get()
		if err := cmp.Or(visit(conn), conn.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) dial(addr string) redis.Conn {
	node := s.endpoint(addr)
	if s.cluster != nil {
		node = s.cluster.Node(addr)
	}
	return wire.NewConn(wire.Direct(node, nil), nil)
}

func (s *Server) pool(addr string) *redis.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pools == nil {
		s.pools = map[string]*redis.Pool{}
	}
	if s.pools[addr] == nil {
		s.pools[addr] = &redis.Pool{
			Dial:    func() (redis.Conn, error) { return s.dial(addr), nil },
			MaxIdle: 4,
			// Below the shortest idle timeout that a server can have.
			IdleTimeout: 900 * time.Millisecond,
		}
	}
	return s.pools[addr]
}

// hangUp drops the housekeeping connections.
func (s *Server) hangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pool := range s.pools {
		_ = pool.Close()
	}
	s.pools = nil
}

// Ping says whether a node is gone, frozen, busy with a script or otherwise out of
// service. wire.ErrorKind tells the first three apart: "connection", "timeout", "BUSY".
func (s *Server) Ping() error {
	for _, addr := range s.nodes() {
		conn := s.dial(addr)
		err := ping(conn, addr)
		_ = conn.Close()
		if err != nil {
			s.hangUp()
			return s.withEnding(err)
		}
	}
	return nil
}

// withEnding adds to an error how a private server's process has ended, if one has.
func (s *Server) withEnding(err error) error {
	for _, c := range s.children {
		if state := c.ended(); state != nil {
			return fmt.Errorf("%w; %s has ended, with %v", err, c.options.Binary, state)
		}
	}
	return err
}

func ping(conn redis.Conn, addr string) error {
	_, err := conn.Do("PING")
	if _, replied := errors.AsType[redis.Error](err); !replied {
		return err
	}
	switch wire.ErrorKind(err) {
	case "BUSY":
		return fmt.Errorf("%s is stuck in a script: %w", addr, err)
	case "LOADING", "MASTERDOWN":
		return fmt.Errorf("%s is not ready: %w", addr, err)
	}
	return nil // it answers, and whatever it refuses will show in the operations
}

// Close drops this value's own connections. It also ends a private server, in
// whatever state, and removes its folder. It may be called more than once.
func (s *Server) Close() error {
	s.hangUp()
	var err error
	for _, c := range s.children {
		err = errors.Join(err, c.close())
	}
	return err
}
