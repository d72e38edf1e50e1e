package strategies

import (
	"slices"

	"github.com/atombench/atombench/history"
)

func semaphoreStrategies() []Strategy {
	script := func(name string, args ...param) call { return call{embedded(name), theKey, args, granted} }
	return slices.Concat(
		[]Strategy{
			define("naive", "Count a sorted set, then add to it, on the caller's time", claimsNothing,
				methods{"acquire": countThenJoin.naive(), "renew": renewIfLive.naive(), "release": leaveIfLive().naive()}),
			define("watch", "Count under WATCH, then add in a transaction, on the caller's time", allBut(history.LostReply, history.Reconnect, history.ClockSkew),
				methods{"acquire": countThenJoin.watched(), "renew": renewIfLive.watched(), "release": leaveIfLive().watched()}),
		},
		luaFamily{
			name:    "semaphore",
			summary: "A sorted set of leases in scripts, on the server's TIME",
			calls: map[string]call{
				"acquire": script("semaphore_acquire.lua", owner, leaseArg, limit),
				"renew":   script("semaphore_renew.lua", owner, leaseArg),
				"release": script("semaphore_release.lua", owner),
			},
		}.strategies(),
		[]Strategy{
			define("lua-slots", "A key with an expiry for each permit, searched in scripts", allBut(history.LostReply), methods{
				"acquire": script("slots_acquire.lua", owner, leaseArg, limit).cached(),
				"renew":   script("slots_renew.lua", owner, leaseArg, limit).cached(),
				"release": script("slots_release.lua", owner, limit).cached(),
			}),
		},
	)
}

// holdFor gives the owner a lease from now. The key must last as long as its longest lease.
func holdFor(now int64, req *Request) []command {
	return []command{cmd("ZADD", req.Key, now+req.Arg, req.Owner), cmd("PEXPIRE", req.Key, req.Arg, "NX"), cmd("PEXPIRE", req.Key, req.Arg, "GT")}
}

const shownHoldFor = "ZADD key now+lease owner; PEXPIRE key lease NX; PEXPIRE key lease GT"

// countThenJoin trims with its writes, since even the watcher's own write would abort a transaction.
var countThenJoin = plan{
	reads:  "ZCOUNT key now +inf",
	writes: []string{"ZREMRANGEBYSCORE key -inf now-1; " + shownHoldFor + "  # if under the limit"},
	read:   func(env *Env, req *Request) command { return cmd("ZCOUNT", req.Key, env.Now().UnixMilli(), "+inf") },
	decide: func(env *Env, req *Request, seen any) ([]command, error) {
		if count, err := integer(seen, nil); err != nil || count >= req.Limit {
			return nil, err
		}
		now := env.Now().UnixMilli()
		return append([]command{cmd("ZREMRANGEBYSCORE", req.Key, "-inf", now-1)}, holdFor(now, req)...), nil
	},
	needs: []Need{{expireIfUnset}},
}

// ifLive writes only while the owner's lease has not ended.
func ifLive(shown string, writes func(now int64, req *Request) []command) plan {
	return plan{
		reads: "ZSCORE key owner", writes: []string{shown + "  # if the lease is live"},
		read: func(_ *Env, req *Request) command { return cmd("ZSCORE", req.Key, req.Owner) },
		decide: func(env *Env, req *Request, seen any) ([]command, error) {
			now := env.Now().UnixMilli()
			if end, err := integer(seen, nil); err != nil || end < now {
				return nil, err
			}
			return writes(now, req), nil
		},
	}
}

var renewIfLive = ifLive(shownHoldFor, holdFor)

func leaveIfLive() plan {
	p := ifLive("ZREM key owner", func(_ int64, req *Request) []command { return []command{cmd("ZREM", req.Key, req.Owner)} })
	p.answer = firstGranted
	return p
}
