package strategies_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/internal/rig"
)

func find(name string) strategies.Strategy {
	workload, name, _ := strings.Cut(name, "/")
	all := strategies.For(workload)
	return all[slices.IndexFunc(all, func(s strategies.Strategy) bool { return s.Name == name })]
}

func do(t *testing.T, conn redis.Conn, name string, args ...any) any {
	t.Helper()
	reply, err := conn.Do(name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWatchRetriesAndThenGivesUpWithNoEffect(t *testing.T) {
	srv := redistest.Start(t)
	c, rival := rig.New(t, srv, find("counter/watch")), redistest.Dial(t, srv)
	conflicts := 1
	c.BeforeFlush = func(name string) {
		if name == "MULTI" && conflicts > 0 {
			conflicts--
			do(t, rival, "INCRBY", c.Request.Key, 10)
		}
	}
	expect(t, c.Do("add", 1), "11")
	expect(t, c.Sent(), "WATCH GET | MULTI SET EXEC | WATCH GET | MULTI SET EXEC")
	conflicts = rig.Attempts
	expect(t, c.Do("add", 1), "error: gave up")
	expect(t, c.Do("read", 0), "41")
}

func TestOnlyFencingSavesAHolderThatOutlivesItsLease(t *testing.T) {
	srv := redistest.Start(t)
	for name, want := range map[string]string{"counter/locked": "1", "counter/fenced": "11"} {
		t.Run(name, func(t *testing.T) {
			slow, rival := rig.New(t, srv, find(name)), rig.New(t, srv, find(name))
			rival.Request.Owner = "bob"
			slow.BeforeFlush = func(string) {
				if beforeWrite := len(slow.Flushes) == 2; beforeWrite {
					do(t, rival.Env.Conn, "DEL", slow.Request.Key+":lock")
					expect(t, rival.Do("add", 10), "10")
				}
			}
			expect(t, slow.Do("add", 1), want)
			expect(t, slow.Do("read", 0), want)
		})
	}
}

func TestLockedGivesUpOnAHeldLockButStillReads(t *testing.T) {
	c := rig.New(t, redistest.Start(t), find("counter/locked"))
	do(t, c.Env.Conn, "SET", c.Request.Key+":lock", "bob")
	expect(t, c.Do("add", 1), "error: gave up")
	expect(t, c.Do("read", 0), "0")
}

func TestLuaOnceAnswersARepeatFromMemoryForABoundedTime(t *testing.T) {
	srv := redistest.Start(t)
	c := rig.New(t, srv, find("stock/lua-once"))
	expect(t, c.Do("init", 5), "ok")
	expect(t, c.Repeat("init"), "ok")
	expect(t, c.Do("reserve", 2), "3 2")
	expect(t, c.Repeat("reserve"), "3 2")
	expect(t, c.Do("read", 0), "3 2")
	if left := do(t, c.Env.Conn, "TTL", c.Request.Key+":once:2").(int64); left < 1 || left > 30 {
		t.Errorf("the receipt has a TTL of %d s", left)
	}
}

func TestFunctionsOfTwoRunsLoadSideBySideAndTwice(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	for _, namespace := range []string{"one", "two", "one"} {
		for _, name := range []string{"lock/function", "reentrant-lock/function"} {
			if err := find(name).Load(conn, namespace); err != nil {
				t.Fatal(err)
			}
		}
	}
	if libraries := do(t, conn, "FUNCTION", "LIST", "LIBRARYNAME", "one_*").([]any); len(libraries) != 2 {
		t.Errorf("found %d libraries in the namespace, want 2", len(libraries))
	}
}

func TestLuaTTLTellsTheWaiterTheTimeLeft(t *testing.T) {
	s := find("reentrant-lock/lua-ttl")
	c := rig.New(t, redistest.Start(t), s)
	expect(t, c.Do("acquire", hour), "ok")
	c.Request.Owner = "bob"
	reply, err := s.Ops["acquire"](&c.Env, &c.Request)
	if err != nil || !reply.Refused || reply.RetryAfter < time.Minute || reply.RetryAfter > time.Hour {
		t.Errorf("got %+v, %v; want a refusal with nearly an hour to wait", reply, err)
	}
}

func TestLuaWaitGrantsNothingThatNoReplicaHas(t *testing.T) {
	t.Parallel()
	pair := startPair(t)
	c := rig.New(t, pair.Primary, find("lock/lua-wait"))
	expect(t, c.Do("acquire", hour), "ok")
	if err := pair.Lag(); err != nil {
		t.Fatal(err)
	}
	expect(t, c.Do("renew", hour), "error: no replica acknowledged the write within 500 ms")
	expect(t, c.Do("release", 0), "ok")
	expect(t, c.Do("acquire", hour), "error: gave up: no replica acknowledged the write within 500 ms")
	if do(t, c.Env.Conn, "GET", c.Request.Key) != nil {
		t.Error("the lock was not given back")
	}
}
