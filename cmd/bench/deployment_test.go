//go:build unix

package main

import (
	"bytes"
	"context"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
)

const (
	// briefLoad covers a transaction, a script and a function.
	briefLoad = "--workload counter --strategy watch,lua,function -c 4 -n 200 --repeat 1 --warmup 0 --no-explore"
	// longSweep saves after each of its settings, and goes on for a second or two after the first.
	longSweep = "--workload counter --strategy function -c 2 --keys 1,2,3,4,5,6,7,8,9,10 --duration 100ms --repeat 1 --warmup 0 --no-explore"
)

// backgroundRun is a bench run under way.
type backgroundRun struct {
	dir       string
	interrupt context.CancelFunc
	done      chan struct{}

	status         int
	stdout, stderr bytes.Buffer
}

func runInBackground(t *testing.T, load string, connection ...string) *backgroundRun {
	ctx, interrupt := context.WithCancel(t.Context())
	r := &backgroundRun{dir: filepath.Join(t.TempDir(), "run"), interrupt: interrupt, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.status = execute(ctx, slices.Concat([]string{"run", "--out", r.dir}, strings.Fields(load), connection), &r.stdout, &r.stderr)
	}()
	t.Cleanup(func() { <-r.done })
	return r
}

func (r *backgroundRun) going() bool {
	select {
	case <-r.done:
		return false
	case <-time.After(time.Millisecond):
		return true
	}
}

func (r *backgroundRun) awaitFirstCell(t *testing.T) {
	t.Helper()
	for r.going() {
		if _, err := os.Stat(filepath.Join(r.dir, "result.json")); err == nil {
			return
		}
	}
	t.Fatalf("it ended too soon, with exit %d: %s", r.status, &r.stderr)
}

// saved waits for one of these exit statuses, and returns what was saved.
func (r *backgroundRun) saved(t *testing.T, statuses ...int) *results.Run {
	t.Helper()
	<-r.done
	run, err := results.Load(r.dir)
	if err != nil || !slices.Contains(statuses, r.status) {
		t.Fatalf("exit %d, want %d; loading it: %v\n%s%s", r.status, statuses, err, &r.stdout, &r.stderr)
	}
	return run
}

func (r *backgroundRun) wantAllPassed(t *testing.T) {
	t.Helper()
	cells := r.saved(t, exitHeld).Cells
	if len(cells) == 0 || slices.ContainsFunc(cells, func(c results.Cell) bool { return c.Verdict != checker.Pass }) {
		t.Errorf("not every cell passed:\n%s", &r.stdout)
	}
}

func (r *backgroundRun) wantNoTraceOf(t *testing.T, secret string) {
	t.Helper()
	written := r.stdout.String() + r.stderr.String()
	err := filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		written += string(content)
		return err
	})
	if err != nil || strings.Contains(written, secret) {
		t.Errorf("the password was printed or saved, or the files cannot be read: %v", err)
	}
}

