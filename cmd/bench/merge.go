package main

import (
	"fmt"
	"math"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/merge"
	"github.com/atombench/atombench/results"
)

func newMergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge RUN...",
		Short: "Join the shards of one run",
		Long: `Join the shards of one run, each made with --shard I/N, into a run of its own.

Histograms and counts add up exactly, goodput adds, and the worst verdict stands.
A shard that is missing, repeated or from another run is an error. The exit
status is that of the whole run.`,
		Example: "  bench merge runs/shard-0 runs/shard-1 runs/shard-2 --out runs/all",
		Args:    needArgs(1, math.MaxInt, "every shard of a run: their folders or result.json files"),
	}
	format := addFormatFlag(cmd)
	out := cmd.Flags().String("out", "", "the `folder` for the joined run (default: a new one under runs/)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		parts, err := loadShards(args)
		if err != nil {
			return err
		}
		dir, err := folder.Create(*out)
		if err != nil {
			return err
		}
		defer folder.Release(dir)
		run, err := mergeInto(dir, parts)
		if err != nil {
			return err
		}
		if err := format.render(cmd.OutOrStdout(), run, dir); err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Saved in", dir)
		return statusOf(run)
	}
	return cmd
}

// loadShards refuses what cannot be merged, before a folder is made for it.
func loadShards(shards []string) ([]merge.Part, error) {
	parts := make([]merge.Part, len(shards))
	for i, shard := range shards {
		run, err := results.Load(shard)
		if err != nil {
			return nil, err
		}
		parts[i] = merge.Part{Run: run, Name: shard}
	}
	return parts, merge.Check(parts)
}

func mergeInto(dir string, parts []merge.Part) (*results.Run, error) {
	for i, part := range parts {
		path, err := pathFrom(dir, folderOf(part.Name))
		if err != nil {
			return nil, err
		}
		parts[i].Folder = filepath.ToSlash(path)
	}
	run, err := merge.Shards(parts)
	if err != nil {
		return nil, err
	}
	return run, saveRun(dir, run)
}

// pathFrom is filepath.Rel for paths of which either may be absolute.
func pathFrom(base, target string) (path string, err error) {
	if base, err = filepath.Abs(base); err != nil {
		return "", err
	}
	if target, err = filepath.Abs(target); err != nil {
		return "", err
	}
	return filepath.Rel(base, target)
}
