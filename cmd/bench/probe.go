package main

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/cmd/bench/internal/probe"
	"github.com/atombench/atombench/internal/suggest"
)

var probeFormats = map[string]func(*probe.Report, io.Writer) error{
	"table":    (*probe.Report).WriteTable,
	"markdown": (*probe.Report).WriteMarkdown,
	"json":     (*probe.Report).WriteJSON,
}

func newProbeCommand() *cobra.Command {
	var (
		connection connectionFlags
		format     string
	)
	formats := slices.Sorted(maps.Keys(probeFormats))
	cmd := &cobra.Command{
		Use:   "probe [TOPIC[/PROBE]...]",
		Short: "Show how this server treats transactions, scripts and pipelines",
		Long: `Run short live experiments. Each shows what was sent, what came back, and what
follows for an application.

The topics are transactions, scripts, script-cache, long-scripts, pipelines and
cluster. Probes that would disturb a server run on a private one only. On your
own server the others write under --prefix, and remove what they wrote.

Exits 3 if a probe got replies that it cannot interpret, or all were skipped.`,
		Example: `  bench probe
  bench probe transactions scripts/time
  bench probe -u redis://localhost:6379 --format markdown`,
		ValidArgs: probe.Names(),
		RunE: func(cmd *cobra.Command, names []string) error {
			write, known := probeFormats[strings.ToLower(format)]
			if !known {
				return suggest.Unknown("format", format, formats)
			}
			probes, err := probe.Select(names)
			if err != nil {
				return err
			}
			srv, err := connection.open(cmd.Context())
			if err != nil {
				return err
			}
			defer srv.Close()
			target := probe.Target{Server: srv, Prefix: connection.prefix, Binary: connection.binary(), AllowEviction: connection.allowEviction}
			report, err := probe.Run(cmd.Context(), target, probes)
			if len(report.Findings) > 0 {
				err = cmp.Or(err, write(report, cmd.OutOrStdout()))
			}
			if err == nil && (report.Count(probe.Unexpected) > 0 || report.Count(probe.Observed) == 0) {
				return exitStatus(exitUndecided)
			}
			return err
		},
	}
	connection.register(cmd.Flags())
	connection.hide("allow-unrehearsed")
	cmd.Flags().StringVar(&format, "format", "table", "what to print: "+strings.Join(formats, ", "))
	return cmd
}
