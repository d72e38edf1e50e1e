//go:build unix

package main

import (
	"encoding/csv"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/words"
)

const requests = "200000"

// sameKey is as long as the keys of a run.
var sameKey = server.DefaultPrefix + server.NewRunID() + ":work:{2.0}"

// login is the flags, the same for both programs, that reach the lab's server.
func (l *lab) login() []string {
	host, port, _ := net.SplitHostPort(l.server.Addr) // a private server's address is well formed
	return []string{"-h", host, "-p", port, "-a", l.server.Password}
}

func (l *lab) redisBenchmark(clients string, command []string) func() (float64, error) {
	return func() (float64, error) {
		args := append(append(l.login(), "--csv", "-c", clients, "-n", requests), command...)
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

func (l *lab) ours(strategy string, more ...string) func() (float64, error) {
	return func() (float64, error) {
		args := append([]string{"run", "--no-explore", "--repeat", "1", "-n", requests, "--strategy", strategy}, more...)
		run, _, err := l.run(append(args, l.login()...)...)
		if err != nil {
			return 0, err
		}
		return run.Cells[0].OpsPerSec, nil
	}
}

func (l *lab) besideRedisBenchmark() ([][]string, error) {
	rows := [][]string{{"Command", "Clients", "atombench", "redis-benchmark", "Ratio"}}
	for _, c := range []struct {
		strategy string
		command  []string
	}{
		{"counter/native", []string{"INCRBY", sameKey, "1"}},
		// Our run comes first, and loads the script.
		{"counter/lua", []string{"EVALSHA", builtIn("counter/lua").Scripts[0].SHA, "1", sameKey, "1"}},
	} {
		for _, load := range [][2]string{{"16", "16"}, {"64", "64"}, {"256", "256"}, {"64", "4"}} {
			clients, connections := load[0], load[1]
			rates, err := inTurn(l.ours(c.strategy, "-c", clients, "--connections", connections), l.redisBenchmark(clients, c.command))
			if err != nil {
				return nil, err
			}
			if connections != clients {
				clients += ", ours batched on " + connections + " connections"
			}
			rows = append(rows, []string{c.command[0], clients, words.Number(rates[0]), words.Number(rates[1]), times(rates[0] / rates[1])})
		}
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
		run, used, err := l.run(private(strings.Fields(command)...)...)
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
		run, used, err := l.run(private("run", "--strategy", "counter/lua", "--no-explore", "--repeat", "1", "--duration", duration)...)
		if err != nil {
			return nil, err
		}
		rows = append(rows, []string{duration, words.Count(run.Cells[0].CheckedOps), megabytes(used.Bytes)})
	}
	return rows, nil
}
