package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/results/compare"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
)

// recipeRepeats shows a tenth more of the server's CPU, in under 20 seconds.
const recipeRepeats = 24

func isRecipe(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// compareRecipes times and explores both recipes in one run, and saves it.
func (j *job) compareRecipes(cmd *cobra.Command, oldPath, newPath string, margins compare.Margins) (*compare.Report, error) {
	if err := j.readLoadFlags(cmd); err != nil {
		return nil, err
	}
	before, err := recipe.Load(oldPath)
	if err != nil {
		return nil, err
	}
	after, err := recipe.Load(newPath)
	if err != nil {
		return nil, err
	}
	if before.Workload != after.Workload {
		return nil, fmt.Errorf("the recipes cannot be compared: %s is for %s, and %s for %s", oldPath, before.Workload, newPath, after.Workload)
	}
	before.Name += "#old"
	j.config.Strategies = []strategies.Strategy{before, after}
	run, dir, err := j.perform(cmd, harness.Run)
	if j.saved {
		fmt.Fprintln(cmd.ErrOrStderr(), "Saved in", dir)
	}
	if err != nil {
		return nil, err
	}
	report, err := compare.Rivals(run, before.Name, after.Name, margins)
	if err != nil {
		return nil, err
	}
	report.Folder = dir
	return report, nil
}
