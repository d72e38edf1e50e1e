package wire_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gomodule/redigo/redis"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

// The cases share one cluster, which is slow to start, and each has its own hash tags.
func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	for _, c := range []struct {
		name string
		run  func(t *testing.T, cluster *server.Server, conn, other redis.Conn)
	}{
		{"commands go straight to their node", routesWithoutRedirects},
		{"a pipeline follows a moved slot", pipelineFollowsMoved},
		{"a pipeline is never reordered", pipelineKeepsOrder},
		{"a transaction follows a moving slot", transactionFollowsAsk},
		{"a transaction may span flushes", transactionSpansFlushes},
		{"a script waits for split keys", scriptWaitsForSplitKeys},
		{"a script's own error is not a redirect", scriptErrorIsNotRetried},
		{"WATCH guards, on any node", watchGuards},
		{"a WATCH left behind aborts", lostWatchAborts},
		{"closing drops a WATCH, as on one server", closeDropsWatch},
		{"live resharding", liveResharding},
		{"a dead cluster", deadCluster},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, cluster, redistest.Dial(t, cluster), redistest.Dial(t, cluster)) })
	}
}

func routesWithoutRedirects(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	const source = "local t = {1} return redis.call('INCRBY', KEYS[1], t[1])"
	for i := range 20 {
		key := fmt.Sprintf("route{%d}", i)
		expect(t, conn, "1 OK QUEUED [2] OK", "INCR "+key, "MULTI", "INCR "+key, "EXEC", "SET plain"+show(i)+" x")
		if n := redistest.Do(t, conn, "EVAL", source, 1, []byte(key)); n != int64(3) {
			t.Fatalf("EVAL gave %v", n)
		}
		// A script is loaded where it was missed.
		reload := redis.NewScript(1, fmt.Sprint("return ", i))
		_, err := conn.Do("EVALSHA", reload.Hash(), 1, key)
		if wire.ErrorKind(err) != "NOSCRIPT" || reload.Load(conn) != nil {
			t.Fatal(err)
		}
		expect(t, conn, show(i), "EVALSHA "+reload.Hash()+" 1 "+key)
	}
	expect(t, conn, "CROSSSLOT", "MGET {1} {2}")
	err := cluster.EachPrimary(func(node redis.Conn) error {
		if stats := show(redistest.Do(t, node, "INFO", "errorstats")); strings.Contains(stats, "MOVED") {
			t.Errorf("a node redirected: %s", stats)
		}
		if redistest.Do(t, node, "DBSIZE") == int64(0) {
			t.Error("a node got no key")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func pipelineFollowsMoved(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	expect(t, conn, "1", "RPUSH {moved} a")
	redistest.Migrate(t, cluster, "{moved}").Finish()
	expect(t, conn, "2 OK QUEUED [3] [a b c]", "RPUSH {moved} b", "MULTI", "RPUSH {moved} c", "EXEC", "LRANGE {moved} 0 -1")
}

func pipelineKeepsOrder(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	expect(t, conn, "1 1", "INCR {order}a", "INCR {order}b")
	migration := redistest.Migrate(t, cluster, "{order}")
	migration.Move("{order}a")
	// A read that overtook a write is done again after it.
	expect(t, conn, "1 1", "INCRBY {order}a 0", "GET {order}b")
	migration.Finish()
	expect(t, conn, "1", "GET {order}a")

	migration = redistest.Migrate(t, cluster, "{order}")
	migration.Move("{order}a")
	// The first to meet a migration has its second command run and its first turned away.
	expect(t, conn, "ASK 2", "INCR {order}a", "INCR {order}b")
	expect(t, conn, "2 3 3", "INCR {order}a", "INCR {order}b", "INCR {order}a")
	migration.Finish()
	expect(t, conn, "3 3", "GET {order}a", "GET {order}b")
}

func transactionFollowsAsk(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	expect(t, conn, "1", "INCR {ask}")
	migration := redistest.Migrate(t, cluster, "{ask}")
	defer migration.Finish()
	migration.Move("{ask}")
	expect(t, conn, "OK QUEUED QUEUED [2 3] 4", "MULTI", "INCR {ask}", "INCR {ask}", "EXEC", "INCR {ask}")
}

func transactionSpansFlushes(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	expect(t, conn, "OK", "MULTI")
	expect(t, conn, "QUEUED", "INCR {span}")
	redistest.Migrate(t, cluster, "{span}").Finish()
	expect(t, conn, "QUEUED [1 2] 2", "INCR {span}", "EXEC", "GET {span}")

	expect(t, conn, "OK QUEUED", "multi", "INCR {span}")
	expect(t, conn, "OK 2", "discard", "GET {span}")

	expect(t, conn, "OK QUEUED QUEUED", "MULTI", "INCR {span}", "NONSENSE")
	expect(t, conn, "ERR 2", "EXEC", "GET {span}")
}

func scriptWaitsForSplitKeys(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	expect(t, conn, "OK", "MSET {split}a 0 {split}b 0")
	migration := redistest.Migrate(t, cluster, "{split}")
	migration.Move("{split}a")
	reply := make(chan string, 1)
	go func() {
		both, err := conn.Do("EVAL", "return {redis.call('INCR', KEYS[1]), redis.call('INCR', KEYS[2])}", 2, "{split}a", "{split}b")
		reply <- fmt.Sprint(show(both), err)
	}()
	for refused := false; !refused && len(reply) == 0; {
		_ = cluster.EachPrimary(func(node redis.Conn) error {
			refused = refused || strings.Contains(show(redistest.Do(t, node, "INFO", "errorstats")), "TRYAGAIN")
			return nil
		})
	}
	migration.Finish()
	if got := <-reply; got != "[1 1]<nil>" {
		t.Errorf("got %s", got)
	}
}

func scriptErrorIsNotRetried(t *testing.T, _ *server.Server, conn, _ redis.Conn) {
	_, err := conn.Do("EVAL", "redis.call('INCR', KEYS[1]) return redis.error_reply('TRYAGAIN later')", 1, "{own}")
	if wire.ErrorKind(err) != "TRYAGAIN" {
		t.Errorf("got %v", err)
	}
	expect(t, conn, "1", "GET {own}")
}

func watchGuards(t *testing.T, cluster *server.Server, conn, other redis.Conn) {
	check := func() {
		t.Helper()
		expect(t, conn, "OK OK", "SET {watch} 1", "WATCH {watch}")
		expect(t, conn, "nil nil nil", "GET {1}none", "GET {2}none", "GET {3}none")
		expect(t, conn, "OK QUEUED [2]", "MULTI", "INCR {watch}", "EXEC")

		expect(t, conn, "OK 2", "WATCH {watch}", "GET {watch}")
		expect(t, other, "3", "INCR {watch}")
		expect(t, conn, "OK QUEUED nil", "MULTI", "INCR {watch}", "EXEC")

		expect(t, conn, "OK nil nil", "WATCH {watch}", "GET {1}none", "GET {2}none")
		expect(t, conn, "OK", "UNWATCH")
		expect(t, other, "4", "INCR {watch}")
		expect(t, conn, "OK OK QUEUED [5]", "WATCH {watch}", "MULTI", "INCR {watch}", "EXEC")
	}
	check()
	migration := redistest.Migrate(t, cluster, "{watch}")
	check()
	migration.Move("{watch}")
	check()
	migration.Finish()
	check()
}

func lostWatchAborts(t *testing.T, cluster *server.Server, conn, other redis.Conn) {
	// The watched keys are missing, so their first node sees no change to them.
	expect(t, conn, "OK nil", "WATCH {lost}a", "GET {lost}a")
	redistest.Migrate(t, cluster, "{lost}").Finish()
	expect(t, other, "OK", "SET {lost}a theirs")
	expect(t, conn, "OK QUEUED nil theirs", "MULTI", "SET {lost}a ours", "EXEC", "GET {lost}a")

	// Nor does it redirect a transaction on another key, which it still has.
	expect(t, conn, "OK nil", "WATCH {lost}b", "GET {lost}b")
	migration := redistest.Migrate(t, cluster, "{lost}")
	expect(t, other, "OK", "SET {lost}b theirs")
	expect(t, conn, "OK QUEUED nil theirs", "MULTI", "SET {lost}a ours", "EXEC", "GET {lost}a")

	// Two keys on two nodes cannot both be watched.
	expect(t, conn, "OK OK", "WATCH {lost}a", "WATCH {lost}b")
	expect(t, conn, "OK QUEUED nil", "MULTI", "SET {lost}a ours", "EXEC")
	migration.Finish()

	expect(t, conn, "OK OK QUEUED [OK] ours", "WATCH {lost}b", "MULTI", "SET {lost}a ours", "EXEC", "GET {lost}a")
}

func closeDropsWatch(t *testing.T, _ *server.Server, conn, other redis.Conn) {
	expect(t, conn, "OK", "WATCH {close}")
	_ = conn.Close()
	expect(t, other, "1", "INCR {close}")
	expect(t, conn, "OK QUEUED [2]", "MULTI", "INCR {close}", "EXEC")
}

// liveResharding has clients add to counters in every way while their slot goes
// round the nodes. Each counter must end at the number of adds that were confirmed.
func liveResharding(t *testing.T, cluster *server.Server, conn, _ redis.Conn) {
	adds := map[string]func(conn redis.Conn, key string) (applied bool, err error){
		"pipeline": func(conn redis.Conn, key string) (bool, error) {
			values, err := redis.Int64s(flush(conn, "INCRBY "+key+" 2", "DECR "+key))
			return len(values) == 2, err
		},
		"multi": func(conn redis.Conn, key string) (bool, error) {
			return committed(flush(conn, "MULTI", "INCR "+key, "INCR "+key+":twin", "EXEC"))
		},
		"script": func(conn redis.Conn, key string) (bool, error) {
			_, err := conn.Do("EVAL", "redis.call('INCR', KEYS[1]) redis.call('INCR', KEYS[2])", 2, key, key+":twin")
			return true, err
		},
		"watch": func(conn redis.Conn, key string) (bool, error) {
			replies, err := flush(conn, "WATCH "+key+" "+key+":twin", "GET "+key)
			if err != nil {
				return false, err
			}
			n, err := redis.Int(replies[1], nil)
			if err != nil {
				return false, err
			}
			return committed(flush(conn, "MULTI", "SET "+key+" "+strconv.Itoa(n+1), "INCR "+key+":twin", "EXEC"))
		},
	}
	shared := cluster.Shared(2)
	defer shared.Close()
	var (
		clients errgroup.Group
		stop    atomic.Bool
	)
	finish := func() error {
		stop.Store(true)
		return clients.Wait()
	}
	defer func() { _ = finish() }()
	confirmed := map[string]*atomic.Int64{}
	for name, add := range adds {
		key, count := "{live}"+name, new(atomic.Int64)
		confirmed[key] = count
		expect(t, conn, "OK", "MSET "+key+" 0 "+key+":twin 0")
		for client := range 3 {
			transport := cluster.Transport(nil)
			if client > 0 && name != "watch" {
				transport = shared.Transport(nil)
			}
			conn := over(t, transport, nil)
			clients.Go(func() error {
				for !stop.Load() || count.Load() == 0 {
					if applied, err := add(conn, key); err != nil {
						return fmt.Errorf("%s: %w", name, err)
					} else if applied {
						count.Add(1)
					}
				}
				return nil
			})
		}
	}
	for range 30 {
		redistest.Migrate(t, cluster, "{live}").Finish()
	}
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	for key, count := range confirmed {
		expect(t, conn, show(count.Load()), "GET "+key)
	}
}

func committed(replies []any, err error) (bool, error) {
	if err != nil || replies[len(replies)-1] == nil {
		return false, err
	}
	_, err = redis.Values(replies[len(replies)-1], nil)
	return true, err
}

func deadCluster(t *testing.T, cluster *server.Server, conn, other redis.Conn) {
	expect(t, conn, "PONG", "PING")
	if err := cluster.Kill(); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Do("INCR", "{dead}"); err == nil || errors.Is(err, wire.ErrNotSent) {
		t.Errorf("on a connection that PING had dialled: %v", err)
	}
	if _, err := other.Do("INCR", "{dead}"); !errors.Is(err, wire.ErrNotSent) {
		t.Errorf("with no connection: %v", err)
	}
}
