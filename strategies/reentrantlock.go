package strategies

import (
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
)

func reentrantLockStrategies() []Strategy {
	family := luaFamily{
		name:    "reentrant",
		summary: "Scripts that answer 1 or 0",
		calls: map[string]call{
			"acquire": {embedded("reentrant_acquire.lua"), theKey, []param{owner, leaseArg}, granted},
			"renew":   {embedded("reentrant_renew.lua"), theKey, []param{owner, leaseArg}, granted},
			"release": {embedded("reentrant_release.lua"), theKey, []param{owner}, granted},
		},
	}
	withTimeLeft := family.methods(call.cached)
	withTimeLeft["acquire"] = call{embedded("reentrant_acquire_ttl.lua"), theKey, []param{owner, leaseArg}, nilOrTimeLeft}.cached()
	planned := func(protect func(plan) method) methods {
		return methods{"acquire": protect(enter), "renew": protect(stay), "release": protect(leave)}
	}
	return slices.Concat(
		[]Strategy{
			define("naive", "Check, HINCRBY and PEXPIRE as separate round trips", claimsNothing, planned(plan.naive)),
			define("watch", "Check under WATCH, then write in a transaction", allBut(history.LostReply, history.Reconnect),
				planned(plan.watched)),
		},
		family.strategies(),
		[]Strategy{
			define("lua-ttl", "Redisson's convention: acquire answers nil, or the time left to wait", allBut(history.LostReply), withTimeLeft),
		},
	)
}

func nilOrTimeLeft(reply any, err error) (Reply, error) {
	left, err := integer(reply, err)
	return Reply{Refused: reply != nil, RetryAfter: time.Duration(max(left, 0)) * time.Millisecond}, err
}

func ownDepth(_ *Env, req *Request) command { return cmd("HGET", req.Key, req.Owner) }

var enter = plan{
	reads: "HKEYS key", writes: []string{"HINCRBY key owner 1; PEXPIRE key lease  # if it is free or the owner's"},
	read: func(_ *Env, req *Request) command { return cmd("HKEYS", req.Key) },
	decide: func(_ *Env, req *Request, seen any) ([]command, error) {
		holders, err := redis.Values(seen, nil)
		isOwner := func(holder any) bool { return isText(holder, req.Owner) }
		if err != nil || len(holders) > 0 && !slices.ContainsFunc(holders, isOwner) {
			return nil, err
		}
		return []command{cmd("HINCRBY", req.Key, req.Owner, 1), restartLease.on(req)}, nil
	},
}

var stay = plan{
	reads: "HGET key owner", writes: []string{"PEXPIRE key lease  # if HGET gave a depth"},
	read: ownDepth,
	decide: func(_ *Env, req *Request, depth any) ([]command, error) {
		if depth == nil {
			return nil, nil
		}
		return []command{restartLease.on(req)}, nil
	},
}

var leave = plan{
	reads: "HGET key owner", writes: []string{"DEL key  # if HGET gave 1", "HINCRBY key owner -1  # if HGET gave more"},
	read: ownDepth,
	decide: func(_ *Env, req *Request, depth any) ([]command, error) {
		switch {
		case depth == nil:
			return nil, nil
		case isText(depth, "1"):
			return []command{deleteKey.on(req)}, nil
		}
		return []command{cmd("HINCRBY", req.Key, req.Owner, -1)}, nil
	},
}
