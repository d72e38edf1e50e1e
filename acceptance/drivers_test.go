package acceptance_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server/redistest"
)

func testDriver(library string) string {
	return shellescape.QuoteCommand([]string{filepath.Join(programs, "testdriver"), library})
}

// expectLabels checks what the run found under each hazard: "ok", or the harm.
func (o outcome) expectLabels(t *testing.T, want map[history.Hazard]string) {
	t.Helper()
	got := map[history.Hazard]string{}
	for _, finding := range o.run.Findings() {
		got[finding.Hazard] = finding.Label()
	}
	for hazard, label := range want {
		if got[hazard] != label {
			t.Errorf("under %s it is %q, want %q: %s", hazard, got[hazard], label, o.printed)
		}
	}
}

func (o outcome) expect(t *testing.T, status int, phrases ...string) {
	t.Helper()
	if o.status != status || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(o.printed, phrase) }) {
		t.Errorf("exit %d, want %d with %q: %s", o.status, status, phrases, o.printed)
	}
}

// exploreUnder explores a driver under just the hazards that are expected of it.
func exploreUnder(t *testing.T, command string, want map[history.Hazard]string, flags ...string) outcome {
	t.Helper()
	for hazard := range want {
		flags = append(flags, "--hazard", string(hazard))
	}
	o := bench(t, append([]string{"explore", "--driver", command}, flags...)...)
	o.expectLabels(t, want)
	return o
}

type labels = map[history.Hazard]string

func TestDriversGetTheirVerdicts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		library string
		want    labels
		// says is in the report, and logs in the driver's log.
		says, logs string
		thorough   bool
	}{
		{library: "lock", logs: "starting", want: labels{
			history.Contention: "ok", history.Crash: "ok", history.Expiry: "ok", history.LostReply: "false refusal", history.Resend: "ok", history.ScriptFlush: "ok",
		}},
		{library: "pooled-watch", want: labels{history.Contention: "lost update"}},
		{library: "pinned-watch", want: labels{history.Contention: "ok", history.Reconnect: "ok"}},
		{library: "irregular", want: labels{history.Contention: "ok"}, says: "Its lease is 30s, as measured: it is not given one. It does not repeat its commands exactly"},
		{library: "blocking", want: labels{history.Contention: "ok"}, logs: "woken"},
		{library: "unawaited", want: labels{history.Contention: "ok", history.Crash: "stuck"}},
		{library: "function", want: labels{history.Contention: "ok", history.Expiry: "ok"}},
		// These mostly wait, and for long.
		{library: "pubsub", want: labels{history.Contention: "ok"}, logs: "woken", thorough: true},
		{library: "watchdog", want: labels{history.Contention: "ok", history.Crash: "ok", history.Expiry: "ok"}, says: "It renews its lease in the background"},
	} {
		t.Run(c.library, func(t *testing.T) {
			t.Parallel()
			if c.library == "function" && strings.HasPrefix(redistest.Start(t).Version, "6.") {
				t.Skip("the server has no functions")
			}
			if c.thorough && !thorough {
				t.Skip("set ATOMBENCH_THOROUGH to run it")
			}
			o := exploreUnder(t, testDriver(c.library), c.want, "--depth", "1")
			log, _ := os.ReadFile(filepath.Join(o.dir, "driver-1.log"))
			if !strings.Contains(o.printed, c.says) || !strings.Contains(string(log), c.logs) {
				t.Errorf("want %q in the report and %q in the log: %s\n%.200s", c.says, c.logs, o.printed, log)
			}
		})
	}
}

// Which harm it does first depends on when it fires.
func TestAWatchdogThatOutlivesItsHoldIsCaught(t *testing.T) {
	if oneIn(2) > 1 {
		t.Skip("set ATOMBENCH_THOROUGH to run it")
	}
	t.Parallel()
	bench(t, "explore", "--driver", testDriver("zombie"), "--depth", "1", "--hazard", "expiry").expect(t, 1, "It renews its lease in the background")
}

