package clock_test

import (
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestIdleTimesFollowTheVirtualClock(t *testing.T) {
	srv := redistest.Start(t)
	transport := srv.Transport(nil)
	defer transport.Close()
	scripts, err := clock.Load(srv, "none", nil, func(redis.Conn) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	for key, scripted := range map[string]bool{"plain-stream": false, "scripted-stream": true} {
		c := clock.New(scripts, clock.Options{Key: key})
		do := func(name string, args ...any) []any {
			t.Helper()
			sent, replies := wire.Command{Name: name, Args: args}, make([]any, 1)
			if scripted {
				sent = wire.Command{Name: "EVAL", Args: append([]any{"return redis.call(unpack(ARGV))", 1, key, name}, args...)}
			}
			if err := c.RoundTrip(transport, &clock.Queue{}, []wire.Command{sent}, replies); err != nil {
				t.Fatal(err)
			}
			list, _ := replies[0].([]any)
			return list
		}
		claimedAfter := func(d time.Duration) int {
			t.Helper()
			if err := c.Pass(transport, d); err != nil {
				t.Fatal(err)
			}
			return len(do("XAUTOCLAIM", key, "g", "b", 60_000, 0)[1].([]any))
		}
		do("XGROUP", "CREATE", key, "g", 0, "MKSTREAM")
		do("XADD", key, "*", "job", 1)
		do("XREADGROUP", "GROUP", "g", "a", "STREAMS", key, ">")
		if claimedAfter(30*time.Second) != 0 || claimedAfter(29_999*time.Millisecond) != 0 {
			t.Errorf("%s: claimed too soon", key)
		}
		if pending := do("XPENDING", key, "g", "IDLE", 59_999, "-", "+", 10); len(pending) != 1 || pending[0].([]any)[2] != int64(59_999) {
			t.Errorf("%s: pending is %v", key, pending)
		}
		if claimedAfter(time.Millisecond) != 1 || claimedAfter(time.Millisecond) != 0 || c.Beyond != "" {
			t.Errorf("%s: not claimed exactly once at the end of its lease (beyond the clock: %q)", key, c.Beyond)
		}
		do("XCLAIM", key, "g", "b", 0, "0-1", "IDLE", 5)
		if c.Beyond != "XCLAIM" {
			t.Errorf("%s: an idle time of the client's own must count as beyond the clock", key)
		}
	}
}
