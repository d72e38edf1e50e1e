// Package load drives strategies from many goroutines, round by round, and
// checks each round while no load runs.
package load

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
)

// Generator holds what all the rounds of a run share.
type Generator struct {
	Site *client.Site
	Seed uint64
	// KeepAll saves the history of every round, and not only of one that does not pass in each repeat.
	KeepAll bool
	// CheckTimeout bounds the check of one round.
	CheckTimeout time.Duration
	// Checking is the time spent so far on checking and saving histories.
	Checking time.Duration

	rounds   uint64
	recorder *history.Recorder
}

// Stage is the connections for one setting, on which rival strategies take turns.
type Stage struct {
	*Generator
	setting results.Setting
	shared  *wire.Shared
	clients []*connections
	// connectedAt is when every client was last known to be connected.
	connectedAt time.Time
	// bytesPerOp is what each candidate's operations have been adding to the server's memory.
	bytesPerOp map[*client.Candidate]int64
}

// connections are one client's. They outlast rounds, so that no round pays for dialling.
type connections struct {
	meter      wire.Meter
	transports map[place]wire.Transport
	// tasks go to the client's goroutine, which also outlasts rounds: a new one would have to grow its stack.
	tasks chan func()
}

// do runs a task on the client's goroutine.
func (own *connections) do(task func()) {
	if own.tasks == nil {
		tasks := make(chan func(), 1)
		go func() {
			for task := range tasks {
				task()
			}
		}()
		own.tasks = tasks
	}
	own.tasks <- task
}

// Stage sets up for a setting. The caller closes it.
func (g *Generator) Stage(setting results.Setting) *Stage {
	s := &Stage{Generator: g, setting: setting, bytesPerOp: map[*client.Candidate]int64{}}
	s.reconnect()
	return s
}

// reconnect starts over with connections that have not been dialled yet.
func (s *Stage) reconnect() {
	s.Close()
	s.connectedAt = time.Time{}
	if s.setting.Connections < s.setting.Clients {
		s.shared = s.Site.Server.Shared(s.setting.Connections)
	}
	s.clients = make([]*connections, s.setting.Clients)
	for i := range s.clients {
		s.clients[i] = &connections{}
	}
}

// transport returns one of a client's connections.
func (s *Stage) transport(own *connections, at place) wire.Transport {
	if own.transports == nil {
		own.transports = map[place]wire.Transport{}
	}
	switch {
	case own.transports[at] != nil:
	case s.shared != nil && at.node == 0:
		own.transports[at] = s.shared.Transport(&own.meter)
	default:
		own.transports[at] = s.Site.Server.NodeTransport(at.node, &own.meter)
	}
	return own.transports[at]
}

// place tells a client's connections apart: by their node, and their order among those to it.
type place struct{ node, number int }

// dial makes sure that every client is connected.
func (s *Stage) dial(ctx context.Context) error {
	// An idle connection is kept for longer than this.
	const recently = 100 * time.Millisecond
	if time.Since(s.connectedAt) < recently {
		return nil
	}
	// More at once would overflow the server's listen backlog.
	const atOnce = 64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, own := range s.clients {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			if err := s.transport(own, place{}).RoundTrip([]wire.Command{{Name: "PING"}}, make([]any, 1)); err != nil {
				return fmt.Errorf("connecting client %d of %d: %w", i+1, len(s.clients), err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	s.connectedAt = time.Now()
	return nil
}

// Close drops the connections.
func (s *Stage) Close() {
	for _, own := range s.clients {
		own.close()
	}
	if s.shared != nil {
		_ = s.shared.Close()
	}
}

func (own *connections) close() {
	if own.tasks != nil {
		close(own.tasks)
		own.tasks = nil
	}
	for _, transport := range own.transports {
		_ = transport.Close()
	}
}
