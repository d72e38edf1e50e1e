// Package redistest gives tests real servers.
package redistest

import (
	"fmt"
	"os"
	"testing"

	"github.com/gomodule/redigo/redis"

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
	check(t, err)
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

// Do runs a command that must succeed.
func Do(t testing.TB, conn redis.Conn, name string, args ...any) any {
	t.Helper()
	reply, err := conn.Do(name, args...)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return reply
}

// Guest adds an ACL user who has no @dangerous command but INFO, and only the keys and channels under
// prefix, and returns the server's address as that user.
func Guest(t testing.TB, s *server.Server, prefix string) server.Address {
	t.Helper()
	address := s.Address
	address.User, address.Password = "guest", "guest-s3cret"
	check(t, s.EachPrimary(func(conn redis.Conn) error {
		_, err := conn.Do("ACL", "SETUSER", address.User, "on", ">"+address.Password, "~"+prefix+"*", "resetchannels", "&"+prefix+"*", "+@all", "-@dangerous", "+info", "+cluster|slots")
		return err
	}))
	return address
}

// LoadLibrary loads, on every primary, a library with one function of the same name.
func LoadLibrary(t testing.TB, s *server.Server, name string) {
	t.Helper()
	check(t, s.EachPrimary(func(conn redis.Conn) error {
		_, err := conn.Do("FUNCTION", "LOAD", fmt.Sprintf("#!lua name=%s\nredis.register_function('%[1]s', function() return 1 end)", name))
		return err
	}))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
