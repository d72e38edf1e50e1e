package wire_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"pgregory.net/rapid"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestConnBehavesAsRedigo(t *testing.T) {
	srv := redistest.Start(t)
	ours := redistest.Dial(t, srv)
	commands := rapid.SampledFrom([][]any{
		{"INCR", "n"}, {"GET", "n"}, {"GET", "missing"}, {"SET", "n", []byte("text")}, {"SET", "n", 7},
		{"LPUSH", "n", 1.5}, {"DEL", "n"}, {"NONSENSE"}, {"MULTI"}, {"EXEC"}, {"WATCH", "n"},
	})
	theirs, err := redis.Dial("tcp", srv.Addr, redis.DialPassword(srv.Password))
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()

	rapid.Check(t, func(t *rapid.T) {
		both := func(call func(redis.Conn) (any, error)) {
			want, wantErr := call(theirs)
			got, err := call(ours)
			if !reflect.DeepEqual(got, want) || !errors.Is(err, wantErr) {
				t.Fatalf("got %#v, %v; redigo gives %#v, %v", got, err, want, wantErr)
			}
		}
		// Each has a database to itself.
		for db, conn := range []redis.Conn{ours, theirs} {
			if _, err := flush(conn, "DISCARD", "UNWATCH", "SELECT "+show(db), "FLUSHDB"); err != nil {
				t.Fatal(err)
			}
		}
		unsent, unread := 0, 0
		t.Repeat(map[string]func(*rapid.T){
			"Send": func(t *rapid.T) {
				command := commands.Draw(t, "command")
				both(func(c redis.Conn) (any, error) { return nil, c.Send(command[0].(string), command[1:]...) })
				unsent++
			},
			"Flush": func(*rapid.T) {
				both(func(c redis.Conn) (any, error) { return nil, c.Flush() })
				unsent, unread = 0, unread+unsent
			},
			"Receive": func(t *rapid.T) {
				if unread == 0 {
					t.Skip("redigo would wait for ever")
				}
				both(redis.Conn.Receive)
				unread--
			},
			"Do": func(t *rapid.T) {
				command := rapid.OneOf(commands, rapid.Just([]any{""})).Draw(t, "command")
				both(func(c redis.Conn) (any, error) { return c.Do(command[0].(string), command[1:]...) })
				unsent, unread = 0, 0
			},
		})
	})
}

func TestSendCopiesItsArguments(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	buffer := []byte("a")
	args := []any{buffer}
	_ = conn.Send("ECHO", args...)
	buffer[0] = 'b'
	_ = conn.Send("ECHO", args...)
	args[0] = "c"
	expect(t, conn, "a b d", "ECHO d")
}

func TestDiscard(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	_ = conn.Send("INCR", "n")
	_ = conn.Flush()
	_ = conn.Send("INCR", "n")
	conn.Discard()
	if reply, err := conn.Receive(); err == nil {
		t.Errorf("received %v after Discard", reply)
	}
	expect(t, conn, "1", "GET n")
}

func TestConnInAPool(t *testing.T) {
	srv := redistest.Start(t)
	pool := redis.Pool{MaxIdle: 1, Dial: func() (redis.Conn, error) { return redistest.Dial(t, srv), nil }}
	conn := pool.Get()
	expect(t, conn, "OK QUEUED", "MULTI", "INCR n")
	_ = conn.Close()

	conn = pool.Get()
	defer conn.Close()
	if n, err := redis.Int(redis.DoWithTimeout(conn, time.Second, "INCR", "n")); n != 1 {
		t.Errorf("after an abandoned transaction, INCR gave %d, %v", n, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := redis.DoContext(conn, ctx, "INCR", "n"); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	if n, err := redis.Int(redis.DoContext(conn, t.Context(), "GET", "n")); n != 1 {
		t.Errorf("GET gave %d, %v", n, err)
	}
}

func TestMeter(t *testing.T) {
	srv := redistest.Start(t)
	shared := srv.Shared(1)
	defer shared.Close()
	for name, transport := range map[string]func(*wire.Meter) wire.Transport{"direct": srv.Transport, "shared": shared.Transport} {
		var meter wire.Meter
		conn := over(t, transport(&meter), &meter)
		expect(t, conn, "PONG PONG", "PING", "PING")
		expect(t, conn, "PONG", "PING")
		want := wire.Meter{RoundTrips: 2, Commands: 3, Bytes: 3 * int64(len("*1\r\n$4\r\nPING\r\n+PONG\r\n"))}
		if meter != want {
			t.Errorf("%s: got %+v, want %+v", name, meter, want)
		}
	}
}

func TestLargeFlush(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	value := strings.Repeat("x", 3<<20)
	_ = conn.Send("SET", "more", value+value)
	_ = conn.Send("SET", "k", value)
	if got, err := redis.String(conn.Do("GET", "k")); got != value {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestRoundTripsDoNotAllocate(t *testing.T) {
	srv := redistest.Start(t)
	shared := srv.Shared(1)
	defer shared.Close()
	for name, transport := range map[string]wire.Transport{"direct": srv.Transport(nil), "shared": shared.Transport(nil)} {
		conn, args := over(t, transport, nil), []any{"k", "v"}
		allocations := testing.AllocsPerRun(200, func() {
			_ = conn.Send("SET", args...)
			if _, err := conn.Do("SET", args...); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations a round trip", name, allocations)
		}
	}
}
