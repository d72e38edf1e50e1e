package harness_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
)

// asGuest sends a run to a server of the test's, as if that were the user's own.
func asGuest(t *testing.T, srv *server.Server, config harness.Config) harness.Config {
	t.Helper()
	config.Server.Address = new(redistest.Guest(t, srv, server.DefaultPrefix))
	return config
}

func wantError(t *testing.T, config harness.Config, words ...string) {
	t.Helper()
	_, err := harness.Run(t.Context(), config)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

// leaveRoom gives every primary keys of its owner's, and a limit that many MiB above them.
// The returned function checks that nothing was evicted, refused or left behind.
func leaveRoom(t *testing.T, srv *server.Server, policy string, mebibytes int64) (wantUnharmed func()) {
	t.Helper()
	const keys = 200
	owner := redistest.Dial(t, srv)
	for i := range keys {
		redistest.Do(t, owner, "SET", "theirs:"+strconv.Itoa(i), "precious")
	}
	memory, _ := srv.Memory()
	_ = srv.EachPrimary(func(conn redis.Conn) error {
		redistest.Do(t, conn, "CONFIG", "SET", "maxmemory-policy", policy)
		redistest.Do(t, conn, "CONFIG", "SET", "maxmemory", memory.Used/int64(max(srv.Primaries(), 1))+mebibytes<<20)
		return nil
	})
	return func() {
		t.Helper()
		evicted, _ := srv.Evictions()
		if left, err := srv.KeyCount(); left != keys || evicted != 0 {
			t.Errorf("%d keys are left of %d, and %d were evicted (%v)", left, keys, evicted, err)
		}
		if refusals, _ := redis.String(owner.Do("INFO", "errorstats")); strings.Contains(refusals, "OOM") {
			t.Errorf("the server ran out of memory: %s", refusals)
		}
	}
}

// hoarder is a sound counter that also leaves a key of that size for each operation.
func hoarder(bytes int) strategies.Strategy {
	return counterWith(func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if _, err := env.Conn.Do("SETRANGE", req.Key+":"+req.ID(), bytes, "x"); err != nil {
			return strategies.Reply{}, err
		}
		return command("INCRBY")(env, req)
	})
}

func TestARunKeepsWithinTheMemoryLeft(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"allkeys-lru", "noeviction", "cluster"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			start := redistest.Start
			if policy == "cluster" {
				start, policy = redistest.StartCluster, "allkeys-random"
			}
			srv := start(t)
			wantUnharmed := leaveRoom(t, srv, policy, 12)
			// It writes 60 MB in all, faster than any watch could follow.
			run := mustRun(t, asGuest(t, srv, loading(t, 600, hoarder(100_000))))
			if cell := run.Cells[0]; cell.Verdict != checker.Pass || cell.Ops != 600 {
				t.Errorf("got %s after %d operations: %s", cell.Verdict, cell.Ops, cell.Explanation)
			}
			wantUnharmed()
		})
	}
}

func TestARunKeepsLittleOnAServerWithoutALimit(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	config := asGuest(t, srv, loading(t, 500, hoarder(1_000_000)))
	mustRun(t, config)
	if memory, err := srv.Memory(); err != nil || memory.Peak > 256<<20 {
		t.Errorf("of 500 MB written, %d bytes were there at once (%v)", memory.Peak, err)
	}
}

func TestARunStopsShortOfAFullServer(t *testing.T) {
	t.Parallel()
	native := builtIn(t, "counter/native")
	crowd := loading(t, 100, native...)
	crowd.Load.Clients = []int{400}
	for name, c := range map[string]struct {
		mebibytes int64
		config    harness.Config
	}{
		"nearly full":             {3, loading(t, 100, native...)},
		"nearly full, to explore": {3, exploring(t, native...)},
		"no room for the buffers": {12, crowd},
		"huge operations":         {12, loading(t, 100, hoarder(1<<20))},
	} {
		t.Run(name, func(t *testing.T) {
			srv := redistest.Start(t)
			wantUnharmed := leaveRoom(t, srv, "allkeys-lru", c.mebibytes)
			wantError(t, asGuest(t, srv, c.config), "maxmemory", "AllowEviction")
			wantUnharmed()
		})
	}
}

func TestARunStopsWhenTheOwnerFillsTheServer(t *testing.T) {
	t.Parallel()
	list := builtIn(t, "counter/native", "counter/lua")
	for doing, config := range map[string]harness.Config{"measuring": loading(t, 100, list...), "exploring": exploring(t, list...)} {
		srv := redistest.Start(t)
		wantUnharmed := leaveRoom(t, srv, "allkeys-lru", 32)
		owner := redistest.Dial(t, srv)
		fill := sync.OnceFunc(func() {
			memory, _ := srv.Memory()
			redistest.Do(t, owner, "CONFIG", "SET", "maxmemory", memory.Used+3<<19)
			time.Sleep(10 * time.Millisecond) // a reading may be that old
		})
		config.Progress = func(p harness.Progress) {
			if strings.HasPrefix(p.Doing, doing) && (doing == "measuring" || strings.HasSuffix(p.Doing, "lua")) {
				fill()
			}
		}
		wantError(t, asGuest(t, srv, config), "maxmemory")
		wantUnharmed()
	}
}

