package wire

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gomodule/redigo/redis"
	"github.com/mna/redisc"

	"github.com/atombench/atombench/internal/command"
)

// Cluster is what all clients know about where a Redis Cluster's slots are.
type Cluster struct {
	seed  Endpoint
	slots [redisc.HashSlots]struct {
		owner atomic.Pointer[string]
		// moving is set from the first sign of a migration until the slot has a new owner.
		moving atomic.Bool
	}

	mu        sync.Mutex
	primaries []string
}

// Discover asks one node for the layout of its cluster.
func Discover(seed Endpoint) (*Cluster, error) {
	c := &Cluster{seed: seed}
	return c, c.Refresh()
}

// Refresh reads the layout again. Transports do not need it: they learn from redirects.
func (c *Cluster) Refresh() error {
	var layout *[redisc.HashSlots][]string
	source := redisc.Cluster{
		StartupNodes: append(c.Primaries(), c.seed.Addr),
		CreatePool: func(addr string, _ ...redis.DialOption) (*redis.Pool, error) {
			dial := func() (redis.Conn, error) { return NewConn(Direct(c.Node(addr), nil), nil), nil }
			return &redis.Pool{Dial: dial}, nil
		},
		LayoutRefresh: func(_, current [redisc.HashSlots][]string) { layout = &current },
	}
	defer source.Close()
	if err := source.Refresh(); err != nil {
		lines := strings.Split(err.Error(), "\n")
		return fmt.Errorf("cannot read the cluster's slots: %s", lines[len(lines)-1])
	}

	owners := map[string]*string{}
	for slot, nodes := range layout {
		if len(nodes) == 0 {
			return fmt.Errorf("the cluster at %s is not ready: no node serves slot %d", c.seed.Addr, slot)
		}
		if owners[nodes[0]] == nil {
			owners[nodes[0]] = new(c.dialable(nodes[0]))
		}
		c.slots[slot].owner.Store(owners[nodes[0]])
		c.slots[slot].moving.Store(false)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.primaries = nil
	for _, announced := range slices.Sorted(maps.Keys(owners)) {
		c.primaries = append(c.primaries, *owners[announced])
	}
	return nil
}

// Primaries lists the addresses of the nodes that served slots at the last Refresh.
func (c *Cluster) Primaries() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.primaries)
}

// Transport returns a transport for one client, with its own connection to each primary.
func (c *Cluster) Transport(meter *Meter) Transport {
	return c.route(func(node Endpoint) Transport { return Direct(node, meter) })
}

// Share returns n shared connections to each primary.
func (c *Cluster) Share(n int) *Shared {
	shared := Share(c.seed, n)
	shared.cluster = c
	return shared
}

// Node is how to reach one of the cluster's nodes.
func (c *Cluster) Node(addr string) Endpoint {
	node := c.seed
	node.Addr = addr
	if host, _, _ := net.SplitHostPort(addr); net.ParseIP(host) != nil {
		node.seedName, _, _ = net.SplitHostPort(c.seed.Addr)
	}
	return node
}

// dialable mends an address as nodes announce it: an IPv6 host has no brackets,
// and an empty one means the host that the client already uses.
func (c *Cluster) dialable(announced string) string {
	colon := strings.LastIndexByte(announced, ':')
	host := announced[:max(colon, 0)]
	if host == "" {
		host, _, _ = net.SplitHostPort(c.seed.Addr)
	}
	return net.JoinHostPort(host, announced[colon+1:])
}

// redirect is a node's refusal to run a command because of where its keys are.
type redirect struct {
	// addr is where to go. It is empty for TRYAGAIN: the keys are split between two nodes for now.
	addr string
	// asking is set if the slot is still on its way to addr.
	asking bool
}

// tryAgain reports whether the server has put a command off without running it. A script
// may fail with the same first word after it has written, but the server's reasons all name a slot.
func tryAgain(c Command, refusal redis.Error) bool {
	reason, postponed := strings.CutPrefix(string(refusal), "TRYAGAIN")
	namesSlot := strings.Contains(strings.ToLower(reason), "slot") && !strings.Contains(reason, "script")
	return postponed && (namesSlot || command.Lookup(c.Name).Runs == command.NoCode)
}

// learn returns the first redirect among replies about keys in slot, if any, and notes what it says.
func (c *Cluster) learn(slot int, commands []Command, replies []any) (redirect, bool) {
	for i, reply := range replies {
		refusal, ok := reply.(redis.Error)
		if !ok {
			continue
		}
		if tryAgain(commands[i], refusal) {
			if slot != noSlot {
				c.slots[slot].moving.Store(true)
			}
			return redirect{}, true
		}
		if to := redisc.ParseRedir(refusal); to != nil && to.NewSlot >= 0 && to.NewSlot < redisc.HashSlots {
			addr, asking := c.dialable(to.Addr), to.Type == "ASK"
			c.slots[to.NewSlot].moving.Store(asking)
			if !asking {
				c.slots[to.NewSlot].owner.Store(&addr)
			}
			return redirect{addr: addr, asking: asking}, true
		}
	}
	return redirect{}, false
}
