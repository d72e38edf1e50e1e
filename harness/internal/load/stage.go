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
	// KeepAll saves the history of every round, and not only of those that do not pass.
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
	seats   []*seat
	// bytesPerOp is what each entrant's operations have been adding to the server's memory.
	bytesPerOp map[*client.Entrant]int64
}

// seat is one client's connections. They outlast rounds, so that no round pays for dialling.
type seat struct {
	meter      wire.Meter
	transports []wire.Transport
}

// Stage sets up for a setting. The caller closes it.
func (g *Generator) Stage(setting results.Setting) *Stage {
	s := &Stage{Generator: g, setting: setting, bytesPerOp: map[*client.Entrant]int64{}}
	s.reconnect()
	return s
}

// reconnect starts over with connections that have not been dialled yet.
func (s *Stage) reconnect() {
	s.Close()
	if s.setting.Connections < s.setting.Clients {
		s.shared = s.Site.Server.Shared(s.setting.Connections)
	}
	s.seats = make([]*seat, s.setting.Clients)
	for i := range s.seats {
		s.seats[i] = &seat{}
	}
}

// transport returns a seat's nth connection.
func (s *Stage) transport(at *seat, n int) wire.Transport {
	if n == len(at.transports) {
		if s.shared != nil {
			at.transports = append(at.transports, s.shared.Transport(&at.meter))
		} else {
			at.transports = append(at.transports, s.Site.Server.Transport(&at.meter))
		}
	}
	return at.transports[n]
}

// dial makes sure that every client is connected.
func (s *Stage) dial(ctx context.Context) error {
	// More at once would overflow the server's listen backlog.
	const atOnce = 64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, at := range s.seats {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			if err := s.transport(at, 0).RoundTrip([]wire.Command{{Name: "PING"}}, make([]any, 1)); err != nil {
				return fmt.Errorf("connecting client %d of %d: %w", i+1, len(s.seats), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Close drops the connections.
func (s *Stage) Close() {
	for _, at := range s.seats {
		at.close()
	}
	if s.shared != nil {
		_ = s.shared.Close()
	}
}

func (at *seat) close() {
	for _, transport := range at.transports {
		_ = transport.Close()
	}
}
