package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

func newRunCommand(args []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Load, check and explore strategies; print the comparison; save the run",
		Long: `Drives each strategy from many clients, checks every operation that it timed,
explores each under hazards, and recommends one for each workload.

--clients, --keys, --rtt and --rate each take a comma list, which makes a sweep.
--server-bin or -u may be repeated, to compare servers in one run.`,
		Example: `  bench run
  bench run --workload counter --strategy watch,lua --clients 1,16,64 --rtt 0,1ms
  bench run --workload lock --hazard crash,expiry
  bench run --recipe my-lock.yaml -u redis://localhost:6379`,
		Args: cobra.NoArgs,
	}
	addRun(cmd, args)
	return cmd
}

// addRun makes cmd the main job.
func addRun(cmd *cobra.Command, args []string) {
	j := newJob(cmd, args, injectUsage)
	j.addLoadFlags(cmd)
	set, load := cmd.Flags(), j.config.Load
	set.Func("shard", "be load generator `I/N`, counted from 0, on keys of its own", func(text string) (err error) {
		load.Shard, err = parseShard(text)
		return err
	})
	set.TimeVar(&load.StartAt, "start-at", time.Time{}, []string{time.RFC3339}, "start the load at this `time`, such as 2030-01-02T15:04:05Z")
	j.addLastFlags(cmd)

	cmd.RunE = j.withDrivers(func(cmd *cobra.Command, _ []string) (err error) {
		if err := j.readLoadFlags(cmd); err != nil {
			return err
		}
		if j.config.Strategies, err = j.selection.choose(false); err != nil {
			return err
		}
		return j.execute(cmd, harness.Run)
	})
}

const injectUsage = "also inject each of these `hazards` under load; failover is explored instead"

func (j *job) addLoadFlags(cmd *cobra.Command) {
	set, load := cmd.Flags(), j.config.Load
	set.IntSliceVarP(&load.Clients, "clients", "c", load.Clients, "how many clients work at once")
	set.IntSliceVar(&load.Keys, "keys", load.Keys, "how many keys are contended at a time")
	set.DurationSliceVar(&load.RTTs, "rtt", load.RTTs, "simulated round trip, added to each flush")
	set.IntSliceVar(&load.Rates, "rate", load.Rates, "fixed rate a second, open loop; 0 is as fast as the clients go")
	set.IntVar(&load.Connections, "connections", 0, "how many connections the clients share, batching their commands (default one each)")
	set.StringVar(&load.Distribution, "distribution", load.Distribution, "how turns spread over the keys: uniform or zipf")
	set.Float64Var(&load.Reads, "reads", 0, "share of reads in counter and stock, from 0 to 1")
	set.DurationVar(&load.Lease, "lease", 0, "how long a lock, a permit or a job is taken for (default 10s, or 100ms with --hazard)")
	set.DurationVar(&load.Hold, "hold", 0, "how long a client works while it holds a lock")
	set.Int64Var(&load.Limit, "limit", load.Limit, "hits that a limiter admits in a window, or a semaphore's permits if fewer than the clients")
	set.DurationVar(&load.Window, "window", load.Window, "a limiter's window")
	set.IntVarP(&load.Requests, "requests", "n", 0, "operations in one repeat, all clients together")
	set.DurationVar(&load.Duration, "duration", 0, "length of one repeat (default about 125ms: more in a close race or where the setting needs it)")
	set.IntVar(&load.Repeat, "repeat", load.Repeat, "how many repeats each strategy gets at each setting")
	set.DurationVar(&load.Warmup, "warmup", load.Warmup, "untimed load before a strategy's first repeat")
	set.Float64Var(&load.HazardRate, "hazard-rate", load.HazardRate, "share of round trips that an injected hazard strikes")
	set.BoolVar(&j.noExplore, "no-explore", false, "load only")
	set.BoolVar(&load.KeepHistories, "keep-histories", false, "save the history of every round, not only of a failing one in each repeat")
	set.DurationVar(&load.CheckTimeout, "check-timeout", load.CheckTimeout, "how long the check of one round may take before it is undecided")
}

// readLoadFlags completes the config from the flags that are not stored in it as they are.
func (j *job) readLoadFlags(cmd *cobra.Command) error {
	// To the harness 0 means the default, which nobody who types it wants.
	for _, name := range []string{"requests", "duration", "connections", "lease"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == flag.DefValue {
			return fmt.Errorf("--%s must be more than 0", name)
		}
	}
	load := j.config.Load
	load.Hazards, load.Distribution = j.chosenHazards(), strings.ToLower(load.Distribution)
	switch failover := slices.Contains(load.Hazards, history.Failover); {
	case j.noExplore && failover:
		return errors.New("--hazard failover is explored, not injected, so it cannot be used with --no-explore")
	case j.noExplore:
		j.config.Explore = nil
	case failover:
		j.config.Explore.Hazards = history.Hazards()
	}
	return nil
}

func parseShard(text string) (*results.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, badIndex := strconv.Atoi(before)
	count, badCount := strconv.Atoi(after)
	if badIndex != nil || badCount != nil {
		return nil, errors.New("write it as I/N, such as 0/3")
	}
	return &results.Shard{Index: index, Count: count}, nil
}
