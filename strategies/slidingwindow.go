package strategies

import (
	"slices"
	"strconv"

	"github.com/atombench/atombench/history"
)

func slidingWindowStrategies() []Strategy {
	serverTime := call{embedded("sliding_hit_time.lua"), theKey, []param{limit, window, member}, granted}.cached()
	list := call{embedded("sliding_hit_list.lua"), theKey, []param{limit, window, now}, granted}.cached()
	return slices.Concat(
		[]Strategy{
			define("naive", "Trim a sorted set, count and add, as separate round trips", claimsNothing, methods{"hit": trimCountAdd}),
			define("pipeline", "Trim, add and count in one flush; take the entry back if over", claimsNothing,
				methods{"hit": addThenTakeBack}),
			define("watch", "Count under WATCH, then trim and add in a transaction",
				allBut(history.LostReply, history.Reconnect, history.ClockSkew), methods{"hit": countThenAdd.watched()}),
		},
		luaFamily{
			name:      "sliding",
			summary:   "A sorted set in a script, on the caller's time",
			calls:     map[string]call{"hit": {embedded("sliding_hit.lua"), theKey, []param{limit, window, member, now}, granted}},
			alsoFails: []history.Hazard{history.ClockSkew},
		}.strategies(),
		[]Strategy{
			define("lua-time", "A sorted set in a script, on the server's TIME", allBut(history.LostReply), methods{"hit": serverTime}),
			define("lua-list", "A list of the latest admission times in a script", allBut(history.LostReply, history.ClockSkew),
				methods{"hit": list}),
		},
	)
}

// member names one attempt in the sorted set. Two hits that shared a name would count as one.
var member = param{"member", func(env *Env, req *Request) any {
	return req.ID() + "-" + strconv.FormatUint(uint64(env.Rand.Uint32()), 36)
}}

// entry is one attempt to get into the window.
type entry struct {
	req    *Request
	member any
	at     int64
}

func newEntry(env *Env, req *Request) entry {
	return entry{req, member.of(env, req), env.Now().UnixMilli()}
}

func (e entry) trim() command {
	return cmd("ZREMRANGEBYSCORE", e.req.Key, "-inf", e.at-e.req.Window.Milliseconds())
}

func (e entry) add() command { return cmd("ZADD", e.req.Key, e.at, e.member) }

var trimCountAdd = method{
	sends: "ZREMRANGEBYSCORE key -inf now-window\nZCARD key\nZADD key now member  # if under the limit\nPEXPIRE key window",
	do: func(env *Env, req *Request) (Reply, error) {
		e := newEntry(env, req)
		replies, err := oneByOne(env.Conn, e.trim(), cmd("ZCARD", req.Key))
		if err != nil {
			return Reply{}, err
		}
		if count, err := integer(replies[1], nil); err != nil || count >= req.Limit {
			return refused, err
		}
		_, err = oneByOne(env.Conn, e.add(), expireWithWindow(req))
		return Reply{}, err
	},
}

var addThenTakeBack = method{
	sends: "ZREMRANGEBYSCORE key -inf now-window; ZADD key now member; ZCARD key; PEXPIRE key window\n" +
		"ZREM key member  # if over the limit",
	do: func(env *Env, req *Request) (Reply, error) {
		e := newEntry(env, req)
		replies, err := pipeline(env.Conn, e.trim(), e.add(), cmd("ZCARD", req.Key), expireWithWindow(req))
		if err != nil {
			return Reply{}, err
		}
		if count, err := integer(replies[2], nil); err != nil || count <= req.Limit {
			return Reply{}, err
		}
		_, err = env.Conn.Do("ZREM", req.Key, e.member)
		return refused, err
	},
}

// countThenAdd trims inside the transaction, since even the watcher's own write would abort it.
var countThenAdd = plan{
	reads:  "ZCOUNT key now-window+1 +inf",
	writes: []string{"ZREMRANGEBYSCORE key -inf now-window; ZADD key now member; PEXPIRE key window  # if under the limit"},
	read: func(env *Env, req *Request) command {
		return cmd("ZCOUNT", req.Key, env.Now().Add(-req.Window).UnixMilli()+1, "+inf")
	},
	decide: func(env *Env, req *Request, seen any) ([]command, error) {
		if count, err := integer(seen, nil); err != nil || count >= req.Limit {
			return nil, err
		}
		e := newEntry(env, req)
		return []command{e.trim(), e.add(), expireWithWindow(req)}, nil
	},
}
