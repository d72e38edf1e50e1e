package harness_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"
	"github.com/google/go-cmp/cmp"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

func TestAWrittenScenarioIsShownAheadOfGeneratedOnes(t *testing.T) {
	t.Parallel()
	w, _ := workloads.Find("stock")
	w.Scenarios = func(workloads.Params) []workloads.Scenario {
		return []workloads.Scenario{{
			Before: []workloads.Action{{Client: 3, Op: "init", Arg: 2}},
			Race:   []workloads.Action{{Client: 1, Op: "reserve", Arg: 3}, {Client: 2, Op: "reserve", Arg: 2}},
		}}
	}
	config := exploring(t, builtIn(t, "stock/pipeline")...)
	config.Workloads, config.Explore.Hazards = append(config.Workloads, w), []history.Hazard{history.Contention}
	found := mustRun(t, config).Explorations[0]
	refused := func(event results.Event) bool { return event.Text == "reserve(2) → refused" }
	if found.Harm != "turned away" || !slices.ContainsFunc(found.Transcript.Events, refused) {
		t.Errorf("%+v: %+v", found.Result, found.Transcript)
	}
}

func TestExplorationIsRepeatableAndSchedulesReplay(t *testing.T) {
	t.Parallel()
	list := builtIn(t, "lock/check-del", "counter/watch", "sliding-window/lua")
	first, second := exploring(t, list...), exploring(t, list...)
	first.Dir, second.Dir = t.TempDir(), t.TempDir()
	found := mustRun(t, first).Explorations
	if diff := cmp.Diff(found, mustRun(t, second).Explorations); diff != "" {
		t.Fatal(diff)
	}
	replayed := 0
	for _, e := range found {
		if e.Transcript == nil {
			continue
		}
		replayed++
		again := replay(t, filepath.Join(first.Dir, e.Transcript.File), e.Name())
		if diff := cmp.Diff(e.Transcript.Events, again.Transcript.Events); diff != "" || again.Explanation != e.Explanation {
			t.Errorf("%s under %s: %s\n%s", e.Name(), e.Hazard, again.Explanation, diff)
		}
		if script := strings.Fields(e.Transcript.Debug); e.Hazard == history.ClockSkew {
			if source, err := os.ReadFile(filepath.Join(first.Dir, script[3])); err != nil || !strings.Contains(string(source), "ZADD") {
				t.Errorf("%s does not name the script: %v", e.Transcript.Debug, err)
			}
		}
	}
	if replayed != 9 {
		t.Errorf("replayed %d schedules", replayed)
	}
}

func TestAScheduleThatWaitsPassesOnItsCure(t *testing.T) {
	t.Parallel()
	broken, err := recipe.Load("../examples/broken/wrong-unit.yaml")
	if err != nil {
		t.Fatal(err)
	}
	config := exploring(t, broken)
	config.Dir, config.Explore.Hazards = t.TempDir(), []history.Hazard{history.Expiry}
	found := mustRun(t, config).Explorations
	failed := found[len(found)-1]
	if got := replay(t, filepath.Join(config.Dir, failed.Transcript.File), failed.Workload+"/lua"); got.Verdict != checker.Pass {
		t.Errorf("got %+v", got.Result)
	}
}

func replay(t *testing.T, path, strategy string) results.Exploration {
	t.Helper()
	schedule, err := harness.LoadSchedule(path)
	if err != nil {
		t.Fatal(err)
	}
	run, err := harness.Replay(t.Context(), exploring(t, builtIn(t, strategy)...), schedule)
	if err != nil {
		t.Fatal(err)
	}
	return run.Explorations[0]
}

// The file was saved in format 1, and every later version must replay it.
func TestAStoredScheduleStillReplays(t *testing.T) {
	t.Parallel()
	const path = "testdata/schedule-format-1.json"
	if got := replay(t, path, "lock/check-del"); got.Harm != "two holders" {
		t.Errorf("check-del: %+v", got.Result)
	}
	if got := replay(t, path, "lock/lua"); got.Verdict != checker.Pass {
		t.Errorf("its cure: %+v", got.Result)
	}
}

func TestMisbehavingStrategiesAreUndecided(t *testing.T) {
	release := make(chan struct{})
	t.Cleanup(func() { close(release) })
	for reason, add := range map[string]strategies.Op{
		"had not returned after 200 round trips": func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
			for {
				if _, err := env.Conn.Do("GET", req.Key); err != nil {
					return strategies.Reply{}, err
				}
			}
		},
		"sent nothing for": func(*strategies.Env, *strategies.Request) (strategies.Reply, error) {
			<-release
			return strategies.Reply{}, nil
		},
		"the strategy panicked: boom": func(*strategies.Env, *strategies.Request) (strategies.Reply, error) { panic("boom") },
		"ERR unknown command":         command("NONSENSE"),
		"gave up with nobody else at work": func(*strategies.Env, *strategies.Request) (strategies.Reply, error) {
			return strategies.Reply{}, strategies.ErrGaveUp
		},
		"a script never returned, and was killed": func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
			_, err := env.Conn.Do("EVAL", "redis.call('SET', KEYS[1], 1) while true do end", 1, req.Key)
			return strategies.Reply{}, err
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			run := mustRun(t, exploring(t, append([]strategies.Strategy{counterWith(add)}, builtIn(t, "counter/function")...)...))
			for _, e := range run.Explorations {
				if e.Strategy == "mine" && (e.Verdict != checker.Undecided || !strings.Contains(e.Explanation, reason)) {
					t.Errorf("under %s: %+v", e.Hazard, e.Result)
				} else if e.Strategy != "mine" && (e.Verdict == checker.Pass) != run.Claims(e.Subject) {
					t.Errorf("the next strategy under %s: %+v", e.Hazard, e.Result)
				}
			}
		})
	}
}

