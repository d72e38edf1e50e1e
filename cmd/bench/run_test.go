package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
)

// invoke runs a command line that has no quotes in it.
func invoke(t *testing.T, line string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	status = execute(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

// private adds what keeps a run on the tests' server and out of the source tree.
func private(t *testing.T, line string) (full, dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "run")
	return fmt.Sprintf("%s --server-bin %s --out %s", line, redistest.Binary(t), dir), dir
}

func TestBadUsageIsOneLineAndExit2(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed := listener.Addr().String()
	listener.Close()
	guarded := redistest.Start(t).Addr
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"run --workload countr":                  `unknown workload "countr"; did you mean "counter"?`,
		"--strategy wach":                        `unknown strategy "wach"; did you mean "watch"?`,
		"run --workload lock --strategy multi":   `the strategy "multi" is for counter and fixed-window, which --workload leaves out`,
		"explore --hazard crsh":                  `did you mean "crash"?`,
		"run -c 0":                               "--clients must be from 1",
		"run -c 4,4":                             "--clients lists 4 twice",
		"run -n 0":                               "--requests must be more than 0",
		"run -n 5 --duration 1s":                 "give one",
		"run --lease 49ms":                       "--lease must be from 50ms",
		"run --reads NaN":                        "--reads must be from 0 to 1",
		"run --shard 3/3":                        "counted from 0",
		"run --hazard failover --no-explore":     "--no-explore",
		"run --server-bin /no/such/server":       "/no/such/server",
		"run -u redis://" + closed:               "refused",
		"run -u redis://:hunter2@" + guarded:     "password",
		"run redis://:hunter2@127.0.0.1":         "unknown command",
		"run -p redis://:hunter2@127.0.0.1":      "invalid argument",
		"run --port=redis://:hunter2@127.0.0.1":  "invalid argument",
		"compare old.yaml runs/new":              "not one of each",
		"compare runs/old runs/new -c 4":         "--clients is for comparing two recipes",
		"probe --server-bin a --server-bin b":    "give --server-bin once",
		"explor":                                 "explore",
		"explore --replay missing.json":          "missing.json",
		"check missing.jsonl":                    "missing.jsonl",
		"check --checker porcupin missing.jsonl": `did you mean "porcupine"?`,
	} {
		status, stdout, stderr := invoke(t, line)
		if status != exitUsage || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 || strings.Contains(stderr, "hunter2") {
			t.Errorf("%s: exit %d, %q", line, status, stderr)
		}
	}
	if left, _ := filepath.Glob("runs/*"); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestSelection(t *testing.T) {
	const mine = "../../examples/recipes/token-lock.yaml"
	for _, test := range []struct {
		flags selectionFlags
		alone bool
		want  string
	}{
		{flags: selectionFlags{strategies: []string{"watch"}}, want: "lock/watch counter/watch stock/watch"},
		{flags: selectionFlags{strategies: []string{"stock/lua", "Check-Del"}}, want: "lock/check-del stock/lua"},
		{flags: selectionFlags{strategies: []string{"lua-list"}}, want: "sliding-window/lua-list"},
		{flags: selectionFlags{workloads: []string{"counter"}, strategies: []string{"lua", "lua"}}, want: "counter/lua counter/lua#2"},
		{flags: selectionFlags{recipes: []string{mine}}, alone: true, want: "lock/token-lock"},
		{flags: selectionFlags{recipes: []string{mine}, strategies: []string{"lua"}}, want: "lock/lua lock/token-lock"},
		{flags: selectionFlags{recipes: []string{mine}, strategies: []string{"token-lock"}}, want: "lock/token-lock"},
		{flags: selectionFlags{recipes: []string{mine}, strategies: []string{"counter/naive"}}, alone: true, want: "lock/token-lock counter/naive"},
	} {
		chosen, err := test.flags.choose(test.alone)
		var got []string
		for _, s := range chosen {
			got = append(got, s.Workload+"/"+s.Name)
		}
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("%+v: got %v, %v", test.flags, got, err)
		}
	}
}

