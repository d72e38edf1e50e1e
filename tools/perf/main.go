//go:build unix

// Command perf measures atombench itself: its checker beside porcupine alone,
// and its load generator beside redis-benchmark. Run it on an idle machine.
//
//	go run ./tools/perf [--old BINARY] [--runs N] [section...]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/suggest"
)

// lab is a server, a built bench and a scratch folder.
type lab struct {
	ctx    context.Context
	server *server.Server
	// old is an older bench to show beside this one, or empty.
	bench, old binary
	dir        string
	folders    int
	// runs is how often the sections on steadiness repeat their command.
	runs int
}

// binary is the path of a bench.
type binary string

func (l *lab) binaries() []binary { return lo.Compact([]binary{l.bench, l.old}) }

// withOld makes a heading row, with each figure once more for the older bench.
func (l *lab) withOld(first []string, figures ...string) []string {
	heading := slices.Concat(first, figures)
	if l.old == "" {
		return heading
	}
	return append(heading, lo.Map(figures, func(figure string, _ int) string { return figure + " (old)" })...)
}

// section is one table. It returns the heading row first.
type section struct {
	name    string
	measure func(*lab) ([][]string, error)
	// slow sections only run when they are named.
	slow bool
}

var sections = []section{
	{name: "checker", measure: (*lab).besidePorcupine},
	{name: "hard", measure: (*lab).hardCases},
	{name: "workloads", measure: (*lab).everyWorkload},
	{name: "scale", measure: (*lab).scale},
	{name: "load", measure: (*lab).besideRedisBenchmark},
	{name: "batched", measure: (*lab).besidePipelining},
	{name: "explore", measure: (*lab).exploration},
	{name: "commands", measure: (*lab).everyCommand},
	{name: "run", measure: (*lab).wholeRuns},
	{name: "memory", measure: (*lab).longRun, slow: true},
	{name: "steady", measure: (*lab).steadiness, slow: true},
	{name: "gate", measure: (*lab).gate, slow: true},
}

func main() {
	log.SetFlags(0)
	do := measure
	if len(os.Args) > 1 && os.Args[1] == peakMode {
		do = reportPeak
	}
	if err := do(os.Args[1:]); err != nil {
		log.Fatal("perf: ", err)
	}
}

func measure(args []string) (err error) {
	flags := pflag.NewFlagSet("perf", pflag.ExitOnError)
	old := flags.String("old", "", "an older bench `binary` to show beside this one")
	runs := flags.Int("runs", 10, "how often steady and gate repeat their command; the others take at most 5 samples")
	_ = flags.Parse(args) // it exits on an error
	wanted := flags.Args()
	if *runs < 1 {
		return errors.New("--runs must be 1 or more")
	}
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return suggest.Unknown("section", name, names)
		}
	}
	l := &lab{ctx: context.Background(), old: binary(*old), runs: *runs}
	if l.dir, err = os.MkdirTemp("", "atombench-perf"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(l.dir)) }()
	l.bench = binary(filepath.Join(l.dir, "bench"))
	if out, err := exec.CommandContext(l.ctx, "go", "build", "-o", string(l.bench), "github.com/atombench/atombench/cmd/bench").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	if l.server, err = server.Start(l.ctx, server.Options{Binary: os.Getenv("ATOMBENCH_SERVER")}); err != nil {
		return err
	}
	defer l.server.Close()
	fmt.Println(l.server.Name, l.server.Version)
	for _, s := range sections {
		if slices.Contains(wanted, s.name) || len(wanted) == 0 && !s.slow {
			if err := l.print(s); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func (l *lab) print(s section) error {
	rows, err := s.measure(l)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\n\n", s.name)
	table := tablewriter.NewTable(os.Stdout, tablewriter.WithRenderer(renderer.NewMarkdown()), tablewriter.WithHeaderAutoFormat(tw.Off))
	table.Header(rows[0])
	if err := table.Bulk(rows[1:]); err != nil {
		return err
	}
	return table.Render()
}

func (l *lab) newFolder() string {
	l.folders++
	return filepath.Join(l.dir, fmt.Sprint(l.folders))
}
