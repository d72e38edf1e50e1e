package acceptance_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"github.com/atombench/atombench/harness/driver"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func needLibraries(t *testing.T) {
	t.Helper()
	if os.Getenv("ATOMBENCH_LIBRARIES") == "" {
		t.Skip("it needs Node, Python and their packages: see test_real_drivers in .ci/run")
	}
	t.Parallel()
}

func TestRealLibraries(t *testing.T) {
	needLibraries(t)
	const node = "node ../examples/drivers/node/"
	for command, want := range map[string]labels{
		node + "ioredis.js incr":          {history.Contention: "ok", history.Resend: "counted twice"},
		node + "node-redis.js incr":       {history.Contention: "ok", history.Resend: "ok"},
		node + "ioredis.js watch":         {history.Contention: "ok", history.Reconnect: "lost update"},
		node + "node-redis.js watch":      {history.Contention: "ok", history.Reconnect: "ok"},
		node + "rate-limiter-flexible.js": {history.Contention: "ok", history.Resend: "false refusal"},

		"python3 ../examples/drivers/python/redis_py_lock.py": {history.Contention: "ok", history.Expiry: "ok", history.ScriptFlush: "ok"},
	} {
		t.Run(filepath.Base(command), func(t *testing.T) {
			t.Parallel()
			// The usual depth finds the worst harm. Less will do to show that there is none.
			depth := "4"
			if !slices.ContainsFunc(slices.Collect(maps.Values(want)), func(label string) bool { return label != "ok" }) {
				depth = "2"
			}
			exploreUnder(t, command, want, "--depth", depth)
		})
	}
}

func TestStarterDrivers(t *testing.T) {
	needLibraries(t)
	type starter struct{ workload, language, program string }
	var starters []starter
	for _, workload := range workloads.Names() {
		if _, _, err := driver.Starter(workload, "node"); err == nil {
			starters = append(starters, starter{workload: workload, language: "node", program: "node"})
		}
	}
	starters = append(starters, starter{workload: starters[0].workload, language: "python", program: "python3"})
	for _, c := range starters {
		t.Run(c.workload+" in "+c.language, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "my driver")
			if out, err := exec.CommandContext(t.Context(), filepath.Join(programs, "bench"), "init", c.workload, "--lang", c.language, file).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			exploreUnder(t, shellescape.QuoteCommand([]string{c.program, file}), labels{history.Crash: "ok", history.Resend: "ok"}, "--depth", "1").expect(t, 0)
		})
	}
}
