package harness_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func TestEveryStrategyUnderLoad(t *testing.T) {
	for _, workload := range workloads.Names() {
		t.Run(workload, func(t *testing.T) {
			t.Parallel()
			config := loading(t, 600, strategies.For(workload)...)
			config.Load.Reads, config.Load.Keys, config.Load.Distribution = 0.2, []int{2}, "zipf"
			run := mustRun(t, config)
			for _, c := range run.Cells {
				if c.Verdict == checker.Skipped {
					continue
				}
				if c.Ops != 600 || c.CheckedOps != c.Ops || c.Latency.Count != c.Ops || c.OK+c.Refused+c.Failed != c.Ops || c.RoundTripsPerOp < 1 && c.Strategy != "pop" {
					t.Errorf("%s: %+v", c.Name(), c.Counts)
				}
				if run.Claims(c.Subject) && (c.Verdict != checker.Pass || c.Goodput == 0) {
					t.Errorf("%s: %+v", c.Name(), c.Result)
				}
			}
		})
	}
}

func TestRacesAreCaughtCountedAndKept(t *testing.T) {
	t.Parallel()
	config := loading(t, 4000, builtIn(t, "counter/naive", "stock/naive")...)
	// The round trip makes the gap between read and write far wider than any jitter.
	config.Dir, config.Load.RTTs = t.TempDir(), []time.Duration{time.Millisecond}
	for i, c := range mustRun(t, config).Cells {
		if want := []string{"increments lost", "units oversold"}[i]; c.Verdict != checker.Violation || len(c.Damage) == 0 || c.Damage[0].What != want {
			t.Fatalf("%s: %+v", c.Name(), c.Result)
		}
		h, err := history.ReadFile(filepath.Join(config.Dir, c.Histories[0]), workloads.SchemaFor)
		if err != nil {
			t.Fatal(err)
		}
		w, _ := workloads.Find(h.Workload)
		if again := w.Judge(t.Context(), h, checker.Options{}); again.Verdict != c.Verdict || again.Damage[0] != c.Damage[0] {
			t.Errorf("%s: the kept history gives %+v", c.Name(), again)
		}
	}
}

func TestInjectedHazards(t *testing.T) {
	for _, test := range []struct {
		hazard        history.Hazard
		broken, sound string
	}{
		{history.Crash, "stock/naive", "stock/watch"},
		{history.Expiry, "counter/locked", "counter/fenced"},
		{history.LostReply, "counter/lua", "counter/lua-once"},
		{history.Reconnect, "counter/watch", "counter/multi"},
	} {
		t.Run(string(test.hazard)+" on "+test.broken, func(t *testing.T) {
			t.Parallel()
			config := loading(t, 800, builtIn(t, test.broken, test.sound)...)
			config.Load.Hazards, config.Load.HazardRate, config.Load.Lease = []history.Hazard{test.hazard}, 0.03, workloads.MinDuration
			config.Load.Clients, config.Load.RTTs = []int{8}, []time.Duration{200 * time.Microsecond}
			if test.hazard == history.Expiry {
				config.Load.Requests = 500
			}
			cells := mustRun(t, config).Cells
			if broken, sound := cells[2], cells[3]; broken.Verdict != checker.Violation || sound.Verdict != checker.Pass || sound.Injected == 0 {
				t.Errorf("broken: %+v\nsound: %+v, struck %d times", broken.Result, sound.Result, sound.Injected)
			}
		})
	}
}

// The script cache is flushed while EVALSHA calls are batched on shared connections.
func TestEachPipelinedScriptAppliesOnceAcrossFlushes(t *testing.T) {
	t.Parallel()
	config := loading(t, 3000, builtIn(t, "counter/lua", "counter/watch")...)
	config.Load.Connections, config.Load.Hazards, config.Load.HazardRate = 2, []history.Hazard{history.ScriptFlush}, 0.02
	cells := mustRun(t, config).Cells
	if c := cells[2]; c.Verdict != checker.Pass || c.OK != 3000 || c.RoundTrips <= c.Ops {
		t.Errorf("got %+v %+v", c.Result, c.Counts)
	}
	if c := cells[3]; c.Verdict != checker.Skipped {
		t.Errorf("WATCH on a shared connection: %+v", c.Result)
	}
}

func TestOutlivingALeaseIsChargedToExpiry(t *testing.T) {
	t.Parallel()
	config := loading(t, 400, builtIn(t, "lock/naive", "lock/lua")...)
	config.Load.Lease, config.Load.Hold = 50*time.Millisecond, 80*time.Millisecond
	run := mustRun(t, config)
	if naive, lua := run.Cells[0], run.Cells[1]; naive.Charged() != history.Expiry || lua.Verdict != checker.Pass || run.Standing().Verdict != checker.Pass {
		t.Errorf("naive: %+v, charged to %q\nlua: %+v", naive.Result, naive.ChargedTo, lua.Result)
	}
}

