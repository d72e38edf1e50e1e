package strategies

import (
	"slices"

	"github.com/atombench/atombench/history"
)

func tokenBucketStrategies() []Strategy {
	cost := param{"cost", amount.of}
	onServerTime := func(script string) methods {
		return methods{"hit": call{embedded(script), theKey, []param{limit, window, cost}, granted}.cached()}
	}
	return slices.Concat(
		[]Strategy{
			define("naive", "HMGET, refill and compare, then HSET and PEXPIRE", claimsNothing, methods{"hit": refillThenTake.naive()}),
			define("watch", "Refill and compare under WATCH, then take in a transaction",
				allBut(history.LostReply, history.Reconnect, history.ClockSkew), methods{"hit": refillThenTake.watched()}),
		},
		luaFamily{
			name:      "bucket",
			summary:   "Tokens and their time in a script, on the caller's time",
			calls:     map[string]call{"hit": {embedded("bucket_hit.lua"), theKey, []param{limit, window, cost, now}, granted}},
			alsoFails: []history.Hazard{history.ClockSkew},
		}.strategies(),
		[]Strategy{
			define("lua-time", "Tokens and their time in a script, on the server's TIME", allBut(history.LostReply), onServerTime("bucket_hit_time.lua")),
			define("gcra", "Only the time at which the bucket is full, on the server's TIME", allBut(history.LostReply), onServerTime("bucket_hit_gcra.lua")),
		},
	)
}

// refillThenTake calculates as bucket_hit.lua does.
var refillThenTake = plan{
	reads:  "HMGET key level at",
	writes: []string{"HSET key level left at now; PEXPIRE key window+1000  # if there are enough tokens"},
	read:   func(_ *Env, req *Request) command { return cmd("HMGET", req.Key, "level", "at") },
	decide: func(env *Env, req *Request, seen any) ([]command, error) {
		level, at, err := pair(seen, nil)
		if err != nil {
			return nil, err
		}
		const margin = 1000
		window, now := req.Window.Milliseconds(), max(env.Now().UnixMilli(), at)
		// A missing key was last counted in 1970, so it has filled.
		level = min(level+min(now-at, window)*req.Limit, req.Limit*window) - req.Arg*window
		if level < 0 {
			return nil, nil
		}
		return []command{cmd("HSET", req.Key, "level", level, "at", now), cmd("PEXPIRE", req.Key, window+margin)}, nil
	},
}
