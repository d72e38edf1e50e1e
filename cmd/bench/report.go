package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/charts"
	"github.com/atombench/atombench/results/text"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Render a saved run again, with no server",
		Long: `Render a saved run again, with no server. RUN is a run's folder or its result.json.

The exit status is 0 whenever the run could be rendered, whatever it found.`,
		Example: `  bench report runs/first
  bench report runs/first --format markdown --charts images > post.md
  bench report runs/first --format junit > junit.xml`,
		Args: needArgs(1, 1, "one run: its folder or its result.json"),
	}
	format := addFormatFlag(cmd)
	chartDir := cmd.Flags().String("charts", "", "also write each chart into this `folder`, as SVG and PNG; Markdown then links them")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := results.Load(args[0])
		if err != nil {
			return err
		}
		var images []text.Image
		if *chartDir != "" {
			files, err := charts.WriteFiles(*chartDir, run)
			if err != nil {
				return err
			}
			for _, file := range files {
				images = append(images, text.Image{Workload: file.Workload, Title: file.Title, Caption: file.Caption, Path: file.PNG})
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s to %s\n", words.Plural(len(files), "chart"), *chartDir)
		}
		return format.render(cmd.OutOrStdout(), run, folderOf(args[0]), images...)
	}
	return cmd
}

// folderOf is the folder of a run that is named by its folder or by its result file.
func folderOf(run string) string { return filepath.Dir(results.Locate(run)) }

// needArgs says what the arguments are for, where cobra would only count them.
func needArgs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s; got %s", cmd.Name(), what, words.Plural(len(args), "argument"))
		}
		return nil
	}
}
