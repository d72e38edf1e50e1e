// Package redsync has atombench judge a library as it is published: the Mutex
// of github.com/go-redsync/redsync, on one server, through its redigo pool.
package redsync

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/redigo"
	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/strategies"
)

// Strategy does the lock workload with mutexes that have these options.
func Strategy(name string, options ...redsync.Option) strategies.Strategy {
	l := &locker{options: options}
	return strategies.Strategy{
		Workload: "lock", Name: name, Summary: "redsync's TryLock, Extend and Unlock",
		Ops: strategies.Ops{"acquire": l.acquire, "renew": l.renew, "release": l.release},
	}
}

// locker keeps each Mutex for as long as its hold lasts, as an application would.
type locker struct {
	options []redsync.Option
	held    sync.Map // from hold to *redsync.Mutex
}

type hold struct{ key, owner string }

func (l *locker) acquire(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	// Like redsync's own, this token is fresh for each try. Unlike it, it is the same in every replay.
	token := func() (string, error) { return strconv.FormatUint(env.Rand.Uint64(), 16), nil }
	options := append([]redsync.Option{redsync.WithExpiry(req.Lease), redsync.WithGenValueFunc(token)}, l.options...)
	mutex := redsync.New(redigo.NewPool(pool{env})).NewMutex(req.Key, options...)
	err := mutex.TryLock()
	if err == nil {
		l.held.Store(hold{req.Key, req.Owner}, mutex)
	}
	return reply(err)
}

func (l *locker) renew(_ *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	_, err := l.mutex(req).Extend()
	return reply(err)
}

func (l *locker) release(_ *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	_, err := l.mutex(req).Unlock()
	answer, err := reply(err)
	if err == nil { // After an error, the release may be repeated.
		l.held.Delete(hold{req.Key, req.Owner})
	}
	return answer, err
}

// mutex always finds one, since only a client that acquired goes on to renew or release.
func (l *locker) mutex(req *strategies.Request) *redsync.Mutex {
	mutex, _ := l.held.Load(hold{req.Key, req.Owner})
	return mutex.(*redsync.Mutex)
}

// reply tells redsync's definite noes from errors, which leave the outcome unknown.
func reply(err error) (strategies.Reply, error) {
	if _, taken := errors.AsType[*redsync.ErrTaken](err); taken || errors.Is(err, redsync.ErrLockAlreadyExpired) {
		return strategies.Reply{Refused: true}, nil
	}
	return strategies.Reply{}, err
}

// pool lends redsync the harness's connections, which is how its commands are timed, faulted and ordered.
type pool struct{ env *strategies.Env }

func (p pool) GetContext(context.Context) (redis.Conn, error) { return p.env.Dial() }

func (p pool) Get() redis.Conn { return (&redis.Pool{Dial: p.env.Dial}).Get() }
