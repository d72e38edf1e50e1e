package strategies

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// An item's available units are at Request.Key, and its reserved ones at this suffix.
const reservedSuffix = ":reserved"

func stockStrategies() []Strategy {
	reserving := func(reserve method) methods { return methods{"init": createItem, "reserve": reserve, "read": readItem} }
	keys := []param{keyWith(""), keyWith(reservedSuffix)}
	return slices.Concat(
		[]Strategy{
			define("naive", "GET, compare, then DECRBY and INCRBY", claimsNothing, reserving(compareThenMove.naive())),
			define("pipeline", "DECRBY and INCRBY in one flush, undone if that went negative", claimsNothing,
				reserving(moveThenUndo)),
			define("watch", "Compare under WATCH, then move in a transaction", allBut(history.LostReply, history.Reconnect),
				reserving(compareThenMove.watched())),
		},
		luaFamily{
			name:    "stock",
			summary: "Compare and move in a script",
			calls: map[string]call{
				"init":    {embedded("stock_init.lua"), keys, []param{amount}, granted},
				"reserve": {embedded("stock_reserve.lua"), keys, []param{amount}, countsOrRefusal},
			},
			reads: methods{"read": readItem},
		}.strategies(),
		[]Strategy{
			define("locked", "Compare, then move in a transaction, all under a lock", allBut(history.Expiry, history.LostReply),
				reserving(compareThenMove.locked(transaction, "GET key\n"+compareThenMove.transactions()))),
			define("native", "INCREX with a lower bound; one key, so no reserved count", allBut(history.LostReply),
				methods{"init": createCount, "reserve": boundedDecrement, "read": readValue}),
		},
	)
}

// counts reads units available and units reserved.
func counts(reply any, err error) (Reply, error) {
	available, reserved, err := pair(reply, err)
	return Reply{Value: available, Value2: reserved, HasValue: true, HasValue2: true}, err
}

func countsOrRefusal(reply any, err error) (Reply, error) {
	if reply == int64(0) {
		return refused, err
	}
	return counts(reply, err)
}

// move takes n units from those available and adds them to those reserved.
func move(req *Request, n int64) []command {
	return []command{cmd("DECRBY", req.Key, n), cmd("INCRBY", req.Key+reservedSuffix, n)}
}

var createItem = action{"MSETNX key n key:reserved 0", func(req *Request) command {
	return cmd("MSETNX", req.Key, req.Arg, req.Key+reservedSuffix, 0)
}}.bare()

var readItem = method{
	sends: "MGET key key:reserved",
	do: func(env *Env, req *Request) (Reply, error) {
		return counts(env.Conn.Do("MGET", req.Key, req.Key+reservedSuffix))
	},
}

var compareThenMove = plan{
	reads: "GET key", writes: []string{"DECRBY key n; INCRBY key:reserved n  # if GET gave n or more"},
	read: get,
	decide: func(_ *Env, req *Request, seen any) ([]command, error) {
		available, err := integer(seen, nil)
		if err != nil || seen == nil || available < req.Arg {
			return nil, err
		}
		return move(req, req.Arg), nil
	},
	answer: func(_ *Request, _ any, results []any) (Reply, error) { return counts(results, nil) },
}

var moveThenUndo = method{
	sends: "DECRBY key n; INCRBY key:reserved n\nINCRBY key n; DECRBY key:reserved n  # if DECRBY went negative",
	do: func(env *Env, req *Request) (Reply, error) {
		reply, err := counts(pipeline(env.Conn, move(req, req.Arg)...))
		if err != nil || reply.Value >= 0 {
			return reply, err
		}
		_, err = pipeline(env.Conn, cmd("INCRBY", req.Key, req.Arg), cmd("DECRBY", req.Key+reservedSuffix, req.Arg))
		return refused, err
	},
}

var createCount = action{"SET key n NX", func(req *Request) command { return cmd("SET", req.Key, req.Arg, "NX") }}.bare()

var boundedDecrement = method{
	sends: "INCREX key BYINT -n LBOUND 0",
	needs: []Need{{boundedIncr}},
	do: func(env *Env, req *Request) (Reply, error) {
		available, applied, err := changed(env.Conn.Do("INCREX", req.Key, "BYINT", -req.Arg, "LBOUND", 0))
		if !applied {
			return refused, err
		}
		return Reply{Value: available, HasValue: true}, err
	},
}