func TestAReplayNeedsTheDriverAgain(t *testing.T) {
	t.Parallel()
	found := exploreUnder(t, testDriver("get-del"), labels{history.Expiry: "two holders"}, "--depth", "2")
	found.expect(t, 1, "--driver")
	schedule := filepath.Join(found.dir, "schedules", "lock-test-get-del-expiry.json")
	if text, err := os.ReadFile(schedule); err != nil || strings.Contains(string(text), "testdriver") {
		t.Fatalf("the schedule must not name the program: %s %v", text, err)
	}
	bench(t, "explore", "--replay", schedule).expect(t, 2, "give --driver again")
	bench(t, "explore", "--replay", schedule, "--driver", testDriver("get-del")).expect(t, 1, "two holders")
}

func TestADriverIsTimedAndChecked(t *testing.T) {
	t.Parallel()
	load := []string{"run", "--no-explore", "--strategy", "lua", "-c", "8", "-n", "400", "--repeat", "1", "--driver"}
	bench(t, append(load, testDriver("lock"), "--hazard", "crash")...).expect(t, 0, "that adds about")
	bench(t, append(load, testDriver("pooled-watch"))...).expect(t, 1, "lost update")
}

func TestBadDrivers(t *testing.T) {
	t.Parallel()
	hello := func(fields string) string {
		return "echo '{\"protocol\": 1, \"name\": \"mine\", \"workload\": \"counter\", \"ops\": [\"add\"]" + fields + "}'; "
	}
	answering := func(line string) string { return hello("") + "read request; echo '" + line + "'; cat >/dev/null" }
	for _, c := range []struct{ command, cause, log string }{
		{command: "no-such-program-anywhere", cause: "exit status 127 before it printed its first line", log: "not found"},
		{command: " ", cause: "the command is empty"},
		{command: "echo just noise", cause: "before it printed its first line", log: "just noise"},
		{command: `echo '{"protocol": 2}'; cat`, cause: "it speaks protocol 2"},
		{command: hello(`, "clock": "wall"`) + "cat", cause: `clock must be "given" or "real"`},
		{command: hello(`, "claims": ["crush"]`) + "cat", cause: `unknown hazard "crush"`},
		{command: hello(`, "ops": ["read"]`) + "cat", cause: `needs the operation "add"`},
		{command: hello(`, "claim": []`) + "cat", cause: `unknown field "claim"`},
		{command: hello(`, "terms": {"retention": 5}`) + "cat", cause: "retention must be a duration"},
		{command: answering(`{"id": 1, "value": 1}`), cause: "without sending a command"},
		{command: answering(`{"id": 1, "error": "ECONNREFUSED"}`), cause: "ECONNREFUSED"},
		{command: answering(`{"id": 1, "value": 1.5}`), cause: "not a whole number"},
		{command: answering(`{"id": 1, "ok": "yes"}`), cause: "neither true nor false"},
		{command: answering(`{"id": 99, "ok": true}`), cause: "request 99, which was never made"},
		{command: testDriver("exits"), cause: "exit status 3 in the middle of the run", log: "out of luck"},
		{command: testDriver("twice"), cause: "twice", log: "starting"},
		{command: testDriver("stray"), cause: `the key "stats" is outside $key`, log: "starting"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			o := bench(t, "explore", "--driver", c.command)
			o.expect(t, 2, c.cause, c.log)
			if len(o.run.Explorations) > 0 {
				t.Errorf("verdicts were saved: %s", o.printed)
			}
		})
	}
}

func TestNothingOfADriverOutlivesTheRun(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "pids")
	// Neither the driver nor its child exits when the input ends.
	command := "sleep 600 & echo $! $$ > " + shellescape.Quote(file) + `; echo '{"protocol": 0}'; sleep 600`
	bench(t, "explore", "--driver", command).expect(t, 2, "protocol 0")
	pids, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for word := range strings.FieldsSeq(string(pids)) {
		pid, _ := strconv.Atoi(word)
		if p, err := process.NewProcess(int32(pid)); err == nil {
			if status, err := p.Status(); err == nil && !slices.Contains(status, process.Zombie) {
				t.Errorf("process %d is still there: %s", pid, status)
			}
		}
	}
}