func TestWithoutInfoARunNeedsLeave(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	config := asGuest(t, srv, loading(t, 100, builtIn(t, "counter/native")...))
	redistest.Do(t, redistest.Dial(t, srv), "ACL", "SETUSER", config.Server.Address.User, "-info")
	wantError(t, config, "+info", "AllowEviction")
	config.Server.AllowEviction = true
	if standing := mustRun(t, config).Standing(); standing.Verdict != checker.Pass {
		t.Error(standing)
	}
}

func TestARunThatCouldNotTidyUpWritesNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"SCAN", "UNLINK"} {
		renamed, restricted := redistest.Start(t, "--rename-command", name, ""), redistest.Start(t)
		for _, srv := range []*server.Server{renamed, restricted} {
			config := asGuest(t, srv, loading(t, 100, builtIn(t, "counter/native")...))
			if srv == restricted {
				redistest.Do(t, redistest.Dial(t, srv), "ACL", "SETUSER", config.Server.Address.User, "-"+name)
			}
			wantError(t, config, "refuses "+name)
			if keys, _ := srv.KeyCount(); keys > 0 {
				t.Errorf("without %s, %d keys were left", name, keys)
			}
		}
	}
}

func counterRecipe(t *testing.T, lua string) strategies.Strategy {
	t.Helper()
	return recipeOf(t, fmt.Sprintf("workload: counter\nops:\n  add: {lua: %q, keys: [$key], args: [$arg], value: reply}\n", lua))
}

func recipeOf(t *testing.T, text string) strategies.Strategy {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	strategy, err := recipe.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return strategy
}

const addInLua = "local v = redis.call('INCRBY', KEYS[1], ARGV[1]) "

func TestAHarmfulRecipeNeverReachesTheUsersServer(t *testing.T) {
	t.Parallel()
	spinLock := recipeOf(t, `
workload: lock
ops:
  acquire:
    lua: while not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) do end return 1
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release: {command: [DEL, $key], ok: reply == 1}
`)
	for name, c := range map[string]struct {
		strategy strategies.Strategy
		cause    string
	}{
		"loops for a rival": {spinLock, "never returned"},
		"loops under load":  {counterRecipe(t, addInLua+"while redis.call('INCR', KEYS[1] .. ':n') > 1500 do end return v"), "never returned"},
		"has a huge reply":  {counterRecipe(t, addInLua+"return string.rep(string.rep('x', 1000), 5000)"), "larger than"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv := redistest.Start(t)
			config := asGuest(t, srv, loading(t, 100, c.strategy))
			config.Server.AllowUnrehearsed = true // which excuses nothing that was seen
			wantError(t, config, "mine.yaml was not run on your server", c.cause)
			if sent, _ := redis.String(redistest.Dial(t, srv).Do("INFO", "commandstats")); strings.Contains(sent, "cmdstat_eval") {
				t.Errorf("a script was run there: %s", sent)
			}
		})
	}
}

func TestAScriptThatCouldLoopNeedsARehearsalOrLeave(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	looping := asGuest(t, srv, loading(t, 100, counterRecipe(t, addInLua+"for i = 1, 2 do end return v")))
	mustRun(t, looping)

	looping.Server.Binary = filepath.Join(t.TempDir(), "absent")
	wantError(t, looping, "could loop", "AllowUnrehearsed")
	straight := looping
	straight.Strategies = []strategies.Strategy{counterRecipe(t, addInLua+"return v")}
	mustRun(t, straight)
	looping.Server.AllowUnrehearsed = true
	mustRun(t, looping)
}

func TestADisabledCommandSkipsOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	list := append(builtIn(t, "counter/native", "counter/watch", "counter/lua", "counter/eval"), counterRecipe(t, addInLua+"return v"))
	for name, want := range map[string]string{"EVAL": "eval", "SCRIPT": "lua eval mine", "WATCH": "watch", "MULTI": "watch", "EVALSHA": "lua mine"} {
		t.Run(name, func(t *testing.T) {
			byACL, settings := strings.HasPrefix(name, "EVAL"), []string{"--rename-command", name, "secret"}
			if byACL {
				settings = nil
			}
			srv := redistest.Start(t, settings...)
			config := asGuest(t, srv, loading(t, 100, list...))
			if byACL {
				redistest.Do(t, redistest.Dial(t, srv), "ACL", "SETUSER", config.Server.Address.User, "-"+name)
			}
			var skipped []string
			for _, cell := range mustRun(t, config).Cells {
				if cell.Verdict == checker.Skipped && strings.Contains(strings.ToUpper(cell.Explanation), name) {
					skipped = append(skipped, cell.Strategy)
				} else if cell.Verdict != checker.Pass {
					t.Errorf("%s: %s: %s", cell.Strategy, cell.Verdict, cell.Explanation)
				}
			}
			if got := strings.Join(skipped, " "); got != want {
				t.Errorf("skipped %q, want %q", got, want)
			}
		})
	}
}

func TestTheLibraryLeavesGOMAXPROCSAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.NumCPU()))
	mustRun(t, loading(t, 20, counterWith(func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		if procs := runtime.GOMAXPROCS(0); procs != runtime.NumCPU() {
			t.Errorf("GOMAXPROCS is %d", procs)
		}
		return command("INCRBY")(env, req)
	})))
}
