package redistest

import (
	"net"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/mna/redisc"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
)

// Migration moves one slot to another primary a step at a time, as redis-cli --cluster reshard does.
type Migration struct {
	t        testing.TB
	password string
	slot     int
	nodes    []clusterNode // the target, the source, then the rest
}

type clusterNode struct {
	redis.Conn
	id, addr string
}

// Migrate begins to move the slot of key. No key has moved yet.
func Migrate(t testing.TB, cluster *server.Server, key string) *Migration {
	t.Helper()
	m := &Migration{t: t, password: cluster.Password, slot: redisc.Slot(key)}
	check(t, cluster.EachPrimary(func(conn redis.Conn) error {
		config, err := redis.StringMap(conn.Do("CONFIG", "GET", "port"))
		addr := net.JoinHostPort(server.DefaultHost, config["port"])
		own := wire.NewConn(wire.Direct(wire.Endpoint{Network: "tcp", Addr: addr, Password: m.password}, nil), nil)
		t.Cleanup(func() { _ = own.Close() })
		m.nodes = append(m.nodes, clusterNode{own, string(Do(t, conn, "CLUSTER", "MYID").([]byte)), addr})
		return err
	}))
	owner := slices.IndexFunc(m.nodes, func(node clusterNode) bool {
		_, err := node.Do("EXISTS", key)
		return err == nil
	})
	if owner < 0 {
		t.Fatalf("no node owns the slot of %s", key)
	}
	m.nodes[1], m.nodes[owner] = m.nodes[owner], m.nodes[1]
	target, source := m.nodes[0], m.nodes[1]
	Do(t, target, "CLUSTER", "SETSLOT", m.slot, "IMPORTING", source.id)
	Do(t, source, "CLUSTER", "SETSLOT", m.slot, "MIGRATING", target.id)
	return m
}

// Move moves some of the slot's keys.
func (m *Migration) Move(keys ...string) {
	m.t.Helper()
	host, port, _ := net.SplitHostPort(m.nodes[0].addr)
	Do(m.t, m.nodes[1], "MIGRATE", redis.Args{host, port, "", 0, 5000, "AUTH", m.password, "KEYS"}.AddFlat(keys)...)
}

// Finish moves the remaining keys, the first of them alone, and hands the slot over.
func (m *Migration) Finish() {
	m.t.Helper()
	for batch := 1; ; batch = 1000 {
		keys, err := redis.Strings(m.nodes[1].Do("CLUSTER", "GETKEYSINSLOT", m.slot, batch))
		check(m.t, err)
		if len(keys) == 0 {
			break
		}
		m.Move(keys...)
	}
	target := m.nodes[0]
	Do(m.t, target, "CLUSTER", "SETSLOT", m.slot, "NODE", target.id)
	// A node that has not heard the target's new epoch would reuse it in the next migration.
	for _, node := range m.nodes[1:] {
		for m.epoch(node) != m.epoch(target) {
			time.Sleep(time.Millisecond)
		}
		Do(m.t, node, "CLUSTER", "SETSLOT", m.slot, "NODE", target.id)
	}
	for _, node := range m.nodes {
		check(m.t, node.Close())
	}
}

var currentEpoch = regexp.MustCompile(`cluster_current_epoch:\d+`)

func (m *Migration) epoch(node clusterNode) string {
	return string(currentEpoch.Find(Do(m.t, node, "CLUSTER", "INFO").([]byte)))
}
