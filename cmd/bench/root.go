package main

import (
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/atombench/atombench/harness"
)

// newRootCommand builds the commands. args is the command line, which runs record.
func newRootCommand(args []string, stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "bench",
		Short: "Which way of doing this on Redis is correct, and what does it cost?",
		Long: `atombench drives locks, counters, stock and rate limits through rival strategies on
a real Redis or Valkey, checks every operation that it timed, and shows what breaks each.

With no command it does "bench run". With no address it starts a private server.`,
		Example: `  bench
  bench explore --strategy lock/naive
  bench init lock && bench explore --recipe my-lock.yaml`,
		Version:       harness.BuildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// -h is the host, as in redis-cli, so help has only its long form.
	root.PersistentFlags().Bool("help", false, "show this help")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if args[len(args)-1] == "-h" {
			return cmd.Help() // with no host after it, help is what was meant
		}
		return flagError(err)
	})
	addRun(root, args)
	root.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	root.AddCommand(
		newRunCommand(args),
		newExploreCommand(args),
		newCheckCommand(),
		newListCommand(),
		newInitCommand(),
		newReportCommand(),
		newCompareCommand(args),
		newMergeCommand(),
		newCleanCommand(),
		newProbeCommand(),
	)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(bench completion bash)"
	}
	return root
}
