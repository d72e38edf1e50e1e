package strategies

import (
	"slices"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
)

func queueStrategies() []Strategy {
	job := param{"job", amount.of}
	lists := []param{keyWith(""), keyWith(":claimed"), keyWith(":leases")}
	return slices.Concat(
		[]Strategy{
			define("naive", "Find a job in a sorted set, then hide it for the lease", claimsNothing,
				methods{"push": addJob.bare(), "claim": findThenHide.naive(), "ack": removeJob.bare()}),
			define("pop", "LPUSH and a bare RPOP; an ack sends nothing", allBut(history.Crash, history.Expiry, history.LostReply),
				methods{"push": pushJob.bare(), "claim": popJob, "ack": sendNothing}),
			define("watch", "Find a job under WATCH, then hide it in a transaction, on the caller's time",
				allBut(history.LostReply, history.Reconnect, history.ClockSkew),
				methods{"push": addJob.bare(), "claim": findThenHide.watched(), "ack": removeJob.bare()}),
		},
		luaFamily{
			name:    "queue",
			summary: "A sorted set of jobs by the end of their lease, in scripts",
			calls: map[string]call{
				"push":  {embedded("queue_push.lua"), theKey, []param{job}, granted},
				"claim": {embedded("queue_claim.lua"), theKey, []param{leaseArg}, claimed},
				"ack":   {embedded("queue_ack.lua"), theKey, []param{job}, granted},
			},
		}.strategies(),
		[]Strategy{
			define("lmove", "LMOVE to a list of claimed jobs in a script, and a reaper", allBut(history.LostReply), methods{
				"push":  pushJob.bare(),
				"claim": call{embedded("lmove_claim.lua"), lists, []param{leaseArg}, claimed}.cached(),
				"ack":   call{embedded("lmove_ack.lua"), lists, []param{job}, granted}.cached(),
				"reap":  call{embedded("lmove_reap.lua"), lists, nil, granted}.cached(),
			}),
			define("stream", "A consumer group: XREADGROUP or else XAUTOCLAIM in a script, and XACK", allBut(history.LostReply), methods{
				"push":  call{embedded("stream_push.lua"), theKey, []param{job}, granted}.cached(),
				"claim": claimEntry(),
				"ack":   ackEntry,
			}),
		},
	)
}

// claimed reads nil and 0 as a refusal, and any other number as a job.
func claimed(reply any, err error) (Reply, error) {
	job, err := integer(reply, err)
	if job == 0 {
		return refused, err
	}
	return Reply{Value: job, HasValue: true}, err
}

var (
	pushJob   = action{"LPUSH key job", func(req *Request) command { return cmd("LPUSH", req.Key, req.Arg) }}
	addJob    = action{"ZADD key 0 job", func(req *Request) command { return cmd("ZADD", req.Key, 0, req.Arg) }}
	removeJob = action{"ZREM key job", func(req *Request) command { return cmd("ZREM", req.Key, req.Arg) }}

	popJob      = method{sends: "RPOP key", do: func(env *Env, req *Request) (Reply, error) { return claimed(env.Conn.Do("RPOP", req.Key)) }}
	sendNothing = method{do: func(*Env, *Request) (Reply, error) { return Reply{}, nil }}
)

var findThenHide = plan{
	reads:  "ZRANGEBYSCORE key -inf now LIMIT 0 1",
	writes: []string{"ZADD key now+lease job  # if there is a job"},
	read: func(env *Env, req *Request) command {
		return cmd("ZRANGEBYSCORE", req.Key, "-inf", env.Now().UnixMilli(), "LIMIT", 0, 1)
	},
	decide: func(env *Env, req *Request, seen any) ([]command, error) {
		jobs, err := redis.Values(seen, nil)
		if len(jobs) == 0 {
			return nil, err
		}
		return []command{cmd("ZADD", req.Key, env.Now().UnixMilli()+req.Arg, jobs[0])}, nil
	},
	answer: func(_ *Request, seen any, _ []any) (Reply, error) { return claimed(seen.([]any)[0], nil) },
}

// entryID is what a worker remembers of the stream entry that it has claimed.
const entryID = "entry"

func claimEntry() method {
	c := call{script: embedded("stream_claim.lua"), keys: theKey, args: []param{leaseArg}}
	m := c.cached()
	m.do = func(env *Env, req *Request) (Reply, error) {
		reply, err := c.script.EvalSHA(env.Conn, c.arguments(c.script.SHA, env, req)...)
		entry, found := reply.([]any)
		if !found {
			return refused, err
		}
		if env.Memory == nil {
			env.Memory = map[string]string{}
		}
		env.Memory[entryID], err = redis.String(entry[1], nil)
		return claimed(entry[0], err)
	}
	return m
}

var ackEntry = method{
	sends: "MULTI; XACK key workers entry; XDEL key entry; EXEC",
	do: func(env *Env, req *Request) (Reply, error) {
		id := env.Memory[entryID]
		replies, err := transaction(env.Conn, cmd("XACK", req.Key, "workers", id), cmd("XDEL", req.Key, id))
		if err != nil {
			return Reply{}, err
		}
		return granted(replies[0], nil)
	},
}
