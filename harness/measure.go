package harness

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/load"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func (s *session) awaitStart(ctx context.Context) error {
	if wait := time.Until(s.Load.StartAt); wait > 0 {
		s.step("waiting until "+s.Load.StartAt.Format(time.RFC3339), 0)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (s *session) measure(ctx context.Context) error {
	generator := &load.Generator{Site: s.site, Seed: s.Seed, KeepAll: s.Load.KeepHistories, CheckTimeout: s.Load.CheckTimeout}
	if shard := s.Load.Shard; shard != nil {
		generator.Seed ^= uint64(shard.Index) << 32
	}
	for _, rivals := range s.groups {
		for _, setting := range s.Load.settings(rivals[0].Workload) {
			err := s.compete(ctx, generator.Stage(setting), rivals, setting)
			s.run.Time.Checking = generator.Checking
			if err == nil {
				err = s.checkpoint()
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// sizedCell is one cell with the size of its repeats.
type sizedCell struct {
	*load.Cell
	amount load.Amount
}

// compete runs the rivals at one setting. Their repeats are interleaved, in an
// order that rotates, so that the machine's drift hits all alike.
func (s *session) compete(ctx context.Context, stage *load.Stage, rivals []*client.Candidate, setting results.Setting) error {
	defer stage.Close()
	var cells []sizedCell
	for _, hazard := range s.Load.injected() {
		for _, e := range rivals {
			cells = append(cells, sizedCell{Cell: stage.Cell(e, hazard, s.Load.HazardRate), amount: s.Load.amount(e, setting)})
		}
	}
	defer func() {
		for _, c := range cells {
			if cell, started := c.Result(); started {
				s.run.Cells = append(s.run.Cells, cell)
			}
		}
	}()
	running := slices.DeleteFunc(slices.Clone(cells), sizedCell.Ended)
	for _, c := range running {
		s.step("warming up "+c.String(), 0)
		if err := c.WarmUp(ctx, s.Load.Warmup); err != nil {
			return err
		}
	}
	for pass := 0; pass < s.Load.Repeat && len(running) > 0; pass++ {
		for i := range running {
			c := running[(i+pass*max(len(running)/s.Load.Repeat, 1))%len(running)]
			s.step("measuring "+c.String(), estimate(c.amount, setting))
			if err := c.Repeat(ctx, c.amount); err != nil {
				return err
			}
		}
		speed, err := s.calibrate(ctx, stage, running[0].amount, setting)
		if err != nil {
			return err
		}
		for _, c := range running {
			c.Calibrate(speed)
		}
	}
	for _, c := range running {
		c.Finish()
	}
	return nil
}

// calibrate runs plain INCRBY, which tells how fast the machine is just now.
func (s *session) calibrate(ctx context.Context, stage *load.Stage, like load.Amount, setting results.Setting) (*results.Speed, error) {
	counter, err := workloads.Find("counter")
	if err != nil {
		return nil, err
	}
	all := strategies.For(counter.Name)
	baseline, err := client.Enter(counter, all[slices.IndexFunc(all, func(s strategies.Strategy) bool { return s.Name == "native" })])
	if err != nil {
		return nil, err
	}
	amount := load.Amount{Ops: like.Ops, Duration: min(cmp.Or(like.Duration, time.Hour), shortest(setting))}
	speed, err := stage.Unchecked(ctx, baseline, amount)
	if err != nil || speed.OpsPerSec == 0 {
		return nil, err
	}
	return &speed, nil
}
