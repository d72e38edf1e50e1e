//go:build unix

package main

import (
	"encoding/csv"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/words"
)

const (
	requests = "200000"
	// batchedRequests last about as long as those do unbatched.
	batchedRequests = "1000000"
)

// sameKey is as long as the keys of a run.
var sameKey = server.DefaultPrefix + server.NewRunID() + ":work:{2.0}"

// login is the flags, the same for both programs, that reach the lab's server.
func (l *lab) login() []string {
	host, port, _ := net.SplitHostPort(l.server.Addr) // a private server's address is well formed
	return []string{"-h", host, "-p", port, "-a", l.server.Password}
}

func (l *lab) redisBenchmark(command []string, flags ...string) func() (float64, error) {
	return func() (float64, error) {
		args := slices.Concat(l.login(), []string{"--csv"}, flags, command)
		out, err := exec.CommandContext(l.ctx, "redis-benchmark", args...).Output()
		if err != nil {
			return 0, fmt.Errorf("redis-benchmark: %w", err)
		}
		rows, err := csv.NewReader(strings.NewReader(string(out))).ReadAll()
		if err != nil || len(rows) < 2 {
			return 0, fmt.Errorf("redis-benchmark printed %q", out)
		}
		return strconv.ParseFloat(rows[1][1], 64)
	}
}

func (l *lab) ours(b binary, strategy string, more ...string) func() (float64, error) {
	return func() (float64, error) {
		args := append([]string{"run", "--no-explore", "--repeat", "1", "--strategy", strategy}, more...)
		run, _, err := l.run(b, append(args, l.login()...)...)
		if err != nil {
			return 0, err
		}
		return run.Cells[0].OpsPerSec, nil
	}
}

// likeness is a strategy with the one command that it sends. Our run comes first, and loads the script.
type likeness struct {
	strategy string
	command  []string
}

func likenesses() []likeness {
	return []likeness{
		{strategy: "counter/native", command: []string{"INCRBY", sameKey, "1"}},
		{strategy: "counter/lua", command: []string{"EVALSHA", builtIn("counter/lua").Scripts[0].SHA, "1", sameKey, "1"}},
	}
}

// beside is a row of rates: redis-benchmark's, and then each binary's with its ratio to that.
func (l *lab) beside(c likeness, ourFlags, theirFlags []string) ([]string, error) {
	var measurements []func() (float64, error)
	for _, b := range l.binaries() {
		measurements = append(measurements, l.ours(b, c.strategy, ourFlags...))
	}
	rates, err := l.inTurn(append(measurements, l.redisBenchmark(c.command, theirFlags...))...)
	if err != nil {
		return nil, err
	}
	theirs := rates[len(rates)-1]
	row := []string{words.Number(theirs)}
	for _, rate := range rates[:len(rates)-1] {
		row = append(row, words.Number(rate), times(rate/theirs))
	}
	return row, nil
}

func (l *lab) besideRedisBenchmark() ([][]string, error) {
	rows := [][]string{l.withOld([]string{"Command", "Clients", "redis-benchmark"}, "atombench", "Ratio")}
	for _, c := range likenesses() {
		for _, clients := range []string{"16", "64", "256"} {
			flags := []string{"-c", clients, "-n", requests}
			row, err := l.beside(c, flags, flags)
			if err != nil {
				return nil, err
			}
			rows = append(rows, append([]string{c.command[0], clients}, row...))
		}
	}
	return rows, nil
}

// besidePipelining gives both programs four connections, with 16 commands in flight on each.
func (l *lab) besidePipelining() ([][]string, error) {
	rows := [][]string{l.withOld([]string{"Command", "redis-benchmark -c 4 -P 16"}, "atombench -c 64 --connections 4", "Ratio")}
	for _, c := range likenesses() {
		row, err := l.beside(c, []string{"-c", "64", "--connections", "4", "-n", batchedRequests}, []string{"-c", "4", "-P", "16", "-n", batchedRequests})
		if err != nil {
			return nil, err
		}
		rows = append(rows, append([]string{c.command[0]}, row...))
	}
	return rows, nil
}

func private(args ...string) []string {
	if binary := os.Getenv("ATOMBENCH_SERVER"); binary != "" {
		return append(args, "--server-bin", binary)
	}
	return args
}

func (l *lab) wholeRuns() ([][]string, error) {
	rows := [][]string{{"Command", "Time", "Checking and saving", "Exploring", "Peak memory"}}
	for _, command := range []string{"run", "run --strategy counter/lua -n 1000000 --repeat 1 --no-explore", "explore --workload all"} {
		run, used, err := l.run(l.bench, private(strings.Fields(command)...)...)
		if err != nil {
			return nil, err
		}
		// What follows the run's own end is writing the result and the report.
		saving := run.Time.Checking + used.Time - run.Time.Total
		rows = append(rows, []string{"`bench " + command + "`", words.Duration(used.Time),
			words.Percent(float64(saving) / float64(used.Time)), words.Duration(run.Time.Exploring), megabytes(used.Bytes)})
	}
	return rows, nil
}

func (l *lab) longRun() ([][]string, error) {
	rows := [][]string{{"Duration", "Operations checked", "Peak memory"}}
	for _, duration := range []string{"1m", "10m"} {
		run, used, err := l.run(l.bench, private("run", "--strategy", "counter/lua", "--no-explore", "--repeat", "1", "--duration", duration)...)
		if err != nil {
			return nil, err
		}
		rows = append(rows, []string{duration, words.Count(run.Cells[0].CheckedOps), megabytes(used.Bytes)})
	}
	return rows, nil
}
