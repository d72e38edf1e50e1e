package strategies

import (
	"errors"
	"fmt"
	"slices"

	"github.com/atombench/atombench/history"
)

func lockStrategies() []Strategy {
	ops := func(acquire, renew, release method) methods {
		return methods{"acquire": acquire, "renew": renew, "release": release}
	}
	renew, release := ifOwner(restartLease), ifOwner(deleteKey)
	return slices.Concat(
		[]Strategy{
			define("naive", "SETNX, then PEXPIRE; bare PEXPIRE; bare DEL",
				allBut(history.Crash, history.Expiry, history.LostReply),
				ops(setNXThenExpire, restartLease.bare(), deleteKey.bare())),
			define("pipeline", "SETNX and PEXPIRE in one flush; GET with PEXPIRE or DEL in one flush",
				allBut(history.Crash, history.Expiry, history.LostReply),
				ops(setNXAndExpire, restartLease.withGet(), deleteKey.withGet())),
			define("check-del", "SET NX PX; GET and compare, then PEXPIRE or DEL", allBut(history.Expiry, history.LostReply),
				ops(setNXPX, renew.naive(), release.naive())),
			define("watch", "SET NX PX; compare under WATCH, then act in a transaction", allBut(history.LostReply, history.Reconnect),
				ops(setNXPX, renew.watched(), release.watched())),
		},
		luaFamily{
			name:    "lock",
			summary: "Scripts: take if absent; renew or delete if the token matches",
			calls:   map[string]call{"acquire": lockAcquire, "renew": lockRenew, "release": lockRelease},
		}.strategies(),
		[]Strategy{
			define("native", "SET NX PX; SET IFEQ PX; DELEX IFEQ or DELIFEQ", allBut(history.LostReply),
				ops(setNXPX, renewIfEqual, deleteIfEqual)),
			replicatedLock(),
		},
	)
}

var (
	lockAcquire = call{embedded("lock_acquire.lua"), theKey, []param{owner, leaseArg}, granted}
	lockRenew   = call{embedded("lock_renew.lua"), theKey, []param{owner, leaseArg}, granted}
	lockRelease = call{embedded("lock_release.lua"), theKey, []param{owner}, granted}
)

var (
	restartLease = action{"PEXPIRE key lease", func(req *Request) command { return cmd("PEXPIRE", req.Key, req.Arg) }}
	deleteKey    = action{"DEL key", func(req *Request) command { return cmd("DEL", req.Key) }}
)

// withGet learns whose lock it was only once it has acted on it.
func (a action) withGet() method {
	return method{sends: "GET key; " + a.sends, do: func(env *Env, req *Request) (Reply, error) {
		replies, err := pipeline(env.Conn, get(env, req), a.on(req))
		if err != nil || !isText(replies[0], req.Owner) {
			return refused, err
		}
		return granted(replies[1], nil)
	}}
}

func ifOwner(a action) plan {
	return plan{
		reads: "GET key", writes: []string{a.sends + "  # if GET gave the owner"},
		read: get,
		decide: func(_ *Env, req *Request, holder any) ([]command, error) {
			if !isText(holder, req.Owner) {
				return nil, nil
			}
			return []command{a.on(req)}, nil
		},
		answer: firstGranted,
	}
}

var setNXThenExpire = method{
	sends: "SETNX key owner\nPEXPIRE key lease  # if SETNX gave 1",
	do: func(env *Env, req *Request) (Reply, error) {
		reply, err := granted(env.Conn.Do("SETNX", req.Key, req.Owner))
		if err == nil && !reply.Refused {
			_, err = restartLease.on(req).do(env.Conn)
		}
		return reply, err
	},
}

var setNXAndExpire = method{
	sends: "SETNX key owner; PEXPIRE key lease",
	do: func(env *Env, req *Request) (Reply, error) {
		replies, err := pipeline(env.Conn, cmd("SETNX", req.Key, req.Owner), restartLease.on(req))
		if err != nil {
			return Reply{}, err
		}
		return granted(replies[0], nil)
	},
}

var setNXPX = action{"SET key owner NX PX lease", func(req *Request) command {
	return cmd("SET", req.Key, req.Owner, "NX", "PX", req.Arg)
}}.bare()

var renewIfEqual = method{
	sends: "SET key owner IFEQ owner PX lease",
	needs: []Need{{setIfEqual}},
	do: func(env *Env, req *Request) (Reply, error) {
		return granted(env.Conn.Do("SET", req.Key, req.Owner, "IFEQ", req.Owner, "PX", req.Arg))
	},
}

var deleteIfEqual = method{
	sends: "DELEX key IFEQ owner  # on Redis\nDELIFEQ key owner  # on Valkey",
	needs: []Need{{delex, delIfEqual}},
	do: func(env *Env, req *Request) (Reply, error) {
		if env.Has(delex) {
			return granted(env.Conn.Do("DELEX", req.Key, "IFEQ", req.Owner))
		}
		return granted(env.Conn.Do("DELIFEQ", req.Key, req.Owner))
	},
}

// replicaPatience is how many milliseconds lua-wait gives a replica to acknowledge a write.
const replicaPatience = 500

var errUnacknowledged = fmt.Errorf("no replica acknowledged the write within %d ms", replicaPatience)

func replicatedLock() Strategy {
	take, release := replicated(lockAcquire.cached()), lockRelease.cached()
	acquire := take
	acquire.sends += "\n" + release.sends + "  # if WAIT gave 0"
	acquire.do = func(env *Env, req *Request) (Reply, error) {
		reply, err := take.do(env, req)
		if !errors.Is(err, errUnacknowledged) {
			return reply, err
		}
		if _, err := release.do(env, req); err != nil {
			return Reply{}, err
		}
		return Reply{}, fmt.Errorf("%w: %w", ErrGaveUp, errUnacknowledged)
	}
	// An unacknowledged renewal stays an error, for its outcome really is unknown:
	// the old lease stands on the replica, and the new one on the primary.
	s := define("lua-wait", "The scripts of lua, with WAIT for a replica after acquire and renew",
		append(allBut(history.LostReply), history.Failover),
		methods{"acquire": acquire, "renew": replicated(lockRenew.cached()), "release": release})
	s.NeedsReplica = true
	return s
}

// replicated reports success only once a replica has the write.
func replicated(write method) method {
	m := write
	m.stateful = true
	m.sends += fmt.Sprintf("\nWAIT 1 %d  # if the script gave 1", replicaPatience)
	m.do = func(env *Env, req *Request) (Reply, error) {
		reply, err := write.do(env, req)
		if err != nil || reply.Refused {
			return reply, err
		}
		replicas, err := integer(env.Conn.Do("WAIT", 1, replicaPatience))
		if err == nil && replicas == 0 {
			err = errUnacknowledged
		}
		return reply, err
	}
	return m
}