func TestErrorsAreNoGoodputAndNoPass(t *testing.T) {
	t.Parallel()
	var load underLoad
	once := func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if load.isCall(50) {
			return command("NONSENSE")(env, req)
		}
		return command("INCRBY")(env, req)
	}
	always := mustRun(t, loading(t, 200, counterWith(command("NONSENSE")))).Cells[0]
	if always.Goodput != 0 || always.Errors["ERR"] != 200 || always.Verdict != checker.Undecided || !strings.Contains(always.Explanation, "unknown command") {
		t.Errorf("every command fails: %+v %+v", always.Result, always.Counts)
	}
	config := loading(t, 200, counterWith(once))
	config.Progress = load.watch
	if c := mustRun(t, config).Cells[0]; c.Verdict != checker.Undecided || c.Successes != 199 {
		t.Errorf("one command fails: %+v %+v", c.Result, c.Counts)
	}
}

func TestAStallShowsAtAFixedRate(t *testing.T) {
	t.Parallel()
	var load underLoad
	add := func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if load.isCall(1) {
			_, _ = env.Conn.Do("DEBUG", "SLEEP", "0.5")
		}
		return command("INCRBY")(env, req)
	}
	config := loading(t, 1000, counterWith(add))
	config.Server.Address = &redistest.Start(t, "--enable-debug-command", "yes").Address
	config.Progress, config.Load.Warmup = load.watch, time.Millisecond
	// Only two operations are in flight during the stall. The hundreds that were due must show it too.
	config.Load.Clients, config.Load.Rates = []int{2}, []int{1000}
	if c := mustRun(t, config).Cells[0]; c.Latency.P99 < 400*time.Millisecond || c.Ops != 1000 {
		t.Errorf("p99 is %s over %d operations", c.Latency.P99, c.Ops)
	}
}

func TestAHungStrategyIsUndecided(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	hung := counterWith(func(*strategies.Env, *strategies.Request) (strategies.Reply, error) {
		<-release
		return strategies.Reply{}, nil
	})
	cells := mustRun(t, loading(t, 100, append([]strategies.Strategy{hung}, builtIn(t, "counter/lua")...)...)).Cells
	if cells[0].Verdict != checker.Undecided || !strings.Contains(cells[0].Explanation, "hangs") || cells[1].Verdict != checker.Pass {
		t.Errorf("hung: %+v\nnext: %+v", cells[0].Result, cells[1].Result)
	}
}