func TestAScriptThatIsNotReloadedDoesNotSurviveAFlush(t *testing.T) {
	t.Parallel()
	script := strategies.NewScript("add.lua", "redis.call('INCRBY', KEYS[1], ARGV[1]) return redis.call('GET', KEYS[1])")
	forgetful := counterWith(func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		value, err := redis.Int64(env.Conn.Do("EVALSHA", script.SHA, 1, req.Key, req.Arg))
		return strategies.Reply{Value: value, HasValue: true}, err
	})
	forgetful.Load = func(conn redis.Conn, _ string) error {
		_, err := conn.Do("SCRIPT", "LOAD", script.Source)
		return err
	}
	second := forgetful
	second.Name = "second"
	for _, e := range mustRun(t, exploring(t, forgetful, second)).Explorations {
		if strings.Contains(e.Explanation, "NOSCRIPT") != (e.Hazard == history.ScriptFlush) || e.Hazard == history.ScriptFlush && e.Verdict == checker.Pass {
			t.Errorf("%s under %s: %+v", e.Strategy, e.Hazard, e.Result)
		}
	}
}

func TestRunningOutOfSchedulesIsNoPass(t *testing.T) {
	t.Parallel()
	config := exploring(t, builtIn(t, "counter/watch")...)
	config.Explore.Schedules = 10
	if got := mustRun(t, config).Explorations[0]; got.Verdict != checker.Undecided || !strings.Contains(got.Explanation, "Explore.Schedules") {
		t.Errorf("got %+v", got)
	}
}

func TestAMistakeInAWorkloadOfOnesOwnIsAnError(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*workloads.Workload){
		`did you mean "add"`: func(w *workloads.Workload) {
			w.Scenarios = func(workloads.Params) []workloads.Scenario {
				return []workloads.Scenario{{Race: []workloads.Action{{Client: 1, Op: "ad", Arg: 1}}}}
			}
		},
		"has no operation": func(w *workloads.Workload) {
			w.Scenarios = func(workloads.Params) []workloads.Scenario { return make([]workloads.Scenario, 1) }
		},
		"Closing":           func(w *workloads.Workload) { w.Closing = "raed" },
		"a name of its own": func(w *workloads.Workload) { w.Ops[1].Name = "add" },
		"needs a Model":     func(w *workloads.Workload) { w.Model = nil },
	} {
		config := exploring(t, builtIn(t, "counter/native")...)
		w, _ := workloads.Find("counter")
		spoil(w)
		config.Workloads = append(config.Workloads, w)
		wantError(t, config, want)
	}
}

// The schedule has client 1 stall between its GET and its DEL. With one more command before them, its moves miss that place.
func TestAReplayWhoseMovesNoLongerApplyIsNoPass(t *testing.T) {
	t.Parallel()
	schedule, err := harness.LoadSchedule("testdata/schedule-format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	shifted := builtIn(t, "lock/check-del")[0]
	release := shifted.Ops["release"]
	shifted.Ops["release"] = func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if _, err := env.Conn.Do("PING"); err != nil {
			return strategies.Reply{}, err
		}
		return release(env, req)
	}
	run, err := harness.Replay(t.Context(), exploring(t, shifted), schedule)
	if err != nil {
		t.Fatal(err)
	}
	if got := run.Explorations[0]; got.Harm != "two holders" {
		t.Errorf("got %+v", got.Result)
	}
}

// Each was saved by the first release, for the strategy and with the harm that it names.
func TestEveryKindOfStoredScheduleStillShowsItsViolation(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/format-1/*.json")
	if len(paths) == 0 {
		t.Fatal("there are none")
	}
	for _, path := range paths {
		schedule, err := harness.LoadSchedule(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := replay(t, path, schedule.Workload+"/"+schedule.Strategy); got.Verdict != checker.Violation || got.Schedules != 1 {
			t.Errorf("%s: %+v", path, got.Result)
		}
	}
}

func TestAnApproximateWindowIsToldThatItIsOne(t *testing.T) {
	t.Parallel()
	s, err := recipe.Load("../examples/recipes/two-counters.yaml")
	if err != nil {
		t.Fatal(err)
	}
	config := exploring(t, s)
	config.Explore.Hazards = []history.Hazard{history.Expiry}
	run := mustRun(t, config)
	if said := strings.Join(run.Strategies[0].JudgedBy, " "); run.Standing().Verdict != checker.Pass || !strings.Contains(said, "twice the limit") {
		t.Errorf("it comes to %s, judged by %q", run.Standing().Verdict, said)
	}
}
