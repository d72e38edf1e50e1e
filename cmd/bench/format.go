package main

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/export"
	"github.com/atombench/atombench/results/page"
	"github.com/atombench/atombench/results/text"
)

// runFormats are the ways to print a run. The first is the default.
var runFormats = []string{"table", "markdown", "json", "csv", "benchstat", "junit", "html", "hdr"}

// formatFlag is --format. A wrong name is refused as the flags are parsed, before any work is done.
type formatFlag struct {
	name    string
	choices []string
	verbose bool
}

// addFormatFlag gives a command its --format: one of choices, or with none, any of runFormats and --verbose.
func addFormatFlag(cmd *cobra.Command, choices ...string) *formatFlag {
	f := &formatFlag{}
	if len(choices) == 0 {
		choices = runFormats
		cmd.Flags().BoolVar(&f.verbose, "verbose", false, "print the whole report on the terminal: every table and every failing schedule")
	}
	f.name, f.choices = choices[0], choices
	cmd.Flags().Var(f, "format", "what to print: "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // fails only without the flag
	return f
}

func (f *formatFlag) String() string { return f.name }

func (*formatFlag) Type() string { return "format" }

func (f *formatFlag) Set(name string) error {
	if !slices.Contains(f.choices, strings.ToLower(name)) {
		return suggest.Unknown("format", name, f.choices)
	}
	f.name = strings.ToLower(name)
	return nil
}

// render prints a run that is saved in dir. Only Markdown links the images.
func (f *formatFlag) render(w io.Writer, run *results.Run, dir string, images ...text.Image) error {
	switch f.name {
	case "markdown":
		return text.WriteMarkdown(w, run, dir, images...)
	case "json":
		analysis.Conclude(run)
		return run.WriteJSON(w)
	case "csv":
		return export.WriteCSV(w, run)
	case "benchstat":
		return export.WriteBenchstat(w, run)
	case "junit":
		return export.WriteJUnit(w, run)
	case "html":
		return page.Write(w, run)
	case "hdr":
		return export.WriteHDR(w, run)
	}
	if f.verbose {
		return text.WriteVerbose(w, run, dir)
	}
	return text.WriteTerminal(w, run, dir)
}

// saveRun writes result.json and report.html into the run's folder.
func saveRun(dir string, run *results.Run) error {
	if err := run.Save(dir); err != nil {
		return err
	}
	return folder.WriteFile(filepath.Join(dir, "report.html"), func(w io.Writer) error { return page.Write(w, run) })
}

// statusOf is nil when every claim held, and otherwise the exit status.
func statusOf(run *results.Run) error { return statusFor(run.Standing().Verdict) }

func statusFor(verdict checker.Verdict) error {
	return map[checker.Verdict]error{
		checker.Violation: exitStatus(exitBroken),
		checker.Undecided: exitStatus(exitUndecided),
	}[verdict]
}
