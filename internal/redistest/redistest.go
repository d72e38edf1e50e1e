// Package redistest gives tests real servers.
package redistest

import (
	"os"
	"testing"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
)

// Binary is the server program to test against: $ATOMBENCH_SERVER, or else the one on PATH.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := server.FindBinary(os.Getenv("ATOMBENCH_SERVER"))
	if err != nil {
		t.Fatalf("this test needs a real server; run `make test`, or set ATOMBENCH_SERVER to a server program: %v", err)
	}
	return path
}

// Start starts a private server that ends with the test. args are further settings: "--maxmemory", "1mb".
func Start(t testing.TB, args ...string) *server.Server {
	t.Helper()
	return start(t, server.Options{Args: args})
}

// StartCluster is Start for a cluster of three primaries. It takes about two seconds.
func StartCluster(t testing.TB, args ...string) *server.Server {
	t.Helper()
	return start(t, server.Options{Args: args, Cluster: true})
}

func start(t testing.TB, options server.Options) *server.Server {
	t.Helper()
	options.Binary = Binary(t)
	s, err := server.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Dial returns a connection that is closed when the test ends.
func Dial(t testing.TB, s *server.Server) *wire.Conn {
	conn := wire.NewConn(s.Transport(nil), nil)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}
