package harness

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/samber/lo"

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
	var generators []*load.Generator
	for _, each := range s.sessions() {
		generator := &load.Generator{Site: each.site, Seed: s.Seed, KeepAll: s.Load.KeepHistories, CheckTimeout: s.Load.CheckTimeout}
		if shard := s.Load.Shard; shard != nil {
			generator.Seed ^= uint64(shard.Index) << 32
		}
		generators = append(generators, generator)
	}
	for group, candidates := range s.groups {
		for _, setting := range s.Load.settings(candidates[0].Workload) {
			err := s.compete(ctx, generators, group, setting)
			s.run.Time.Checking = lo.SumBy(generators, func(g *load.Generator) time.Duration { return g.Checking })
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

// compete runs one workload's strategies at one setting, on every server. They take turns
// in short slices, so that the machine's drift hits all alike.
func (s *session) compete(ctx context.Context, generators []*load.Generator, group int, setting results.Setting) error {
	var cells []*rival
	var stages []*load.Stage
	for i, each := range s.sessions() {
		setting.Server = s.run.ServerAt(i)
		stage := generators[i].Stage(setting)
		defer stage.Close()
		stages = append(stages, stage)
		for _, hazard := range s.Load.injected() {
			for _, e := range each.groups[group] {
				cells = append(cells, &rival{Cell: stage.Cell(e, hazard, s.Load.HazardRate), strategy: e.Strategy, size: s.Load.amount(e, setting), server: i})
			}
		}
	}
	defer func() {
		for _, c := range cells {
			if cell, started := c.Result(); started {
				s.run.Cells = append(s.run.Cells, cell)
			}
		}
	}()
	running := slices.DeleteFunc(slices.Clone(cells), (*rival).Ended)
	if len(running) == 0 {
		return nil
	}
	baseline, err := calibration(stages[0], running[0].size, setting)
	if err != nil {
		return err
	}
	all := append(slices.Clone(running), baseline)
	for _, c := range all {
		s.step("warming up "+c.String(), 0)
		if err := c.WarmUp(ctx, s.Load.Warmup); err != nil {
			return err
		}
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	for range s.Load.Repeat {
		for _, next := range interleave(all, s.Load.shares(all, setting), random) {
			s.step("measuring "+next.String(), estimate(next.size, setting)/time.Duration(next.of))
			if err := next.Slice(ctx, next.cycle, next.amount); err != nil {
				return err
			}
		}
		baseline.EndRepeat(baseline.size, nil)
		for _, c := range running {
			c.EndRepeat(c.size, baseline.Latest())
		}
	}
	for _, c := range running {
		c.Finish()
	}
	return nil
}

// calibration is the rival that tells how fast the machine is.
func calibration(stage *load.Stage, like load.Amount, setting results.Setting) (*rival, error) {
	plainest := strategies.Baseline()
	w, err := workloads.Find(plainest.Workload)
	if err != nil {
		return nil, err
	}
	baseline, err := client.Enter(w, plainest)
	if err != nil {
		return nil, err
	}
	size := load.Amount{Ops: like.Ops, Duration: min(cmp.Or(like.Duration, time.Hour), shortest(setting))}
	return &rival{Cell: stage.Calibration(baseline), size: size}, nil
}
