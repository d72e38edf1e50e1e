package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
)

func counterRecipe(t *testing.T, lua string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.yaml")
	text := fmt.Sprintf("name: mine\nworkload: counter\nops:\n  add: {lua: %q, keys: [$key], args: [$arg], value: reply}\n", lua)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCompareRecipesOfOneName(t *testing.T) {
	const add = "return redis.call('INCRBY', KEYS[1], ARGV[1])"
	for kind, lua := range map[compare.Kind]string{
		compare.KindCommands: "redis.call('EXISTS', KEYS[1]) " + add,
		compare.KindVerdict:  add + " + 1",
	} {
		// The margins leave nothing that is timed a say.
		line, _ := private(t, fmt.Sprintf("compare %s %s -c 4 -n 200 --repeat 8 --warmup 0 --no-explore --max-slowdown 1e6%% --max-cpu 1e6%% --format json",
			counterRecipe(t, add), counterRecipe(t, lua)))
		status, stdout, stderr := invoke(t, line)
		var report compare.Report
		if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != exitBroken || len(report.Regressions) != 1 || report.Regressions[0].Kind != kind {
			t.Errorf("%s: exit %d, %s%s", kind, status, stdout, stderr)
		}
	}
}

func TestSeveralServersInOneRun(t *testing.T) {
	// One strategy needs a command that the first server lacks.
	full, lacking := redistest.Start(t), redistest.Start(t, "--rename-command", "MULTI", "")
	dir := filepath.Join(t.TempDir(), "run")
	status, stdout, stderr := invoke(t, fmt.Sprintf("run --strategy counter/multi,counter/native -c 4 -n 200 --repeat 1 --depth 1 --out %s -u redis://:%s@%s -u redis://:%s@%s",
		dir, lacking.Password, lacking.Addr, full.Password, full.Addr))
	run, err := results.Load(dir)
	if status != 0 || err != nil || len(run.Servers) != 2 || len(run.Cells) != 4 || !strings.Contains(stdout, "\nserver ") || strings.Contains(stdout, full.Password) {
		t.Fatalf("exit %d, %v: %s%s", status, err, stdout, stderr)
	}
	for i, c := range run.Cells {
		if c.Server != run.ServerAt(i/2) || (c.Verdict == checker.Skipped) != (i == 0) {
			t.Errorf("%s on %s: %s", c.Name(), c.Server, c.Verdict)
		}
	}
	if !slices.ContainsFunc(run.Explorations, func(e results.Exploration) bool {
		return e.Strategy == "multi" && e.Verdict == checker.Pass && e.Server == run.ServerAt(1)
	}) {
		t.Errorf("multi was not explored where it can run: %+v", run.Explorations)
	}
}
