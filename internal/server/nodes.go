package server

import (
	"context"
	"errors"

	"github.com/atombench/atombench/internal/wire"
)

// AddNodes starts independent servers beside a private one, until there are that many nodes.
// Scripts are then loaded on all of them and keys swept from all, and they end with it. It is node 0.
func (s *Server) AddNodes(ctx context.Context, options Options, nodes int) (err error) {
	if !s.Private || s.Cluster {
		return errors.New("only a private server that is no cluster can have independent nodes")
	}
	if options.Binary, err = FindBinary(options.Binary); err != nil {
		return err
	}
	for len(s.children) < nodes {
		c, err := startChild(ctx, options, s.Password)
		if err != nil {
			return err
		}
		s.children = append(s.children, c)
		s.others = append(s.others, c.address().Addr)
	}
	return nil
}

// Nodes is how many independent servers it stands for: 1, unless AddNodes was called.
func (s *Server) Nodes() int { return 1 + len(s.others) }

// NodeTransport is Transport to one of them.
func (s *Server) NodeTransport(node int, meter *wire.Meter) wire.Transport {
	if node == 0 {
		return s.Transport(meter)
	}
	return wire.Direct(s.endpoint(s.others[node-1]), meter)
}
