package strategies

import "errors"

// ErrConflict ends an attempt that had no effect and is worth making again.
var ErrConflict = errors.New("another client got in the way")

// Retrying repeats an operation while it ends in ErrConflict, backing off
// through Env.Retry, and ends with ErrGaveUp when that says to stop.
func Retrying(attempt Op) Op {
	return func(env *Env, req *Request) (Reply, error) {
		for n := 1; ; n++ {
			reply, err := attempt(env, req)
			if !errors.Is(err, ErrConflict) {
				return reply, err
			}
			if !env.Retry(n) {
				return Reply{}, ErrGaveUp
			}
		}
	}
}