// wantNothingLeft expects no key and no function on any primary.
func wantNothingLeft(t *testing.T, srv *server.Server) {
	t.Helper()
	err := srv.EachPrimary(func(conn redis.Conn) error {
		keyspace, _ := redis.String(conn.Do("INFO", "keyspace"))
		libraries, err := redis.Values(conn.Do("FUNCTION", "LIST"))
		if len(libraries) > 0 || strings.Contains(keyspace, "keys=") {
			t.Errorf("left %d libraries and %q", len(libraries), keyspace)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestRunOverEveryKindOfConnection(t *testing.T) {
	t.Parallel()
	certificate := redistest.NewCertificate(t)
	for name, flags := range map[string]func(*testing.T, *server.Server, server.Address) []string{
		"ACL user": func(_ *testing.T, _ *server.Server, guest server.Address) []string { return loginFlags(guest) },
		"Unix socket and database": func(_ *testing.T, srv *server.Server, guest server.Address) []string {
			return []string{"-s", filepath.Join(srv.Dir(), "s"), "--dbnum", "5", "--user", guest.User, "-a" + guest.Password}
		},
		"TLS": func(t *testing.T, srv *server.Server, guest server.Address) []string {
			guest.Addr = redistest.ListenTLS(t, srv, certificate, false)
			return append(loginFlags(guest), "--tls", "--insecure")
		},
		"mutual TLS": func(t *testing.T, srv *server.Server, guest server.Address) []string {
			url := "rediss://" + guest.User + ":" + guest.Password + "@" + redistest.ListenTLS(t, srv, certificate, true)
			return []string{"-u", url, "--cacert", certificate.Cert, "--cert", certificate.Cert, "--key", certificate.Key, "--sni", redistest.CertificateName}
		},
	} {
		t.Run(name, func(t *testing.T) {
			srv := redistest.Start(t, "--unixsocket", "s")
			guest, admin := redistest.Guest(t, srv, "team:"), redistest.Dial(t, srv)
			redistest.Do(t, admin, "SET", "team:theirs", 1)
			script := redistest.Do(t, admin, "SCRIPT", "LOAD", "return 1")

			r := runInBackground(t, briefLoad+" --prefix team:", flags(t, srv, guest)...)
			r.wantAllPassed(t)
			r.wantNoTraceOf(t, guest.Password)
			redistest.Do(t, admin, "EVALSHA", script, 0)
			if redistest.Do(t, admin, "DEL", "team:theirs") != int64(1) {
				t.Error("their key is gone")
			}
			wantNothingLeft(t, srv)
		})
	}
}

func TestRunWhileSlotsMove(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	load := "--cluster --workload stock,counter --strategy watch,lua,function,lua-once -c 4 --duration 100ms --repeat 1 --warmup 0 --no-explore"
	r := runInBackground(t, load, loginFlags(redistest.Guest(t, cluster, server.DefaultPrefix))...)
	moves := 0
	for r.going() {
		keys, err := cluster.Keys(server.DefaultPrefix)
		if err != nil {
			t.Fatal(err)
		}
		if len(keys) > 0 {
			redistest.Migrate(t, cluster, keys[moves%len(keys)]).Finish()
			moves++
		}
	}
	r.wantAllPassed(t)
	wantNothingLeft(t, cluster)
	if moves == 0 {
		t.Error("no slot moved")
	}
}

func TestRunOutwaitsAnIdleTimeout(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t, "--timeout", "1")
	// The dry run of a lock leaves connections idle for exploration.
	start := time.Now().Add(4 * time.Second).Format(time.RFC3339)
	runInBackground(t, "--strategy lock/lua -c 4 -n 200 --repeat 1 --start-at "+start, loginFlags(srv.Address)...).wantAllPassed(t)
}

func TestRunRefusesAFullServerByItsFlag(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t, "--maxmemory", "5mb", "--maxmemory-policy", "allkeys-lru")
	refused := runInBackground(t, briefLoad, loginFlags(srv.Address)...)
	<-refused.done
	if said := refused.stderr.String(); refused.status != exitUsage || !strings.Contains(said, "--allow-eviction") {
		t.Errorf("exit %d: %s", refused.status, said)
	}
	runInBackground(t, briefLoad+" --allow-eviction", loginFlags(srv.Address)...).wantAllPassed(t)
}

func TestTwoRunsAtOnceAndAnInterrupt(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	long := runInBackground(t, longSweep, loginFlags(srv.Address)...)
	long.awaitFirstCell(t)
	runInBackground(t, briefLoad, loginFlags(srv.Address)...).wantAllPassed(t)
	long.interrupt()
	cells := long.saved(t, exitInterrupted, exitHeld).Cells
	if cells[0].Verdict != checker.Pass || slices.ContainsFunc(cells, violated) {
		t.Errorf("the longer run was disturbed:\n%s", &long.stdout)
	}
	wantNothingLeft(t, srv)
}

func violated(cell results.Cell) bool { return cell.Verdict == checker.Violation }

func TestRunSurvivesItsServerFailing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name  string
		fail  func(*testing.T, *server.Server) error
		cause string
	}{
		{"killed", func(_ *testing.T, srv *server.Server) error { return srv.Kill() }, "connect"},
		{"restarted", func(t *testing.T, srv *server.Server) error { return srv.Restart(t.Context()) }, "connect"},
		{"frozen", func(_ *testing.T, srv *server.Server) error { return syscall.Kill(srv.Pid(), syscall.SIGSTOP) }, "no "},
		{"read-only", func(t *testing.T, srv *server.Server) error {
			host, port, _ := net.SplitHostPort(redistest.Start(t).Addr) // which refuses it, so its data stays
			_, err := redistest.Dial(t, srv).Do("REPLICAOF", host, port)
			return err
		}, "READONLY"},
		{"out of memory", func(t *testing.T, srv *server.Server) error {
			_, err := redistest.Dial(t, srv).Do("CONFIG", "SET", "maxmemory", 1)
			return err
		}, "maxmemory"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			srv := redistest.Start(t)
			r := runInBackground(t, longSweep, loginFlags(srv.Address)...)
			r.awaitFirstCell(t)
			if err := c.fail(t, srv); err != nil {
				t.Fatal(err)
			}
			cells := r.saved(t, exitUsage, exitUndecided).Cells
			if said := r.stdout.String() + r.stderr.String(); cells[0].Verdict != checker.Pass || slices.ContainsFunc(cells, violated) || !strings.Contains(said, c.cause) {
				t.Errorf("want the first cell kept, no strategy blamed, and %q as the cause:\n%s", c.cause, said)
			}
		})
	}
}
