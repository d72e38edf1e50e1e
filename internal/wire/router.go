package wire

import (
	"errors"
	"slices"
	"time"

	"github.com/atombench/atombench/internal/command"
)

const (
	// redirectPause is the wait before asking again while a slot's keys are split
	// between two nodes, or while the nodes disagree about its owner.
	redirectPause = 2 * time.Millisecond
	// redirectPatience allows for moving a slot that holds a whole round's keys.
	redirectPatience = 15 * time.Second
)

// router is one client's transport to a cluster.
//
// A flush normally goes to one node in one piece. A node runs nothing that it
// redirects, so sending that again elsewhere cannot apply it twice.
type router struct {
	cluster *Cluster
	connect func(Endpoint) Transport
	nodes   map[string]Transport
	// last gets the commands without a key: WAIT and SCRIPT LOAD concern the node that answered last.
	last  string
	watch watch
	// held is a transaction that has been opened but not ended.
	held []Command
	// sent is set once any of the current flush has gone out.
	sent bool
}

func (c *Cluster) route(connect func(Endpoint) Transport) Transport {
	return &router{cluster: c, connect: connect, nodes: map[string]Transport{}, last: *c.slots[0].owner.Load()}
}

func (r *router) RoundTrip(commands []Command, replies []any) error {
	r.sent = false
	err := r.dispatch(commands, replies)
	if err == nil {
		return nil
	}
	_ = r.Close()
	if unsent, ok := errors.AsType[notSentError](err); ok && r.sent {
		return unsent.error
	}
	return err
}

func (r *router) Close() error {
	var err error
	for _, node := range r.nodes {
		err = errors.Join(err, node.Close())
	}
	r.watch, r.held = watch{}, nil
	return err
}

func (r *router) dispatch(commands []Command, replies []any) error {
	if len(commands) == 1 && commands[0].Is("PING") && r.held == nil {
		return r.pingAll(commands, replies)
	}
	for len(commands) > 0 {
		var err error
		n := FirstUnit(commands)
		switch {
		case r.held != nil || n == 0:
			n, err = r.hold(commands, replies)
		case commands[0].Is("MULTI") && r.watch.active():
			err = r.commitWatched(commands[:n], replies[:n])
		default:
			n, err = r.pipeline(commands, replies)
		}
		if err != nil {
			return err
		}
		commands, replies = commands[n:], replies[n:]
	}
	return nil
}

// pingAll makes a lone PING dial every primary, so that no timed operation has to.
func (r *router) pingAll(ping []Command, reply []any) error {
	for _, addr := range r.cluster.Primaries() {
		if err := r.node(addr).RoundTrip(ping, reply); err != nil || firstError(reply) != nil {
			return err
		}
	}
	return nil
}

// pipeline sends as many of commands as can go together, and returns how many are answered.
func (r *router) pipeline(commands []Command, replies []any) (int, error) {
	n, slot := r.together(commands)
	commands, replies = commands[:n], replies[:n]
	to := r.home(slot)
	if commands[0].Is("UNWATCH") && slot == noSlot && r.watch.active() {
		to = r.watch.at
	}
	if err := r.send(to, commands, replies); err != nil {
		return 0, err
	}
	for done := 0; done < n; {
		end := done + FirstUnit(commands[done:])
		unit, answers := commands[done:end], replies[done:end]
		done = end

		switch next, redirected := r.cluster.learn(slot, unit, answers); {
		case !redirected:
			r.track(to, unit[0], answers[0])
		case !r.tookEffect(slot, commands[end:], replies[end:]):
			// What came after it is sent again too, so that it still comes after.
			at, err := r.follow(slot, next, unit, answers)
			if err == nil {
				r.track(at, unit[0], answers[0])
			}
			return end, err
		// Running it now would reorder the pipeline, so the redirect stands as its
		// error. A WATCH has a better way out: its transaction aborts.
		case unit[0].Is("WATCH"):
			r.watch.lost, answers[0] = true, "OK"
		}
	}
	return n, nil
}

// together returns how many of commands can share a write, and their slot. While
// a slot moves, a node may redirect one command and run the next, so each goes alone.
func (r *router) together(commands []Command) (n, slot int) {
	slot = noSlot
	var session command.Session
	for n < len(commands) {
		size := FirstUnit(commands[n:])
		if size == 0 {
			break
		}
		unit := commands[n : n+size]
		own := slotOf(unit)
		alone := slot != noSlot && (own != noSlot && own != slot || r.cluster.slots[slot].moving.Load())
		watching := r.watch.active() || session.Watching()
		if alone || watching && unit[0].Is("MULTI") {
			break
		}
		if own != noSlot {
			slot = own
		}
		for _, c := range unit {
			session.Track(c.Name)
		}
		n += size
	}
	return n, slot
}

// tookEffect reports whether the node ran any of these commands that must not run twice.
func (r *router) tookEffect(slot int, commands []Command, replies []any) bool {
	for len(commands) > 0 {
		size := FirstUnit(commands)
		if _, redirected := r.cluster.learn(slot, commands, replies[:size]); !redirected && !commands[0].repeatable() {
			return true
		}
		commands, replies = commands[size:], replies[size:]
	}
	return false
}

// follow sends one unit wherever it is redirected, and returns where it ran.
// After redirectPatience the last redirect is left in replies.
func (r *router) follow(slot int, to redirect, unit []Command, replies []any) (redirect, error) {
	for hops, start := 1, time.Now(); ; hops++ {
		if to.addr == "" || hops > 2 {
			time.Sleep(redirectPause)
		}
		if to.addr == "" {
			to = r.home(slot)
		}
		if err := r.send(to, unit, replies); err != nil {
			return to, err
		}
		next, redirected := r.cluster.learn(slot, unit, replies)
		if !redirected || time.Since(start) > redirectPatience {
			return to, nil
		}
		to = next
	}
}

func (r *router) home(slot int) redirect {
	if slot == noSlot {
		return redirect{addr: r.last}
	}
	return redirect{addr: *r.cluster.slots[slot].owner.Load()}
}

// send makes one round trip to one node. ASKING covers a single unit.
func (r *router) send(to redirect, commands []Command, replies []any) (err error) {
	r.last = to.addr
	if to.asking {
		all := make([]any, 1+len(replies))
		err = r.node(to.addr).RoundTrip(slices.Concat([]Command{{Name: "ASKING"}}, commands), all)
		copy(replies, all[1:])
	} else {
		err = r.node(to.addr).RoundTrip(commands, replies)
	}
	r.sent = r.sent || err == nil
	return err
}

func (r *router) node(addr string) Transport {
	node := r.nodes[addr]
	if node == nil {
		node = r.connect(r.cluster.Node(addr))
		r.nodes[addr] = node
	}
	return node
}
