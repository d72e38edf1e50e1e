package strategies

import "errors"

// The strategies here protect a plan with a lock of their own, at Request.Key + lockSuffix.
const lockSuffix = ":lock"

var (
	lockKey       = keyWith(lockSuffix)
	internalLease = param{"lease", func(_ *Env, req *Request) any { return req.Lease.Milliseconds() }}
)

// guarded is what is done while a lock is held. The token is the value that taking it gave.
type guarded func(env *Env, req *Request, token int64) (Reply, error)

// underLock waits for the lock that take acquires, does the work and frees the lock.
func underLock(take call, work guarded, sends string, scripts ...Script) method {
	acquire := take.cached()
	release := call{lockRelease.script, []param{lockKey}, lockRelease.args, granted}.cached()
	attempt := func(env *Env, req *Request) (Reply, error) {
		reply, err := acquire.do(env, req)
		if err == nil && reply.Value == 0 {
			return Reply{}, ErrConflict
		}
		if err == nil {
			reply, err = work(env, req, reply.Value)
		}
		// Also after an error: even a failed acquire may have taken the lock.
		if _, releaseErr := release.do(env, req); releaseErr != nil && (err == nil || errors.Is(err, ErrConflict)) {
			err = releaseErr
		}
		return reply, err
	}
	return method{
		do:      Retrying(attempt),
		sends:   acquire.sends + "  # until it succeeds\n" + sends + "\n" + release.sends,
		scripts: append([]Script{take.script, lockRelease.script}, scripts...),
	}
}

// locked carries out the plan under the lock of lock/lua. Nothing stops a holder that outlives its lease.
func (p plan) locked(send sender, sends string) method {
	take := call{lockAcquire.script, []param{lockKey}, []param{owner, internalLease}, value}
	work := func(env *Env, req *Request, _ int64) (Reply, error) { return p.run(env, req, send) }
	return underLock(take, work, sends)
}
