package server_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
)

func TestConnect(t *testing.T) {
	t.Parallel()
	certificate := redistest.NewCertificate(t)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(certificate.Cert)))
	identity := []tls.Certificate{must(tls.LoadX509KeyPair(certificate.Cert, certificate.Key))}

	srv, strict := redistest.Start(t, "--unixsocket", "s"), redistest.Start(t)
	secure, mutual := redistest.ListenTLS(t, srv, certificate, false), redistest.ListenTLS(t, strict, certificate, true)
	guest := redistest.Guest(t, srv, "")
	redistest.Guest(t, strict, "")

	for _, c := range []struct {
		name   string
		change func(*server.Address)
		cause  string // empty if it must work
	}{
		{"ACL user", func(*server.Address) {}, ""},
		{"Unix socket", func(a *server.Address) { a.Network, a.Addr = "unix", filepath.Join(srv.Dir(), "s") }, ""},
		{"TLS", func(a *server.Address) { a.Addr, a.TLS = secure, &tls.Config{RootCAs: roots} }, ""},
		{"mutual TLS", func(a *server.Address) { a.Addr, a.TLS = mutual, &tls.Config{RootCAs: roots, Certificates: identity} }, ""},
		{"unknown authority", func(a *server.Address) { a.Addr, a.TLS = secure, &tls.Config{} }, "TLS.RootCAs"},
		{"wrong name", func(a *server.Address) { a.Addr, a.TLS = secure, &tls.Config{RootCAs: roots, ServerName: "other.test"} }, "other.test"},
		{"no client certificate", func(a *server.Address) { a.Addr, a.TLS = mutual, &tls.Config{RootCAs: roots} }, "TLS.Certificates"},
		{"plain to a TLS port", func(a *server.Address) { a.Addr = secure }, "Address.TLS"},
		{"TLS to a plain port", func(a *server.Address) { a.TLS = &tls.Config{RootCAs: roots} }, "is this a TLS port"},
		{"wrong password", func(a *server.Address) { a.Password += "s" }, "wrong password"},
		{"no password", func(a *server.Address) { a.User, a.Password = "", "" }, "authentication required"},
		{"no such database", func(a *server.Address) { a.DB = 99 }, "database 99"},
		{"no such socket", func(a *server.Address) { a.Network, a.Addr = "unix", filepath.Join(srv.Dir(), "x") }, "no such file"},
		{"not a cluster", func(a *server.Address) { a.Cluster = true }, "leave out Address.Cluster"},
	} {
		t.Run(c.name, func(t *testing.T) {
			address := guest
			c.change(&address)
			if c.cause != "" {
				_, err := server.Connect(t.Context(), address)
				wantError(t, err, c.cause)
				return
			}
			theirs := connect(t, address)
			redistest.Do(t, redistest.Dial(t, theirs), "INCR", "n")
			if theirs.Private || theirs.Name != srv.Name || theirs.Version != srv.Version || theirs.Version == "" {
				t.Errorf("described as %q %q, private %v", theirs.Name, theirs.Version, theirs.Private)
			}
		})
	}
}

func TestConnectToSomethingElse(t *testing.T) {
	t.Parallel()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := server.Address{Network: "tcp", Addr: listener.Addr().String(), Password: "s3cret"}
	_, err := server.Connect(t.Context(), address)
	wantError(t, err, "no answer within")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := server.Connect(ctx, address); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}

	check(t, listener.Close())
	_, err = server.Connect(t.Context(), address)
	wantError(t, err, "cannot connect to "+address.Addr)
}

func TestDatabaseNumber(t *testing.T) {
	srv := redistest.Start(t)
	address := srv.Address
	address.DB = 3
	third := connect(t, address)
	conn := redistest.Dial(t, third)
	redistest.Do(t, conn, "SET", "a", 1)
	check(t, conn.Close())
	redistest.Do(t, conn, "SET", "b", 1)
	if in0, in3 := must(srv.KeyCount()), must(third.Keys("")); in0 != 0 || !slices.Equal(in3, []string{"a", "b"}) {
		t.Errorf("database 0 has %d keys, and database 3 %q", in0, in3)
	}
}

func TestGuestLeavesTheServerAlone(t *testing.T) {
	srv := redistest.Start(t)
	admin := redistest.Dial(t, srv)
	sha := redistest.Do(t, admin, "SCRIPT", "LOAD", "return 1")
	redistest.Do(t, admin, "SET", "theirs", 1)

	if used, ok := srv.CPU(); !ok || used <= 0 {
		t.Errorf("with INFO, CPU is %v, %v", used, ok)
	}
	guest := redistest.Guest(t, srv, "ours:")
	redistest.Do(t, admin, "ACL", "SETUSER", guest.User, "-info")
	if used, ok := connect(t, guest).CPU(); ok {
		t.Errorf("without INFO, CPU is %v", used)
	}

	// Even with every permission.
	theirs := connect(t, srv.Address)
	_, keysErr := theirs.DeleteKeys("")
	_, functionsErr := theirs.DeleteFunctions("")
	for _, err := range []error{keysErr, functionsErr, theirs.FlushScripts(), theirs.KillScript(), theirs.Kill(), theirs.Restart(t.Context())} {
		wantError(t, err, "private")
	}
	check(t, theirs.Close())
	redistest.Do(t, admin, "EVALSHA", sha, 0)
	if must(srv.KeyCount()) != 1 {
		t.Error("their key is gone")
	}

	check(t, srv.FlushScripts())
	if must(redis.Ints(admin.Do("SCRIPT", "EXISTS", sha)))[0] != 0 {
		t.Error("a private server kept its script")
	}
}

func TestEvictions(t *testing.T) {
	srv := redistest.Start(t, "--maxmemory-policy", "allkeys-random")
	conn := redistest.Dial(t, srv)
	redistest.Do(t, conn, "SET", "k", 1)
	before, _ := srv.Evictions()
	redistest.Do(t, conn, "CONFIG", "SET", "maxmemory", 1)
	if after, ok := srv.Evictions(); before != 0 || after != 1 || !ok {
		t.Errorf("%d before and %d after; known: %v", before, after, ok)
	}
}