func TestARunIsPrintedSavedAndCheckedAgain(t *testing.T) {
	t.Parallel()
	line, dir := private(t, "--workload counter --strategy naive,lua -c 16 --rtt 300us -n 500 --repeat 2")
	status, stdout, stderr := invoke(t, line)
	if status != exitHeld || stderr != "" || !strings.Contains(stdout, "increments") || !strings.Contains(stdout, "Recommendation") {
		t.Fatalf("exit %d\n%s%s", status, stdout, stderr)
	}
	for row := range strings.Lines(stdout) {
		if utf8.RuneCountInString(row) > 101 && !strings.Contains(row, dir) {
			t.Errorf("wider than 100 columns: %s", row)
		}
	}
	run, err := results.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	if slices.Contains(run.Command, "--out") || !slices.Contains(run.Command, "--seed") {
		t.Errorf("%v would not reproduce it", run.Command)
	}
	if status, _, stderr := invoke(t, line); status != exitUsage || !strings.Contains(stderr, "never overwritten") {
		t.Errorf("the same folder again: exit %d, %s", status, stderr)
	}

	picture := filepath.Join(dir, "picture.html")
	status, stdout, _ = invoke(t, "check --format json --picture "+picture+" "+filepath.Join(dir, run.Cells[0].Histories[0]))
	var checked struct {
		Verdict, Explanation string
		Ops                  int
	}
	if err := json.Unmarshal([]byte(stdout), &checked); err != nil || status != exitBroken || checked.Verdict != "violation" || checked.Ops != 501 {
		t.Errorf("exit %d: %s", status, stdout)
	}
	if page, err := os.ReadFile(picture); err != nil || !bytes.Contains(page, []byte("add(1)")) {
		t.Errorf("no picture: %v", err)
	}
}

func TestClaimsDecideTheExitStatus(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]int{
		"explore --hazard crash --strategy lock/naive":                                       exitHeld,
		"explore --depth 1 --hazard expiry --recipe ../../examples/broken/get-then-del.yaml": exitBroken,
		"explore --strategy counter/watch --max-schedules 5":                                 exitUndecided,
		"run --strategy counter/watch --connections 2 --no-explore -n 100":                   exitUndecided,
	} {
		full, dir := private(t, line)
		if status, stdout, stderr := invoke(t, full); status != want {
			t.Errorf("%s: exit %d, want %d\n%s%s", line, status, want, stdout, stderr)
		}
		if want == exitBroken {
			again, _ := private(t, "explore --replay "+filepath.Join(dir, "schedules", "lock-get-then-del-expiry.json"))
			if status, stdout, stderr := invoke(t, again); status != exitBroken || !strings.Contains(stdout, "two holders") {
				t.Errorf("replay: exit %d\n%s%s", status, stdout, stderr)
			}
		}
	}
}

func TestCheckExitStatuses(t *testing.T) {
	const header = `{"format": 1, "workload": "counter"}` + "\n"
	const add = `{"client": 0, "key": "a", "op": "add", "arg": 1, "call": 1, "return": 2, "outcome": "ok", "value": 1}` + "\n"
	for text, want := range map[string]int{"": exitUndecided, header: exitUndecided, header + add: exitHeld, header + add + add: exitBroken, header + add[:20]: exitUsage} {
		path := filepath.Join(t.TempDir(), "h.jsonl")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, checker := range checkers {
			if status, stdout, stderr := invoke(t, "check --checker "+checker+" "+path); status != want {
				t.Errorf("%q by %s: exit %d\n%s%s", text, checker, status, stdout, stderr)
			}
		}
	}
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	for _, cmd := range newRootCommand(nil, nil, nil).Commands() {
		for _, flag := range []string{"--help", "-h"} {
			if status, stdout, _ := invoke(t, cmd.Name()+" "+flag); status != exitHeld || !strings.Contains(stdout, "Examples:\n  ") {
				t.Errorf("%s %s: exit %d\n%s", cmd.Name(), flag, status, stdout)
			}
		}
	}
	for line, want := range map[string]string{"--version": "bench version ", "completion bash": "__start_bench", "__complete run --workload s": "sliding-window"} {
		if _, stdout, _ := invoke(t, line); !strings.Contains(stdout, want) {
			t.Errorf("%s: %.200s", line, stdout)
		}
	}
}
