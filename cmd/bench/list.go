package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func newListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [WORKLOAD[/STRATEGY]]",
		Short: "List workloads, strategies and claims, or show a strategy's commands and Lua",
		Long: `With no name, list every workload with its strategies and the hazards that each claims to survive.
With a name, show the commands that are sent and the Lua that is run.`,
		Example: `  bench list
  bench list stock
  bench list lock/lua`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, w := range workloads.Names() {
				names = append(names, w)
				for _, s := range builtIns(w, true) {
					names = append(names, w+"/"+s.Name)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listCatalogue(cmd.OutOrStdout())
			}
			return listCode(cmd.OutOrStdout(), args[0])
		},
	}
}

func listCatalogue(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, w := range workloads.All() {
		fmt.Fprintf(table, "%s\n  %s\n\n", w.Name, w.Summary)
		for _, s := range builtIns(w.Name, true) {
			fmt.Fprintf(table, "  %s\t%s\n  \tclaims %s\n", s.Name, s.Summary, claimsInWords(s.Claims))
			for _, need := range s.Requirements() {
				fmt.Fprintf(table, "  \tneeds %s\n", need)
			}
		}
		fmt.Fprintln(table)
	}
	custom := workloads.Custom(nil, false, nil)
	fmt.Fprintf(table, "%s\n  %s; bench init custom writes a recipe\n\n", custom.Name, custom.Summary)
	fmt.Fprintln(table, "hazards")
	for _, hazard := range history.Hazards() {
		fmt.Fprintf(table, "  %s\t%s\n", hazard, hazard.Meaning())
	}
	fmt.Fprintln(table, "\nhazards with --nodes")
	for _, hazard := range history.NodeHazards() {
		fmt.Fprintf(table, "  %s\t%s\n", hazard, hazard.Meaning())
	}
	fmt.Fprintln(table, "\nA claim is what a strategy should survive; bench explore puts it to the test.")
	fmt.Fprintln(table, "For commands and Lua: bench list WORKLOAD/STRATEGY")
	return table.Flush()
}

// claimsInWords names the hazards left out, which are fewer and say more.
func claimsInWords(claims []history.Hazard) string {
	if len(claims) == 0 {
		return "nothing"
	}
	var others []string
	for _, hazard := range history.Hazards() {
		if !slices.Contains(claims, hazard) {
			others = append(others, string(hazard))
		}
	}
	return "every hazard but " + strings.Join(others, ", ")
}

func listCode(out io.Writer, name string) error {
	workloadName, strategyName, _ := strings.Cut(name, "/")
	w, err := workloads.Find(workloadName)
	if err != nil {
		return err
	}
	var known []string
	shown := map[string]bool{}
	for _, s := range builtIns(w.Name, true) {
		known = append(known, s.Name)
		if strategyName == "" || strings.EqualFold(s.Name, strategyName) {
			printCode(out, w, s, shown)
		}
	}
	if strategyName != "" && !slices.Contains(known, strings.ToLower(strategyName)) {
		return suggest.Unknown(w.Name+" strategy", strategyName, known)
	}
	return nil
}

// printCode leaves out the scripts whose SHA is in shown, and adds the others to it.
func printCode(out io.Writer, w *workloads.Workload, s strategies.Strategy, shown map[string]bool) {
	fmt.Fprintf(out, "%s/%s: %s\nclaims %s\n", w.Name, s.Name, s.Summary, claimsInWords(s.Claims))
	for _, need := range s.Requirements() {
		fmt.Fprintln(out, "needs", need)
	}
	fmt.Fprintln(out, "\nCommands, a line for each round trip:")
	for _, op := range w.OpNames() {
		if sends, ok := s.Commands[op]; ok {
			fmt.Fprintf(out, "  %s\n    %s\n", op, strings.ReplaceAll(sends, "\n", "\n    "))
		}
	}
	for _, script := range s.Scripts {
		if !shown[script.SHA] {
			shown[script.SHA] = true
			// The source stands alone and unindented, so that it can be copied as it is.
			fmt.Fprintf(out, "\n%s (SHA %s):\n\n%s", script.Name, script.SHA, script.Source)
		}
	}
	fmt.Fprintln(out)
}
