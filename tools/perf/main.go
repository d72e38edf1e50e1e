//go:build unix

// Command perf measures atombench itself: its checker beside porcupine alone,
// and its load generator beside redis-benchmark. Run it on an idle machine.
//
//	go run ./tools/perf [section...]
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

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/suggest"
)

// lab is a server, a built bench and a scratch folder.
type lab struct {
	ctx        context.Context
	server     *server.Server
	bench, dir string
	folders    int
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
	{name: "run", measure: (*lab).wholeRuns},
	{name: "memory", measure: (*lab).longRun, slow: true},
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

func measure(wanted []string) (err error) {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return suggest.Unknown("section", name, names)
		}
	}
	l := &lab{ctx: context.Background()}
	if l.dir, err = os.MkdirTemp("", "atombench-perf"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(l.dir)) }()
	l.bench = filepath.Join(l.dir, "bench")
	if out, err := exec.CommandContext(l.ctx, "go", "build", "-o", l.bench, "github.com/atombench/atombench/cmd/bench").CombinedOutput(); err != nil {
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
