package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{Use: "bench", SilenceErrors: true, SilenceUsage: true}
	// -h is the host, as in redis-cli, so help has only its long form.
	root.PersistentFlags().Bool("help", false, "show this help")
	root.AddCommand(
		newListCommand(),
		newInitCommand(),
		// One line a subcommand.
		newReportCommand(),
		newCompareCommand(),
		newMergeCommand(),
		newCleanCommand(),
	)
	return root
}
