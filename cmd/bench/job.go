package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/merge"
	"github.com/atombench/atombench/results"
)

// job is what run, explore and compare share: their common flags, and the way from a config to a saved and printed run.
type job struct {
	config     harness.Config
	selection  selectionFlags
	connection connectionFlags
	format     *formatFlag
	hazards    []string
	out        string
	strict     bool
	noExplore  bool
	// saved is set once the run is in its folder.
	saved bool
	// args is the command line, for the record.
	args []string
}

func newJob(cmd *cobra.Command, args []string, hazardUsage string) *job {
	j := &job{config: harness.NewConfig(), args: args}
	j.selection.register(cmd)
	j.format = addFormatFlag(cmd)
	j.addFirstFlags(cmd, hazardUsage)
	return j
}

func (j *job) addFirstFlags(cmd *cobra.Command, hazardUsage string) {
	set := cmd.Flags()
	set.SortFlags = false
	set.StringSliceVar(&j.hazards, "hazard", nil, hazardUsage)
	complete(cmd, "hazard", history.HazardNames())
	set.BoolVar(&j.strict, "strict", false, "exit with 1 for a caveat too, such as a key that never expires")
	set.StringVar(&j.out, "out", "", "new or empty `folder` to save the run in (default a new one under runs/)")
}

// addLastFlags registers the flags that fewer users need, so that help lists them last.
func (j *job) addLastFlags(cmd *cobra.Command) {
	set, bounds := cmd.Flags(), &j.config.Explore.Bounds
	set.IntVar(&bounds.Depth, "depth", bounds.Depth, "how hard to search: twice the depth tries about twice as many scenarios and schedules")
	set.IntVar(&bounds.Preemptions, "preemptions", bounds.Preemptions, "how often an explored schedule may interrupt a client")
	set.IntVar(&bounds.Schedules, "max-schedules", bounds.Schedules, "most schedules to explore for one strategy and hazard")
	set.IntVar(&bounds.Commands, "max-commands", bounds.Commands, "most round trips in one explored operation, to catch loops")
	set.Uint64Var(&j.config.Seed, "seed", j.config.Seed, "seed of the traffic and of injected hazards")
	set.Lookup("seed").DefValue = "random"
	j.connection.register(set)
}

func (j *job) chosenHazards() (hazards []history.Hazard) {
	for _, name := range j.hazards {
		name = strings.ToLower(strings.TrimSpace(name))
		if name == "all" {
			hazards = append(hazards, harness.NewConfig().Explore.Hazards...)
		} else {
			hazards = append(hazards, history.Hazard(name))
		}
	}
	return hazards
}

// withDrivers makes run a command during which the programs of --driver are running.
func (j *job) withDrivers(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := j.selection.drivers.start(cmd.Context(), j.selection.commands)
		if err == nil {
			err = run(cmd, args)
		}
		return j.selection.drivers.stop(err)
	}
}

// addNodes also brings in their hazards, unless bench explore was told just which to try.
func (j *job) addNodes() {
	j.config.Server.Nodes = j.selection.nodes
	if x := j.config.Explore; j.selection.nodes != 0 && x != nil && (j.config.Load != nil || len(j.hazards) == 0 || slices.Contains(j.hazards, "all")) {
		x.Hazards = append(x.Hazards, history.NodeHazards()...)
	}
}

// command reproduces the run: it has the seed that was used, no secrets, and no --out, which is now taken.
func (j *job) command(cmd *cobra.Command) []string {
	args := merge.WithoutFlags(slices.Concat([]string{"bench"}, redacted(j.args)), "--out")
	if j.config.Load != nil && !cmd.Flags().Changed("seed") {
		args = append(args, "--seed", strconv.FormatUint(j.config.Seed, 10))
	}
	return args
}

// work is harness.Run, or the like.
type work func(context.Context, harness.Config) (*results.Run, error)

// execute does the work, and prints whatever finished, also after an error or an interrupt.
func (j *job) execute(cmd *cobra.Command, do work) error {
	run, dir, err := j.perform(cmd, do)
	if run == nil {
		return err
	}
	// A run that cannot be saved is still printed, so that nothing is lost.
	err = cmp.Or(err, j.format.render(cmd.OutOrStdout(), run, dir))
	if j.saved && j.format.name != "table" {
		fmt.Fprintln(cmd.ErrOrStderr(), "Saved in", dir)
	}
	return cmp.Or(err, statusOf(run))
}

// perform does the work, and saves whatever finished in dir. The run is nil if nothing was started.
func (j *job) perform(cmd *cobra.Command, do work) (run *results.Run, dir string, err error) {
	servers, err := j.connection.servers()
	if err != nil {
		return nil, "", err
	}
	j.config.Server, j.config.OtherServers = servers[0], servers[1:]
	j.addNodes()
	if err := j.config.Validate(); err != nil {
		return nil, "", err
	}
	j.config.OwnsProcess = true
	dir, err = folder.Create(j.out)
	if err != nil {
		return nil, "", err
	}
	defer folder.Release(dir)
	bar := newProgress(cmd.ErrOrStderr())
	j.config.Dir, j.config.Progress = dir, bar.show
	j.config.Checkpoint = func(run *results.Run) error {
		run.Command, run.Strict = j.command(cmd), j.strict
		nameFlags(run)
		analysis.Conclude(run)
		return run.Save(dir)
	}
	run, err = do(cmd.Context(), j.config)
	bar.clear()
	if run == nil {
		return nil, "", err
	}
	run.Command, run.Strict = j.command(cmd), j.strict
	nameFlags(run)
	saveErr := cmp.Or(saveRun(dir, run), j.selection.drivers.saveLogs(dir))
	j.saved = saveErr == nil
	return run, dir, cmp.Or(err, saveErr)
}
