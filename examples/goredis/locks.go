package main

import (
	"context"
	"errors"
	"sync"

	"github.com/bsm/redislock"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"

	"github.com/atombench/atombench/harness/proxy"
	"github.com/atombench/atombench/strategies"
)

// clients has one go-redis client for each address, with its default pool and retries.
var clients sync.Map

func clientOf(call proxy.Call) *redis.Client {
	client, made := clients.Load(call.Addr)
	if !made {
		client = redis.NewClient(&redis.Options{Addr: call.Addr})
		clients.Store(call.Addr, client)
	}
	return client.(*redis.Client)
}

// holds keeps each lock object under the key and the owner of its hold, as an application would keep it in a variable.
type holds[Lock any] struct{ locks sync.Map }

func (h *holds[Lock]) put(call proxy.Call, lock Lock) { h.locks.Store(call.Key+call.Owner, lock) }

func (h *holds[Lock]) get(call proxy.Call) Lock {
	lock, _ := h.locks.Load(call.Key + call.Owner)
	return lock.(Lock)
}

// reply tells a library's definite noes from errors, which leave the outcome unknown.
func reply(err error) (strategies.Reply, error) {
	_, taken := errors.AsType[*redsync.ErrTaken](err)
	if taken || errors.Is(err, redsync.ErrLockAlreadyExpired) || errors.Is(err, redislock.ErrNotObtained) || errors.Is(err, redislock.ErrLockNotHeld) {
		return strategies.Reply{Refused: true}, nil
	}
	return strategies.Reply{}, err
}

func redislockOps(ctx context.Context) proxy.Ops {
	var held holds[*redislock.Lock]
	return proxy.Ops{
		"acquire": func(call proxy.Call) (strategies.Reply, error) {
			lock, err := redislock.Obtain(ctx, clientOf(call), call.Key, call.Lease, nil)
			if err == nil {
				held.put(call, lock)
			}
			return reply(err)
		},
		"renew": func(call proxy.Call) (strategies.Reply, error) {
			return reply(held.get(call).Refresh(ctx, call.Lease, nil))
		},
		"release": func(call proxy.Call) (strategies.Reply, error) { return reply(held.get(call).Release(ctx)) },
	}
}

func redsyncOps() proxy.Ops {
	var held holds[*redsync.Mutex]
	second := func(_ bool, err error) error { return err }
	return proxy.Ops{
		"acquire": func(call proxy.Call) (strategies.Reply, error) {
			// Its usual timeout, a twentieth of the lease, would end commands that are only waiting for their turn.
			mutex := redsync.New(goredis.NewPool(clientOf(call))).NewMutex(call.Key, redsync.WithExpiry(call.Lease), redsync.WithTimeoutFactor(10))
			err := mutex.TryLock()
			if err == nil {
				held.put(call, mutex)
			}
			return reply(err)
		},
		"renew":   func(call proxy.Call) (strategies.Reply, error) { return reply(second(held.get(call).Extend())) },
		"release": func(call proxy.Call) (strategies.Reply, error) { return reply(second(held.get(call).Unlock())) },
	}
}
