package wire_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestAConnectionThatTheServerTimedOutIsDialledAgain(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t, "--timeout", "1")
	shared := srv.Shared(1)
	defer shared.Close()
	own, sharing, watching := redistest.Dial(t, srv), over(t, shared.Transport(nil), nil), redistest.Dial(t, srv)
	expect(t, own, "1", "INCR n")
	expect(t, sharing, "2", "INCR n")
	expect(t, watching, "OK", "WATCH n")
	for observer := redistest.Dial(t, srv); ; time.Sleep(50 * time.Millisecond) {
		if clients, _ := redis.String(observer.Do("INFO", "clients")); strings.Contains(clients, "connected_clients:1\r") {
			break
		}
	}
	expect(t, own, "3", "INCR n")
	expect(t, sharing, "4", "INCR n")
	if replies, err := flush(watching, "MULTI", "INCR n", "EXEC"); err == nil {
		t.Errorf("a transaction ran without its WATCH: %s", show(replies))
	}
}

func TestEachReplyIsBounded(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	shared := srv.Shared(1)
	defer shared.Close()
	for _, conn := range []redis.Conn{redistest.Dial(t, srv), over(t, shared.Transport(nil), nil)} {
		expect(t, conn, "3000001 5000001", "SETRANGE large 3000000 x", "SETRANGE huge 5000000 x")
		if _, err := flush(conn, "GET large", "GET large"); err != nil {
			t.Error(err)
		}
		if _, err := conn.Do("GET", "huge"); !errors.Is(err, wire.ErrReplyTooLarge) {
			t.Errorf("got %v", err)
		}
		expect(t, conn, "PONG", "PING")
	}
}
