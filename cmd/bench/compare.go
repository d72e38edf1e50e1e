package main

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Fail if a new run is worse than an old one: the CI gate",
		Long: `Fail if a new run is worse than an old one. OLD and NEW are folders or result.json files.

Exit status 1 means a verdict that got worse, a cell or exploration that vanished,
more round trips, or goodput or p99 that is worse both significantly and by more
than --max-slowdown. Speed is judged against each run's calibration load, so the
runs may come from different machines. Exit status 3 means that something could
not be judged, and 2 that the runs cannot be compared.`,
		Example: `  bench compare runs/main runs/branch
  bench compare runs/main runs/branch --max-slowdown 35% --format markdown`,
		Args: needArgs(2, 2, "two runs, the old and the new"),
	}
	format := addFormatFlag(cmd, "table", "markdown", "json")
	maxSlowdown := percentFlag(20)
	cmd.Flags().Var(&maxSlowdown, "max-slowdown", "how much longer the same work may take")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		before, err := results.Load(args[0])
		if err != nil {
			return err
		}
		after, err := results.Load(args[1])
		if err != nil {
			return err
		}
		report, err := compare.Runs(before, after, float64(maxSlowdown)/100)
		if err != nil {
			return err
		}
		report.Folder = folderOf(args[1])
		write := map[string]func(io.Writer) error{"table": report.WriteTerminal, "markdown": report.WriteMarkdown, "json": report.WriteJSON}[format.name]
		if err := write(cmd.OutOrStdout()); err != nil {
			return err
		}
		return map[compare.Verdict]error{compare.Regression: exitStatus(exitBroken), compare.Undecided: exitStatus(exitUndecided)}[report.Verdict]
	}
	return cmd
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
