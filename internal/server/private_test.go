package server_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestPrivateServerIsPrivate(t *testing.T) {
	srv := redistest.Start(t)
	config := must(redis.StringMap(redistest.Dial(t, srv).Do("CONFIG", "GET", "bind", "save", "appendonly")))
	if config["bind"] != "127.0.0.1" || config["save"] != "" || config["appendonly"] != "no" {
		t.Errorf("configured with %v", config)
	}
	stranger := srv.Address
	stranger.Password = ""
	_, err := server.Connect(t.Context(), stranger)
	wantError(t, err, "authentication required")

	check(t, srv.Close())
	if _, err := os.Stat(srv.Dir()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its folder after Close: %v", err)
	}
	wantError(t, srv.Ping(), "cannot connect")
	wantError(t, srv.Restart(t.Context()), "closed")
}

func TestFailedStartLeavesNothing(t *testing.T) {
	binary, temporary := redistest.Binary(t), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx     context.Context
		options server.Options
		cause   string
	}{
		{t.Context(), server.Options{Binary: "no-such-server"}, "no-such-server"},
		{t.Context(), server.Options{Binary: binary, Args: []string{"--no-such-setting", "1"}}, "no-such-setting"},
		{cancelled, server.Options{Binary: binary, Cluster: true}, "canceled"},
	} {
		_, err := server.Start(c.ctx, c.options)
		wantError(t, err, c.cause)
	}
	t.Setenv("PATH", temporary)
	_, err := server.Start(t.Context(), server.Options{})
	wantError(t, err, "install one with")
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestRestartKeepsFolderAndPort(t *testing.T) {
	srv := redistest.Start(t)
	conn := redistest.Dial(t, srv)
	redistest.Do(t, conn, "SET", "saved", 1)
	redistest.Do(t, conn, "SAVE")
	redistest.Do(t, conn, "SET", "unsaved", 1)
	must(srv.KeyCount()) // leaves a connection idle
	before := srv.Pid()
	check(t, srv.Restart(t.Context()))
	if keys := must(srv.Keys("")); len(keys) != 1 || keys[0] != "saved" || srv.Pid() == before {
		t.Errorf("process %d, after %d, has %q", srv.Pid(), before, keys)
	}
}

func TestKillScript(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		command  redis.Args
		restarts bool
	}{
		{"script", redis.Args{"EVAL", "while true do end", 0}, false},
		{"function", redis.Args{"FCALL", "spin", 0}, false},
		{"script that wrote", redis.Args{"EVAL", "redis.call('SET', 'k', 1) while true do end", 0}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			srv := redistest.Start(t, "--busy-reply-threshold", "10")
			conn, before := redistest.Dial(t, srv), srv.Pid()
			redistest.Do(t, conn, "FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('spin', function() while true do end end)")
			check(t, srv.KillScript()) // nothing to kill yet
			ended := make(chan error, 1)
			go func() {
				_, err := conn.Do(c.command[0].(string), c.command[1:]...)
				ended <- err
			}()
			for wire.ErrorKind(srv.Ping()) != "BUSY" && len(ended) == 0 {
				time.Sleep(time.Millisecond)
			}
			wantError(t, srv.Ping(), "stuck in a script")

			check(t, srv.KillScript())
			check(t, srv.Ping())
			if err := <-ended; err == nil || (srv.Pid() != before) != c.restarts {
				t.Errorf("it ended with %v; process %d became %d", err, before, srv.Pid())
			}
		})
	}
}

func TestFailOverLosesWhatLagged(t *testing.T) {
	t.Parallel()
	pair := must(server.StartReplicated(t.Context(), server.Options{Binary: redistest.Binary(t)}))
	defer func() { check(t, pair.Close()) }()
	primary := redistest.Dial(t, pair.Primary)
	redistest.Do(t, primary, "SET", "acknowledged", 1)
	if n := redistest.Do(t, primary, "WAIT", 1, 2000); n != int64(1) {
		t.Errorf("%d replicas acknowledged before Lag", n)
	}
	redistest.Do(t, primary, "SET", "before", 1)

	check(t, pair.Lag())
	redistest.Do(t, primary, "SET", "after", 1)
	// Long enough for the replica to try to reconnect.
	if n := redistest.Do(t, primary, "WAIT", 1, 1200); n != int64(0) {
		t.Errorf("%d replicas acknowledged after Lag", n)
	}

	check(t, pair.FailOver())
	wantError(t, pair.Primary.Ping(), "cannot connect")
	promoted := redistest.Dial(t, pair.Replica)
	if got := must(redis.Strings(promoted.Do("MGET", "before", "after"))); got[0] != "1" || got[1] != "" {
		t.Errorf("the promoted replica has %q", got)
	}
	redistest.Do(t, promoted, "SET", "writable", 1)
}
