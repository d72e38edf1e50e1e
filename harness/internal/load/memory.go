package load

import (
	"context"
	"fmt"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
)

// playRound runs one round of at most that amount.
type playRound func(context.Context, Amount) (*round, error)

// withinMemory plays a round that ends early rather than fill the server, and then tidies up.
// It reports whether the round was cut short.
//
// Watching the server alone would be too late for operations that are both large
// and fast. So on the user's server, the round is also held to as many operations
// as will fit, going by what they have added before.
func (s *Stage) withinMemory(ctx context.Context, e *client.Candidate, amount Amount, play playRound) (r *round, cut bool, err error) {
	// The connections' buffers are no part of what an operation adds.
	if err := s.dial(ctx); err != nil {
		return nil, false, err
	}
	allowance, err := s.Site.Allow()
	if err != nil {
		return nil, false, err
	}
	if allowance.Strict {
		amount.Ops = int(min(int64(amount.Ops), max(allowance.Bytes/max(s.bytesPerOp[e], 1), 1)))
	}
	watched, stop := allowance.Watch(ctx)
	r, err = play(watched, amount)
	spent := watched.Err() != nil
	added := stop()
	if err != nil {
		return nil, false, err
	}
	if ops := int64(len(r.timed)); ops > 0 {
		// It falls by steps, since one round may have been too short to write much.
		s.bytesPerOp[e] = max(added/ops, s.bytesPerOp[e]/8)
	}
	s.Site.Sweep()
	return r, spent || r.recorder.Full(), nil
}

// weigh finds what an operation adds to the user's server, by rounds that start with a single one.
func (s *Stage) weigh(ctx context.Context, e *client.Candidate) error {
	const enough, growth, mostRounds, longest = 1000, 8, 12, 50 * time.Millisecond
	if _, weighed := s.bytesPerOp[e]; weighed {
		return nil
	}
	s.bytesPerOp[e] = 0
	if allowance, err := s.Site.Allow(); err != nil || !allowance.Strict {
		return err
	}
	done := 0
	for range mostRounds {
		r, cut, err := s.withinMemory(ctx, e, Amount{Ops: max(done*growth, 1), Duration: longest}, func(ctx context.Context, part Amount) (*round, error) {
			r := s.newRound(e, history.Contention, 0, part)
			return r, r.run(ctx)
		})
		if err != nil || !cut {
			return err
		}
		done = len(r.timed)
		if done >= enough {
			return nil
		}
	}
	if done < s.setting.Clients && ctx.Err() == nil {
		return fmt.Errorf("%s writes so much that the server has no room for an operation by each client: "+
			"raise its maxmemory, lower Load.Clients, or risk its keys with Server.AllowEviction", e)
	}
	return nil
}
