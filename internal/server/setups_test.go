package server_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
)

func TestAPrivateServerStartsWithoutTheLocale(t *testing.T) {
	for _, name := range []string{"LANG", "LC_COLLATE", "LC_ALL"} {
		t.Setenv(name, "xx_XX.UTF-8")
	}
	check(t, redistest.Start(t).Ping())
}

func TestATLSClusterThatAnnouncesAddressesIsVerifiedByItsName(t *testing.T) {
	t.Parallel()
	cluster, certificate := redistest.StartCluster(t), redistest.NewCertificateFor(t, "localhost")
	if strings.HasPrefix(cluster.Version, "6.") {
		t.Skip("Redis 6 cannot change the port that it announces while it runs")
	}
	var ports []string
	check(t, cluster.EachPrimary(func(conn redis.Conn) error {
		port := redistest.ListenTLSOn(t, conn, certificate, false).Port
		ports = append(ports, fmt.Sprint(port))
		_, err := conn.Do("CONFIG", "SET", "cluster-announce-port", port)
		return err
	}))
	check(t, cluster.EachPrimary(func(conn redis.Conn) error {
		for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
			nodes, err := redis.String(conn.Do("CLUSTER", "NODES"))
			if err != nil || !slices.ContainsFunc(ports, func(port string) bool { return !strings.Contains(nodes, ":"+port+"@") }) {
				return err
			}
		}
		return errors.New("the nodes never learnt each other's ports")
	}))
	address := cluster.Address
	address.Addr, address.TLS = net.JoinHostPort("localhost", ports[0]), &tls.Config{RootCAs: x509.NewCertPool()}
	address.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(certificate.Cert)))
	guest := connect(t, address)
	fill(t, guest, "ours:", 100)
	if deleted := must(guest.DeleteKeys("ours:")); deleted != 100 {
		t.Errorf("deleted %d keys", deleted)
	}

	address.Addr = net.JoinHostPort(server.DefaultHost, ports[0])
	_, err := server.Connect(t.Context(), address)
	wantError(t, err, "certificate")
}

func TestAClustersDatabaseIsTheServersToRefuse(t *testing.T) {
	t.Parallel()
	var settings []string
	several := len(must(redis.Values(redistest.Dial(t, redistest.Start(t)).Do("CONFIG", "GET", "cluster-databases")))) > 0
	if several {
		settings = []string{"--cluster-databases", "4"}
	}
	cluster := redistest.StartCluster(t, settings...)
	address := cluster.Address
	address.DB = 3
	if !several {
		_, err := server.Connect(t.Context(), address)
		wantError(t, err, "database 3")
		return
	}
	third := connect(t, address)
	fill(t, third, "ours:", 100)
	if in0, in3 := must(cluster.KeyCount()), must(third.DeleteKeys("ours:")); in0 != 0 || in3 != 100 {
		t.Errorf("database 0 had %d keys, and database 3 had %d", in0, in3)
	}
}

func TestAskingForACommandDoesNotRunIt(t *testing.T) {
	srv := redistest.Start(t)
	redistest.Do(t, redistest.Dial(t, srv), "SET", "key", 1)
	for _, name := range []string{"FLUSHALL", "DEL", "EXEC", "DISCARD", "MULTI", "WATCH", "SCRIPT", "NOSUCH"} {
		if offered := must(srv.Offers(name, "key")); offered != (name != "NOSUCH") || must(srv.KeyCount()) != 1 {
			t.Errorf("%s: offered is %v, or it was run", name, offered)
		}
	}
}
