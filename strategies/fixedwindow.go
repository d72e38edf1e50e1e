package strategies

import (
	"slices"

	"github.com/atombench/atombench/history"
)

func fixedWindowStrategies() []Strategy {
	return slices.Concat(
		[]Strategy{
			define("naive", "GET, compare, INCR, and PEXPIRE on the first hit", claimsNothing, methods{"hit": compareThenIncr.naive()}),
			define("incr-expire", "INCR, then PEXPIRE if that gave 1", allBut(history.Crash, history.LostReply),
				methods{"hit": incrThenExpire}),
			define("multi", "INCR and PEXPIRE NX in a transaction", allBut(history.LostReply), methods{"hit": incrAndExpire}),
		},
		luaFamily{
			name:    "fixed",
			summary: "INCR, and PEXPIRE if that gave 1, in a script",
			calls:   map[string]call{"hit": {embedded("fixed_hit.lua"), theKey, []param{limit, window}, granted}},
		}.strategies(),
		[]Strategy{define("native", "INCREX with an upper bound", allBut(history.LostReply), methods{"hit": boundedIncrement})},
	)
}

func expireWithWindow(req *Request) command {
	return cmd("PEXPIRE", req.Key, req.Window.Milliseconds())
}

var compareThenIncr = plan{
	reads: "GET key", writes: []string{"INCR key  # if under the limit", "PEXPIRE key window  # if GET gave nil"},
	read: get,
	decide: func(_ *Env, req *Request, seen any) ([]command, error) {
		if hits, err := integer(seen, nil); err != nil || hits >= req.Limit {
			return nil, err
		}
		if seen == nil {
			return []command{cmd("INCR", req.Key), expireWithWindow(req)}, nil
		}
		return []command{cmd("INCR", req.Key)}, nil
	},
}

var incrThenExpire = method{
	sends: "INCR key\nPEXPIRE key window  # if INCR gave 1",
	do: func(env *Env, req *Request) (Reply, error) {
		hits, err := integer(env.Conn.Do("INCR", req.Key))
		if hits == 1 {
			_, err = expireWithWindow(req).do(env.Conn)
		}
		return Reply{Refused: hits > req.Limit}, err
	},
}

var incrAndExpire = method{
	sends: "MULTI; INCR key; PEXPIRE key window NX; EXEC",
	needs: []Need{{expireIfUnset}},
	do: func(env *Env, req *Request) (Reply, error) {
		hits, _, err := pair(transaction(env.Conn, cmd("INCR", req.Key), cmd("PEXPIRE", req.Key, req.Window.Milliseconds(), "NX")))
		return Reply{Refused: hits > req.Limit}, err
	},
}

var boundedIncrement = method{
	sends: "INCREX key UBOUND limit PX window ENX",
	needs: []Need{{boundedIncr}},
	do: func(env *Env, req *Request) (Reply, error) {
		_, applied, err := changed(env.Conn.Do("INCREX", req.Key, "UBOUND", req.Limit, "PX", req.Window.Milliseconds(), "ENX"))
		return Reply{Refused: !applied}, err
	},
}
