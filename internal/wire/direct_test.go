package wire_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestErrorKind(t *testing.T) {
	for err, want := range map[error]string{
		redis.Error("OOM command not allowed"):           "OOM",
		fmt.Errorf("renew: %w", redis.Error("NOSCRIPT")): "NOSCRIPT",
		fmt.Errorf("read: %w", os.ErrDeadlineExceeded):   "timeout",
		io.EOF: "connection",
	} {
		if got := wire.ErrorKind(err); got != want {
			t.Errorf("%v is %q, want %q", err, got, want)
		}
	}
}

func TestRedialsAfterALostConnection(t *testing.T) {
	srv := redistest.Start(t)
	conn := redistest.Dial(t, srv)
	expect(t, conn, "1", "INCR n")
	if err := srv.Kill(); err != nil {
		t.Fatal(err)
	}

	_ = conn.Send("INCR", "n")
	lost := conn.Flush()
	if lost == nil || errors.Is(lost, wire.ErrNotSent) || wire.ErrorKind(lost) != "connection" {
		t.Errorf("on a broken connection: %v", lost)
	}
	if _, err := conn.Receive(); !errors.Is(err, lost) {
		t.Errorf("Receive after a failed Flush: %v", err)
	}
	if _, err := conn.Do("INCR", "n"); !errors.Is(err, wire.ErrNotSent) {
		t.Errorf("with no server: %v", err)
	}

	if err := srv.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, conn, "1", "INCR n")
}

func TestSilenceTimesOut(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	shared := srv.Shared(1)
	t.Cleanup(func() { _ = shared.Close() })
	idle := redistest.Dial(t, srv)
	expect(t, idle, "PONG", "PING")
	lost := make(chan error)
	conns := []*wire.Conn{redistest.Dial(t, srv), over(t, shared.Transport(nil), nil)}

	start := time.Now()
	for _, conn := range conns {
		go func() {
			_, err := conn.Do("BLPOP", "never", 0)
			lost <- err
		}()
	}
	for range conns {
		if err := <-lost; wire.ErrorKind(err) != "timeout" || errors.Is(err, wire.ErrNotSent) || time.Since(start) < wire.Timeout {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	}
	// Neither the time spent idle nor a slow reply counts against a connection.
	expect(t, idle, "nil", "BLPOP never 0.5")
	for _, conn := range conns {
		expect(t, conn, "PONG", "PING")
	}
}

func TestMaxclientsIsNamed(t *testing.T) {
	srv := redistest.Start(t)
	first := redistest.Dial(t, srv)
	expect(t, first, "OK", "CONFIG SET maxclients 1")
	_, err := redistest.Dial(t, srv).Do("INCR", "n")
	if !errors.Is(err, wire.ErrNotSent) || !strings.Contains(err.Error(), "maxclients") {
		t.Errorf("got %v", err)
	}
}
