//go:build unix

package wire_test

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

// The limit is the whole process's, so this test must not run in parallel.
func TestOpenFileLimitIsNamed(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	_, err := conn.Do("PING")
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(err, wire.ErrNotSent) || !strings.Contains(err.Error(), "ulimit -n") {
		t.Errorf("got %v", err)
	}
}
