package strategies

import (
	"slices"

	"github.com/atombench/atombench/history"
)

func counterStrategies() []Strategy {
	adding := func(add method) methods { return methods{"add": add, "read": readValue} }
	return slices.Concat(
		[]Strategy{
			define("naive", "GET, then SET", claimsNothing, adding(getThenSet.naive())),
			define("pipeline", "INCRBY and GET in one flush; reports what GET saw", claimsNothing,
				adding(incrAndGet(pipeline, "INCRBY key n; GET key"))),
			define("watch", "GET under WATCH, then SET in a transaction", allBut(history.LostReply, history.Reconnect),
				adding(getThenSet.watched())),
			define("multi", "INCRBY and GET in a transaction", allBut(history.LostReply),
				adding(incrAndGet(transaction, "MULTI; INCRBY key n; GET key; EXEC"))),
		},
		luaFamily{
			name:    "counter",
			summary: "INCRBY in a script, answering with the stored string",
			calls:   map[string]call{"add": {embedded("counter_add.lua"), theKey, []param{amount}, value}},
			reads:   methods{"read": readValue},
		}.strategies(),
		[]Strategy{
			define("native", "INCRBY", allBut(history.LostReply), adding(incrBy)),
			define("cas", "GET, then SET IFEQ, retried", allBut(history.LostReply), adding(compareAndSet)),
			define("locked", "GET and SET under a lock", append(allBut(history.Expiry, history.LostReply), history.Resend),
				adding(getThenSet.locked(oneByOne, getThenSet.naive().sends))),
			define("fenced", "GET and SET under a lock, both refusing a stale token", allBut(history.LostReply), adding(fencedAdd())),
		},
	)
}

var readValue = method{
	sends: "GET key",
	do:    func(env *Env, req *Request) (Reply, error) { return value(env.Conn.Do("GET", req.Key)) },
}

var incrBy = method{
	sends: "INCRBY key n",
	do:    func(env *Env, req *Request) (Reply, error) { return value(env.Conn.Do("INCRBY", req.Key, req.Arg)) },
}

// sum is what add answers when the counter was seen to hold old.
func sum(req *Request, old any, err error) (Reply, error) {
	reply, err := value(old, err)
	reply.Value += req.Arg
	return reply, err
}

var getThenSet = plan{
	reads: "GET key", writes: []string{"SET key old+n"}, alwaysWrites: true,
	read: get,
	decide: func(_ *Env, req *Request, seen any) ([]command, error) {
		reply, err := sum(req, seen, nil)
		if err != nil {
			return nil, err
		}
		return []command{cmd("SET", req.Key, reply.Value)}, nil
	},
	answer: func(req *Request, seen any, _ []any) (Reply, error) { return sum(req, seen, nil) },
}

func incrAndGet(send sender, sends string) method {
	return method{sends: sends, do: func(env *Env, req *Request) (Reply, error) {
		replies, err := send(env.Conn, cmd("INCRBY", req.Key, req.Arg), cmd("GET", req.Key))
		if err != nil {
			return Reply{}, err
		}
		return value(replies[1], nil)
	}}
}

var compareAndSet = method{
	sends: "GET key\nSET key old+n IFEQ old\nSET key n NX  # instead, if the key was missing",
	needs: []Need{{setIfEqual}},
	do: Retrying(func(env *Env, req *Request) (Reply, error) {
		old, err := env.Conn.Do("GET", req.Key)
		reply, err := sum(req, old, err)
		if err != nil {
			return Reply{}, err
		}
		set := cmd("SET", req.Key, reply.Value, "IFEQ", old)
		if old == nil {
			set = cmd("SET", req.Key, reply.Value, "NX")
		}
		return reply, conflictIfRefused(set.do(env.Conn))
	}),
}

func conflictIfRefused(reply any, err error) error {
	if answer, _ := granted(reply, nil); answer.Refused && err == nil {
		return ErrConflict
	}
	return err
}

func fencedAdd() method {
	take := call{embedded("fenced_acquire.lua"), []param{lockKey, keyWith(":token")}, []param{owner, internalLease}, value}
	read, write := embedded("fenced_read.lua"), embedded("fenced_write.lua")
	work := func(env *Env, req *Request, token int64) (Reply, error) {
		fence := req.Key + ":fence"
		old, err := read.EvalSHA(env.Conn, read.SHA, 2, req.Key, fence, token)
		reply, err := sum(req, old, conflictIfRefused(old, err))
		if err != nil {
			return Reply{}, err
		}
		return reply, conflictIfRefused(write.EvalSHA(env.Conn, write.SHA, 2, req.Key, fence, token, reply.Value))
	}
	return underLock(take, work,
		"EVALSHA fenced_read.lua 2 key key:fence token\nEVALSHA fenced_write.lua 2 key key:fence token old+n", read, write)
}

// Baseline is plain INCRBY, the least that an operation can cost.
func Baseline() Strategy {
	all := For("counter")
	return all[slices.IndexFunc(all, func(s Strategy) bool { return s.Name == "native" })]
}
