package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gomodule/redigo/redis"
)

var libraries = map[string]library{
	"lock":      lock("given", acquire, release),
	"get-del":   lock("given", acquire, getThenDel),
	"irregular": lock("given", irregularAcquire, release),
	"blocking":  lock("given", blockingAcquire, signallingRelease),
	"pubsub":    lock("given", subscribingAcquire, publishingRelease),
	"watchdog":  lock("real", watchedAcquire(renewScript), stoppingRelease),
	"zombie":    lock("real", watchedAcquire(retakeScript), release),
	"majority":  quorum(2),
	"minority":  quorum(1),

	"pooled-watch": counter(watchingAdd(false)),
	"pinned-watch": counter(watchingAdd(true)),
	"function":     {workload: "fixed-window", clock: "given", ops: map[string]op{"hit": functionHit}},
	"unawaited":    {workload: "fixed-window", clock: "given", ops: map[string]op{"hit": unawaitedHit}},

	"exits": counter(misbehaving(func(request) { log.Println("out of luck"); os.Exit(3) })),
	"twice": counter(misbehaving(func(r request) { say(answer{"id": r.ID - 1, "value": 0}) })),
	"stray": counter(misbehaving(func(r request) { _, _ = r.do("INCR", "stats") })),
}

func lock(clock string, acquire, release op) library {
	return library{workload: "lock", clock: clock, ops: map[string]op{"acquire": acquire, "release": release}}
}

func counter(add op) library {
	return library{workload: "counter", clock: "given", ops: map[string]op{"add": add}}
}

func granted(reply any, err error) (answer, error) {
	return answer{"ok": reply != nil && reply != int64(0)}, err
}

func acquire(r request) (answer, error) {
	return granted(r.do("SET", r.Key, r.Owner, "NX", "PX", r.LeaseMS))
}

// ifOwner is a script that does something if the lock is the caller's.
func ifOwner(then string) *redis.Script {
	return redis.NewScript(1, "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "+then+" return 1")
}

var (
	releaseScript = ifOwner("redis.call('DEL', KEYS[1])")
	renewScript   = ifOwner("redis.call('PEXPIRE', KEYS[1], ARGV[2])")
	retakeScript  = redis.NewScript(1, "return redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])")
	signalScript  = ifOwner("redis.call('DEL', KEYS[1], KEYS[1] .. ':free') redis.call('LPUSH', KEYS[1] .. ':free', 1) redis.call('PEXPIRE', KEYS[1] .. ':free', 1000)")
	publishScript = ifOwner("redis.call('DEL', KEYS[1]) redis.call('PUBLISH', KEYS[1], 'free')")
)

func (r request) run(script *redis.Script) (answer, error) {
	conn := poolOf(r.URL).Get()
	defer conn.Close()
	return granted(script.Do(conn, r.Key, r.Owner, r.LeaseMS))
}

func release(r request) (answer, error) {
	r.LeaseMS = 0 // or it would seem to be given its lease
	return r.run(releaseScript)
}

func signallingRelease(r request) (answer, error) { return r.run(signalScript) }
func publishingRelease(r request) (answer, error) { return r.run(publishScript) }

func getThenDel(r request) (answer, error) {
	holder, err := r.do("GET", r.Key)
	if text, _ := redis.String(holder, nil); err != nil || text != r.Owner {
		return answer{"ok": false}, err
	}
	return granted(r.do("DEL", r.Key))
}

// irregularAcquire has a lease of its own, and looks at the key first when it feels like it.
func irregularAcquire(r request) (answer, error) {
	for range rand.IntN(4) {
		if _, err := r.do("EXISTS", r.Key); err != nil {
			return nil, err
		}
	}
	r.LeaseMS = 30_000
	return acquire(r)
}

// afterWaiting tries for the lock, and once more if wait hears that it is free. The log shows that this was so.
func afterWaiting(r request, wait func() (bool, error)) (answer, error) {
	got, err := acquire(r)
	if err != nil || got["ok"] == true {
		return got, err
	}
	if heard, err := wait(); err != nil || !heard {
		return got, err
	}
	log.Println("woken")
	return acquire(r)
}

func blockingAcquire(r request) (answer, error) {
	return afterWaiting(r, func() (bool, error) {
		signal, err := r.do("BLPOP", r.Key+":free", 30)
		return signal != nil, err
	})
}

func subscribingAcquire(r request) (answer, error) {
	return afterWaiting(r, func() (bool, error) {
		conn, err := redis.DialURL(r.URL)
		if err != nil {
			return false, err
		}
		defer conn.Close()
		if _, err := conn.Do("SUBSCRIBE", r.Key); err != nil {
			return false, err
		}
		_, silence := redis.ReceiveWithTimeout(conn, 40*time.Millisecond)
		return silence == nil, nil
	})
}

