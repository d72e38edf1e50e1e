package strategies

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
)

// Redlock is the lock that is held on a majority of independent servers. It needs Env.Nodes, so For does not list it.
func Redlock() Strategy {
	s := define("redlock", "The scripts of lua on each of several nodes in turn; held while a majority agree, within the lease",
		append(allBut(history.LostReply), history.NodeCut),
		methods{
			"acquire": onEveryNode(lockAcquire, redlockAcquire),
			"renew":   onEveryNode(lockRenew, redlockRenew),
			"release": onEveryNode(lockRelease, redlockRelease),
		})
	s.Commands["acquire"] += "\n" + lockRelease.cached().sends + "  # on each node, without a majority in time"
	// A client that holds only some of the nodes cannot tell from their answers whether it was still the holder.
	s.Variants = history.Variants{"release_silent"}
	s.Workload, s.BuiltIn, s.NeedsNodes = "lock", true, true
	return s
}

func onEveryNode(script call, do Op) method {
	m := script.cached()
	m.do, m.sends, m.stateful = do, m.sends+"  # on each node", true
	return m
}

// vote is what the nodes answered.
type vote struct {
	// granted are the nodes that said yes, and unknown those that gave no answer.
	granted, unknown []redis.Conn
	majority         int
	inTime           bool
	err              error
}

func poll(env *Env, req *Request, nodes []redis.Conn, script call) vote {
	v, began, op := vote{majority: len(env.Nodes)/2 + 1}, env.Now(), script.cached().do
	onNode := *env
	for _, onNode.Conn = range nodes {
		switch reply, err := op(&onNode, req); {
		case err != nil:
			v.unknown = append(v.unknown, onNode.Conn)
			v.err = errors.Join(v.err, err)
		case !reply.Refused:
			v.granted = append(v.granted, onNode.Conn)
		}
	}
	// The algorithm allows for clocks that drift by a hundredth, and for the precision of an expiry.
	v.inTime = env.Now().Sub(began) < req.Lease-req.Lease/100-2*time.Millisecond
	return v
}

func redlockAcquire(env *Env, req *Request) (Reply, error) {
	v := poll(env, req, env.Nodes, lockAcquire)
	if len(v.granted) >= v.majority && v.inTime {
		return Reply{}, nil
	}
	// The others are left alone: the client may be the holder already.
	if taken := slices.Concat(v.granted, v.unknown); len(taken) > 0 {
		poll(env, req, taken, lockRelease)
	}
	if len(v.granted)+len(v.unknown) < v.majority {
		return refused, nil
	}
	return Reply{}, fmt.Errorf("%w: no majority in time", ErrGaveUp)
}

func redlockRenew(env *Env, req *Request) (Reply, error) {
	v := poll(env, req, env.Nodes, lockRenew)
	switch {
	case len(v.granted) >= v.majority && v.inTime:
		return Reply{}, nil
	case len(v.granted)+len(v.unknown) >= v.majority && v.err != nil:
		return Reply{}, v.err
	}
	return refused, nil
}

func redlockRelease(env *Env, req *Request) (Reply, error) {
	v := poll(env, req, env.Nodes, lockRelease)
	if len(env.Nodes)-len(v.unknown) < v.majority {
		return Reply{}, v.err
	}
	return Reply{Silent: true}, nil
}