func TestAGuestLeavesNothingBehindAfterAnInterrupt(t *testing.T) {
	t.Parallel()
	theirs := redistest.Start(t)
	ask := func(name string, args ...any) (reply string) {
		err := theirs.EachPrimary(func(conn redis.Conn) error {
			answer, err := conn.Do(name, args...)
			reply = fmt.Sprintf("%s", answer)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	ask("SET", "atombench:theirs", "1")
	config := loading(t, 200, builtIn(t, "counter/function", "counter/lua-once", "stock/lua")...)
	config.Server.Address, config.Load.Hazards = &theirs.Address, []history.Hazard{history.ScriptFlush}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	config.Checkpoint = func(partial *results.Run) error {
		if interrupt(); partial.Stopped == "" {
			t.Error("a checkpoint looks like a whole run")
		}
		return nil
	}
	run, err := harness.Run(ctx, config)
	if !errors.Is(err, context.Canceled) || run.Stopped != "interrupted" || run.Cells[0].Verdict != checker.Pass || run.Cells[2].Verdict != checker.Skipped {
		t.Fatalf("got %v, %+v", err, run)
	}
	config.Load, config.Explore = nil, harness.NewConfig().Explore
	for _, e := range mustRun(t, config).Explorations {
		if (e.Verdict == checker.Skipped) != (e.Hazard == history.ScriptFlush) {
			t.Errorf("%s under %s: %s", e.Name(), e.Hazard, e.Verdict)
		}
	}
	if keys, functions := ask("KEYS", "*"), ask("FUNCTION", "LIST"); keys != "[atombench:theirs]" || functions != "[]" {
		t.Errorf("left keys %s and functions %s", keys, functions)
	}
	if stats := ask("INFO", "commandstats"); strings.Contains(stats, "flush") || !strings.Contains(stats, "cmdstat_fcall") {
		t.Errorf("sent:\n%s", stats)
	}
}

func TestALockRateThatCannotBeHeldIsSaidSo(t *testing.T) {
	t.Parallel()
	config := loading(t, 1500, builtIn(t, "lock/lua")...)
	config.Load.Rates, config.Load.Hold = []int{1000}, 4*time.Millisecond
	if c := mustRun(t, config).Cells[0]; *c.RateHeld || c.FewestRoundTrips["release ok"] != 1 {
		t.Errorf("held %v at %.0f holds a second; round trips %v", *c.RateHeld, c.Goodput, c.FewestRoundTrips)
	}
}

func TestReadsAloneAreNoPass(t *testing.T) {
	t.Parallel()
	config := loading(t, 100, builtIn(t, "counter/naive")...)
	config.Load.Reads = 1
	if c := mustRun(t, config).Cells[0]; c.Verdict != checker.Undecided {
		t.Errorf("got %+v", c.Result)
	}
}

func TestSomeoneElsesFlushAccusesNobody(t *testing.T) {
	t.Parallel()
	var load underLoad
	config := loading(t, 200, counterWith(func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if load.isCall(100) {
			_, _ = env.Conn.Do("FLUSHALL")
		}
		return command("INCRBY")(env, req)
	}))
	config.Server.Address, config.Progress = &redistest.Start(t).Address, load.watch
	config.Load.Warmup = time.Millisecond
	if run, err := harness.Run(t.Context(), config); err == nil || !strings.Contains(err.Error(), "vanished") || run.Cells[0].Verdict != checker.Undecided {
		t.Errorf("got %v, %+v", err, run.Cells[0].Result)
	}
}

func TestWaitsOutlastTheirRepeat(t *testing.T) {
	t.Parallel()
	config := loading(t, 0, builtIn(t, "lock/lua", "counter/locked")...)
	// Each of 32 clients needs the key to itself for over a millisecond, so some must wait for longer than a repeat.
	config.Load.Clients, config.Load.RTTs = []int{32}, []time.Duration{time.Millisecond}
	config.Load.Duration, config.Load.Repeat = 10*time.Millisecond, 8
	for _, c := range mustRun(t, config).Cells {
		if c.Verdict != checker.Pass || c.CheckedOps != c.Ops || c.Headline().Max < 3*config.Load.Duration || len(c.Repeats[0].Slices) != 1 {
			t.Errorf("%s: the longest wait was %s: %+v %+v", c.Name(), c.Headline().Max, c.Result, c.Counts)
		}
	}
}

func TestARepeatShorterThanAnOperationIsStillMeasured(t *testing.T) {
	t.Parallel()
	config := loading(t, 0, builtIn(t, "counter/lua")...)
	config.Load.RTTs, config.Load.Duration = []time.Duration{50 * time.Millisecond}, 10*time.Millisecond
	if c := mustRun(t, config).Cells[0]; c.Ops > 0 && (len(c.Repeats) == 0 || c.Goodput == 0) {
		t.Errorf("%d operations gave %d repeats, and a goodput of %.0f", c.Ops, len(c.Repeats), c.Goodput)
	}
}

func TestSlicesCountTheCommandsInsideScripts(t *testing.T) {
	t.Parallel()
	config := loading(t, 2000, builtIn(t, "counter/native", "counter/lua")...)
	cells := mustRun(t, config).Cells
	// The script adds, and then reads.
	for i, want := range []float64{1, 3} {
		if got := cells[i].Repeats[0].Slices[0].ServerCommandsPerOp; got < want || got > want+0.5 {
			t.Errorf("%s: %v commands an operation, want %v", cells[i].Name(), got, want)
		}
	}
}

func TestDrainingFindsTheJobsThatAQueueDrops(t *testing.T) {
	t.Parallel()
	dropping := builtIn(t, "queue/lua")[0]
	dropping.Name = "dropping"
	push := dropping.Ops["push"]
	dropping.Ops["push"] = func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if req.Arg == 1 {
			return strategies.Reply{}, nil
		}
		return push(env, req)
	}
	// The round ends with the first push, so only the drain can miss its job.
	config := loading(t, 1, dropping)
	config.Load.Clients, config.Load.Warmup = []int{1}, 0
	if c := mustRun(t, config).Cells[0]; c.Verdict != checker.Violation || c.Harm != "job lost" {
		t.Errorf("got %+v", c.Result)
	}
}

func TestASemaphoreUnderLoadHasFewerPermitsThanClients(t *testing.T) {
	t.Parallel()
	config := loading(t, 400, builtIn(t, "semaphore/naive")...)
	config.Load.Clients, config.Load.Hold = []int{16}, 5*time.Millisecond
	config.Load.RTTs = []time.Duration{time.Millisecond}
	if c := mustRun(t, config).Cells[0]; c.Limit != 2 || c.Harm != "too many holders" {
		t.Errorf("with a limit of %d, got %+v", c.Limit, c.Result)
	}
}
