package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/results"
)

func newExploreCommand(args []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Try every order of commands, with each hazard at every point",
		Long: `Runs a few clients against the real server, one command at a time, in every order
within the bounds, and shows the shortest schedule that breaks each strategy.`,
		Example: `  bench explore
  bench explore --strategy lock/naive --hazard expiry
  bench explore --recipe my-lock.yaml
  bench explore --driver 'node my-lock.js'
  bench explore --replay runs/first/schedules/lock-naive-expiry.json`,
		Args: cobra.NoArgs,
	}
	j := newJob(cmd, args, "which `hazards` to explore (default all but failover)")
	replay := cmd.Flags().String("replay", "", "run the schedule in this `file` again; --strategy, --recipe or --driver tries it on another")
	j.addLastFlags(cmd)
	j.config.Load = nil

	cmd.RunE = j.withDrivers(func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("replay") {
			return j.replay(cmd, *replay)
		}
		if hazards := j.chosenHazards(); len(hazards) > 0 {
			j.config.Explore.Hazards = hazards
		}
		if j.config.Strategies, err = j.selection.choose(true); err != nil {
			return err
		}
		return j.execute(cmd, harness.Run)
	})
	return cmd
}

func (j *job) replay(cmd *cobra.Command, path string) error {
	schedule, err := harness.LoadSchedule(path)
	if err != nil {
		return err
	}
	j.selection.nodes = cmp.Or(j.selection.nodes, schedule.Nodes)
	choice := j.selection
	choice.workloads = []string{schedule.Workload}
	switch name, _, _ := strings.Cut(schedule.Strategy, "#"); {
	case len(choice.recipes)+len(choice.strategies)+len(choice.drivers) > 0:
	case schedule.Driver:
		return fmt.Errorf("%s: %s has a driver, and a saved schedule never starts a program: give --driver again", path, schedule.Name())
	case schedule.Recipe != "":
		choice.recipes = []string{schedule.Recipe}
	default:
		choice.strategies = []string{name}
	}
	if j.config.Strategies, err = choice.choose(true); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return j.execute(cmd, func(ctx context.Context, config harness.Config) (*results.Run, error) {
		return harness.Replay(ctx, config, schedule)
	})
}
