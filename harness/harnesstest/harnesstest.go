// Package harnesstest holds a strategy to its claims from go test.
package harnesstest

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/text"
	"github.com/atombench/atombench/strategies"
)

// Config is a short run of these strategies on a private server: the program
// named by $ATOMBENCH_SERVER, or else redis-server or valkey-server on PATH.
func Config(list ...strategies.Strategy) harness.Config {
	config := harness.NewConfig(list...)
	config.Seed, config.Server.Binary = 1, os.Getenv("ATOMBENCH_SERVER")
	config.Load.Clients, config.Load.Repeat, config.Load.Warmup, config.Load.Duration = []int{16}, 1, 0, 200*time.Millisecond
	return config
}

// Check puts a strategy under a short load and explores it. The test fails,
// with the transcripts, unless every claim holds. A strategy that names no
// claims is held to contention, crash and expiry.
func Check(tb testing.TB, strategy strategies.Strategy) *results.Run {
	tb.Helper()
	strategy.Name = cmp.Or(strategy.Name, tb.Name())
	if len(strategy.Claims) == 0 {
		strategy.Claims = history.Essential()
	}
	return CheckConfig(tb, Config(strategy))
}

// CheckConfig is Check for a run of the caller's design.
func CheckConfig(tb testing.TB, config harness.Config) *results.Run {
	tb.Helper()
	run, err := harness.Run(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	if run.Standing().Verdict != checker.Pass {
		var report strings.Builder
		if err := text.WriteTerminal(&report, run, config.Dir); err != nil {
			tb.Fatal(err)
		}
		tb.Errorf("%s\n%s", run.Standing().Summary(), report.String())
	}
	return run
}
