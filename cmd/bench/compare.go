package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
)

func newCompareCommand(args []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Fail if a new recipe or run is worse than an old one: the CI gate",
		Long: `Fail if NEW is worse than OLD.

Given two recipes (.yaml or .yml), it explores both and times them in one run, in
which they alternate. Given two saved runs (folders or result.json files), it needs
no server, and takes only --format and --max-slowdown.

Exit status 1 means a verdict that got worse, a result that vanished, more round
trips, or goodput or p99 that is worse both significantly and by more than
--max-slowdown. For recipes it also means more server CPU, or more commands inside
scripts. Exit status 3 means that something could not be judged, and 2 that the two
cannot be compared.`,
		Example: `  bench compare main/lock.yaml branch/lock.yaml
  bench compare runs/main runs/branch --max-slowdown 35% --format markdown`,
		Args: needArgs(2, 2, "two recipes or two runs, the old and the new"),
	}
	format := addFormatFlag(cmd, "table", "markdown", "json")
	maxSlowdown, maxCPU := percentFlag(20), percentFlag(5)
	cmd.Flags().Var(&maxSlowdown, "max-slowdown", "how much longer the same work may take")
	cmd.Flags().Var(&maxCPU, "max-cpu", "how much more of the server's CPU an operation may take")
	j := &job{config: harness.NewConfig(), args: args}
	j.config.Load.Repeat = recipeRepeats
	j.addFirstFlags(cmd, injectUsage)
	j.addLoadFlags(cmd)
	j.addLastFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		margins := compare.Margins{Slowdown: float64(maxSlowdown) / 100, CPU: float64(maxCPU) / 100}
		var report *compare.Report
		var err error
		switch {
		case isRecipe(paths[0]) != isRecipe(paths[1]):
			err = errors.New("give two recipes or two saved runs, not one of each")
		case isRecipe(paths[0]):
			report, err = j.compareRecipes(cmd, paths[0], paths[1], margins)
		default:
			report, err = compareRuns(cmd, paths[0], paths[1], margins.Slowdown)
		}
		if err != nil {
			return err
		}
		write := map[string]func(io.Writer) error{"table": report.WriteTerminal, "markdown": report.WriteMarkdown, "json": report.WriteJSON}[format.name]
		if err := write(cmd.OutOrStdout()); err != nil {
			return err
		}
		return map[compare.Verdict]error{compare.Regression: exitStatus(exitBroken), compare.Undecided: exitStatus(exitUndecided)}[report.Verdict]
	}
	return cmd
}

func compareRuns(cmd *cobra.Command, oldPath, newPath string, maxSlowdown float64) (*compare.Report, error) {
	var stray string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "format" && flag.Name != "max-slowdown" {
			stray = flag.Name
		}
	})
	if stray != "" {
		return nil, fmt.Errorf("--%s is for comparing two recipes, and these are saved runs", stray)
	}
	before, err := results.Load(oldPath)
	if err != nil {
		return nil, err
	}
	after, err := results.Load(newPath)
	if err != nil {
		return nil, err
	}
	report, err := compare.Runs(before, after, maxSlowdown)
	if err != nil {
		return nil, err
	}
	report.Folder = folderOf(newPath)
	return report, nil
}

// percentFlag insists on its sign, since a bare 0.5 could be either a half or half a percent.
type percentFlag float64

func (p *percentFlag) String() string { return strconv.FormatFloat(float64(*p), 'f', -1, 64) + "%" }

func (*percentFlag) Type() string { return "percent" }

func (p *percentFlag) Set(text string) error {
	number, signed := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(percent >= 0) || math.IsInf(percent, 0) || (!signed && percent != 0) {
		return errors.New("give a percentage of 0 or more with its sign, such as 20%")
	}
	*p = percentFlag(percent)
	return nil
}
