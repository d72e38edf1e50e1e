package strategies

import (
	"slices"

	"github.com/atombench/atombench/history"
)

func firstVisitStrategies() []Strategy {
	return slices.Concat(
		[]Strategy{
			define("naive", "GET, then SET", claimsNothing, methods{"visit": markIfUnseen.naive()}),
			define("watch", "GET under WATCH, then SET in a transaction", allBut(history.LostReply, history.Reconnect),
				methods{"visit": markIfUnseen.watched()}),
		},
		luaFamily{
			name:    "first",
			summary: "GET and SET in a script",
			calls:   map[string]call{"visit": {embedded("first_visit.lua"), theKey, nil, granted}},
		}.strategies(),
		[]Strategy{define("native", "SET NX", allBut(history.LostReply), methods{"visit": setNX})},
	)
}

var markIfUnseen = plan{
	reads: "GET key", writes: []string{"SET key 1  # if GET gave nil"},
	read: get,
	decide: func(_ *Env, req *Request, seen any) ([]command, error) {
		if seen != nil {
			return nil, nil
		}
		return []command{cmd("SET", req.Key, 1)}, nil
	},
}

var setNX = action{"SET key 1 NX", func(req *Request) command { return cmd("SET", req.Key, 1, "NX") }}.bare()