var watchdogs sync.Map // from key and owner to the flag that stops it

func watchedAcquire(renew *redis.Script) op {
	return func(r request) (answer, error) {
		got, err := acquire(r)
		if err != nil || got["ok"] == false {
			return got, err
		}
		var stopped atomic.Bool
		watchdogs.Store(r.Key+r.Owner, &stopped)
		go func() {
			for {
				time.Sleep(time.Duration(r.LeaseMS) * time.Millisecond / 3)
				if stopped.Load() {
					return
				}
				if renewed, err := r.run(renew); err != nil || renewed["ok"] == false {
					return
				}
			}
		}()
		return got, nil
	}
}

func stoppingRelease(r request) (answer, error) {
	if stopped, held := watchdogs.LoadAndDelete(r.Key + r.Owner); held {
		stopped.(*atomic.Bool).Store(true)
	}
	return release(r)
}

// watchingAdd reads under WATCH and writes in a transaction. Unless that is pinned to the same connection, it takes another from the pool.
func watchingAdd(pinned bool) op {
	attempt := func(r request) (int64, error) {
		reader := poolOf(r.URL).Get()
		defer reader.Close()
		_ = reader.Send("WATCH", r.Key)
		seen, err := redis.Int64(reader.Do("GET", r.Key))
		if err != nil && !errors.Is(err, redis.ErrNil) {
			return 0, err
		}
		writer := reader
		if !pinned {
			writer = poolOf(r.URL).Get()
			defer writer.Close()
		}
		_ = writer.Send("MULTI")
		_ = writer.Send("SET", r.Key, seen+r.Arg)
		_, err = redis.Values(writer.Do("EXEC"))
		return seen + r.Arg, err
	}
	return func(r request) (answer, error) {
		for {
			if total, err := attempt(r); !errors.Is(err, redis.ErrNil) {
				return answer{"value": fmt.Sprint(total)}, err
			}
		}
	}
}

const limiterLibrary = `#!lua name=limiter
redis.register_function('hit', function(keys, args)
  local n = redis.call('INCR', keys[1])
  if n == 1 then redis.call('PEXPIRE', keys[1], args[2]) end
  return n <= tonumber(args[1]) and 1 or 0
end)`

func functionHit(r request) (answer, error) {
	if _, err := r.do("FUNCTION", "LOAD", "REPLACE", limiterLibrary); err != nil {
		return nil, err
	}
	return granted(r.do("FCALL", "hit", 1, r.Key, r.Limit, r.WindowMS))
}

// unawaitedHit answers without waiting for the reply to its PEXPIRE.
func unawaitedHit(r request) (answer, error) {
	hits, err := redis.Int64(r.do("INCR", r.Key))
	if hits == 1 {
		conn := poolOf(r.URL).Get()
		_ = conn.Send("PEXPIRE", r.Key, r.WindowMS)
		_ = conn.Flush()
		go func() { _ = conn.Close() }()
	}
	return answer{"ok": hits <= r.Limit}, err
}

// misbehaving is a sound counter until well into the run.
func misbehaving(misdeed func(request)) op {
	var calls atomic.Int64
	return func(r request) (answer, error) {
		if calls.Add(1) == 6 {
			misdeed(r)
		}
		total, err := r.do("INCRBY", r.Key, r.Arg)
		return answer{"value": total}, err
	}
}

// onNodes does an operation on every node, and counts the yeses.
func onNodes(r request, do op) (yeses int) {
	for _, r.URL = range r.URLs {
		if got, err := do(r); err == nil && got["ok"] == true {
			yeses++
		}
	}
	return yeses
}

// quorum is a lock that is held on so many nodes.
func quorum(needed int) library {
	take := func(r request) (answer, error) {
		// Each try has a token of its own, so that giving up takes nothing from an earlier hold.
		hold := r.Key + r.Owner
		r.Owner = fmt.Sprint(rand.Int64())
		if onNodes(r, acquire) < needed {
			onNodes(r, release)
			return answer{"ok": false}, nil
		}
		tokens.Store(hold, r.Owner)
		return answer{"ok": true}, nil
	}
	return lock("given", take, func(r request) (answer, error) {
		token, _ := tokens.Load(r.Key + r.Owner)
		r.Owner = fmt.Sprint(token)
		onNodes(r, release)
		return answer{}, nil
	})
}

var tokens sync.Map // by key and owner
