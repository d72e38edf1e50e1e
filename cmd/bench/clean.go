package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/atombench/atombench/internal/server"
)

func newCleanCommand() *cobra.Command {
	var (
		connection connectionFlags
		force      bool
	)
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove what a killed run left on your server",
		Long: `Remove the keys and function libraries that a killed run left on your server.

Give the --prefix and database that the run used. Only names that hold a run id
are removed, so your own keys are safe even under the same prefix. A run that is
still going is left alone, unless you add --force.`,
		Example: `  bench clean -u redis://localhost:6379
  bench clean -h staging --prefix team:bench:`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			address, err := connection.address()
			if err != nil {
				return err
			}
			if address == nil {
				return errors.New("name the server to clean with -u, -h, -p or -s: a private server leaves nothing behind")
			}
			srv, err := server.Connect(cmd.Context(), *address)
			if err != nil {
				return err
			}
			defer srv.Close()
			return cleanServer(cmd.OutOrStdout(), srv, connection.prefix, force)
		},
	}
	connection.register(cmd.Flags())
	connection.hide("server-bin", "allow-eviction", "allow-unrehearsed")
	cmd.Flags().BoolVar(&force, "force", false, "also remove what belongs to runs that are, or may be, still going")
	return cmd
}

func cleanServer(out io.Writer, srv *server.Server, prefix string, force bool) error {
	runs, err := srv.Runs(prefix)
	if err != nil {
		return fmt.Errorf("cannot look for runs on %s: %w", srv, err)
	}
	if len(runs) == 0 {
		fmt.Fprintf(out, "Nothing to remove: no run has keys under %q on %s.\n", prefix, srv)
	}
	for _, run := range runs {
		switch {
		case run.State == server.Going && !force:
			fmt.Fprintf(out, "Run %s: still going, so left alone.\n", run.ID)
		case run.State == server.Elsewhere && !force:
			fmt.Fprintf(out, "Run %s: has functions but no keys under %q, so left alone. Give its --prefix and database, or --force.\n", run.ID, prefix)
		default:
			keys, libraries, err := srv.DeleteRun(prefix, run.ID)
			if err != nil {
				return fmt.Errorf("cannot remove run %s: %w", run.ID, err)
			}
			fmt.Fprintf(out, "Run %s: removed %s and %s.\n", run.ID, english.Plural(keys, "key", ""), english.Plural(libraries, "function library", ""))
		}
	}
	return nil
}
