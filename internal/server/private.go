package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/gomodule/redigo/redis"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/internal/wire"
)

var errNotPrivate = errors.New("that is only done to a private server")

// Options describe a private server.
type Options struct {
	// Binary is the program. The default is redis-server or valkey-server on PATH.
	Binary string
	// Args are further settings, as on its command line: "--appendonly", "yes".
	// They override the defaults, and must leave the port and the password alone.
	Args []string
	// Cluster asks for a cluster of three primaries.
	Cluster bool
}

// Start starts a private server on loopback, with a random password, a temporary
// folder and no persistence. ctx only bounds the start: the server lives until Close.
func Start(ctx context.Context, options Options) (*Server, error) {
	return start(ctx, options, rand.Text())
}

func start(ctx context.Context, options Options, password string) (_ *Server, err error) {
	if options.Binary, err = FindBinary(options.Binary); err != nil {
		return nil, err
	}
	s := &Server{Private: true}
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	size := 1
	if options.Cluster {
		size = clusterSize
	}
	for range size {
		c, err := startChild(ctx, options, password)
		if err != nil {
			return nil, err
		}
		s.children = append(s.children, c)
	}
	if options.Cluster {
		if err := formCluster(ctx, s.children); err != nil {
			return nil, fmt.Errorf("cannot form a private cluster: %w", err)
		}
	}
	s.Address = s.children[0].address()
	if err := s.describe(); err != nil {
		return nil, err
	}
	return s, nil
}

// Dir is a private server's folder; that of the first node, for a cluster.
func (s *Server) Dir() string {
	if !s.Private {
		return ""
	}
	return s.children[0].dir
}

// Pid is a private server's process id; that of the first node, for a cluster.
func (s *Server) Pid() int {
	if !s.Private {
		return 0
	}
	c := s.children[0]
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.process.Cmd.Process.Pid
}

// Kill ends a private server as a crash would, and keeps its folder for Restart.
func (s *Server) Kill() error {
	if !s.Private {
		return errNotPrivate
	}
	for _, c := range s.children {
		c.kill()
	}
	s.hangUp()
	return nil
}

// Restart kills a private server if it is running, and starts it again with the same folder and port.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.Kill(); err != nil {
		return err
	}
	for _, c := range s.children {
		if err := c.restart(ctx); err != nil {
			return err
		}
	}
	return s.awaitService(ctx)
}

func (s *Server) awaitService(ctx context.Context) error {
	if !s.Cluster {
		return nil
	}
	return awaitCluster(ctx, s.children)
}

// FlushScripts empties a private server's script cache.
func (s *Server) FlushScripts() error {
	if !s.Private {
		return errNotPrivate
	}
	return s.EachPrimary(func(conn redis.Conn) error {
		_, err := conn.Do("SCRIPT", "FLUSH")
		return err
	})
}

// KillScript ends any script or function that a private server is stuck in. One
// that has written cannot be killed, so the server is restarted, and loses its
// keys, scripts and functions.
func (s *Server) KillScript() error {
	if !s.Private {
		return errNotPrivate
	}
	var nodes errgroup.Group
	for _, c := range s.children {
		nodes.Go(func() error {
			if stopScript(c) {
				return nil
			}
			defer s.hangUp()
			return c.restart(context.Background())
		})
	}
	if err := nodes.Wait(); err != nil {
		return err
	}
	return s.awaitService(context.Background())
}

// stopScript reports whether the node could be freed without a restart.
func stopScript(c *child) bool {
	// Another client may have been waiting to run the same script, and each try
	// at it takes a whole busy-reply-threshold. A restart is quicker than a queue of those.
	ctx, cancel := context.WithTimeout(context.Background(), wire.Timeout)
	defer cancel()
	conn := c.dial()
	defer conn.Close()
	return await(ctx, "the script to end", func() (bool, error) {
		if _, err := conn.Do("PING"); wire.ErrorKind(err) != "BUSY" {
			return true, err
		}
		for _, kind := range []string{"SCRIPT", "FUNCTION"} {
			if _, err := conn.Do(kind, "KILL"); wire.ErrorKind(err) == "UNKILLABLE" {
				return false, err
			}
		}
		return false, nil
	}) == nil
}
