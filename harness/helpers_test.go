package harness_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
)

func builtIn(t testing.TB, names ...string) (list []strategies.Strategy) {
	t.Helper()
	for _, full := range names {
		workload, name, _ := strings.Cut(full, "/")
		all := strategies.For(workload)
		i := slices.IndexFunc(all, func(s strategies.Strategy) bool { return s.Name == name })
		if i < 0 {
			t.Fatalf("no strategy %s", full)
		}
		list = append(list, all[i])
	}
	return list
}

func counterWith(add strategies.Op) strategies.Strategy {
	return strategies.Strategy{Workload: "counter", Name: "mine", Claims: history.Essential(), Ops: strategies.Ops{"add": add}}
}

// command sends name with the key and the argument, and takes the reply for the value.
func command(name string) strategies.Op {
	return func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		value, err := redis.Int64(env.Conn.Do(name, req.Key, req.Arg))
		return strategies.Reply{Value: value, HasValue: true}, err
	}
}

func exploring(t testing.TB, list ...strategies.Strategy) harness.Config {
	t.Helper()
	config := harnesstest.Config(list...)
	config.Server.Binary, config.Load, config.Explore.Depth = redistest.Binary(t), nil, 1
	return config
}

// loading counts operations, not time, so that a slow machine sees as much as a fast one.
func loading(t *testing.T, requests int, list ...strategies.Strategy) harness.Config {
	t.Helper()
	config := harnesstest.Config(list...)
	config.Server.Binary, config.Explore, config.Load.Duration, config.Load.Requests = redistest.Binary(t), nil, 0, requests
	return config
}

func mustRun(t testing.TB, config harness.Config) *results.Run {
	t.Helper()
	run, err := harness.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// underLoad counts a strategy's operations from when the load starts, and so not those of the survey.
type underLoad struct {
	started atomic.Bool
	calls   atomic.Int64
}

func (u *underLoad) watch(p harness.Progress) {
	u.started.Store(strings.HasPrefix(p.Doing, "measuring"))
}

// isCall reports whether this is the nth.
func (u *underLoad) isCall(n int64) bool { return u.started.Load() && u.calls.Add(1) == n }
