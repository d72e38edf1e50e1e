package server_test

import (
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
)

// skewed is a server whose clock is off by that much.
type skewed struct {
	redis.Conn
	by time.Duration
}

func (s skewed) Do(string, ...any) (any, error) {
	now := time.Now().Add(s.by)
	return []any{now.Unix(), int64(now.Nanosecond() / 1000)}, nil
}

func TestClockAhead(t *testing.T) {
	for _, by := range []time.Duration{time.Hour, -time.Hour} {
		if got := server.ClockAhead(skewed{by: by}); got.Round(time.Minute) != by {
			t.Errorf("got %s, want %s", got, by)
		}
	}
}
