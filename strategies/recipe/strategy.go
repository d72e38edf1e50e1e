package recipe

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// strategy adds to the recipe all that the harness must know and its author need not say.
func (r *recipe) strategy() strategies.Strategy {
	s := strategies.Strategy{
		Workload: r.workload.Name, Name: r.name, Claims: r.claims, Options: r.options, Recipe: &r.source,
		Summary: cmp.Or(strings.Join(strings.Fields(r.summary), " "), "The recipe in "+filepath.Base(r.source.Path)),
		Ops:     strategies.Ops{}, Commands: map[string]string{},
	}
	var scripts []*script
	for _, op := range r.ops {
		s.Ops[op.name], s.Commands[op.name] = strategies.Retrying(op.attempt), op.describe()
		s.Options.Seconds = s.Options.Seconds || op.scope.inSeconds
		for _, step := range op.steps {
			waits := step.command == "WAIT" || step.command == "WAITAOF"
			s.Stateful = s.Stateful || waits || step.command == "WATCH"
			s.NeedsReplica = s.NeedsReplica || step.command == "WAIT"
			s.ServerClock = s.ServerClock || step.serverClock
			if step.script != nil && !slices.Contains(s.Scripts, step.script.Script) {
				s.Scripts, scripts = append(s.Scripts, step.script.Script), append(scripts, step.script)
			}
		}
		s.Stateful = s.Stateful || op.splitsTransaction()
	}
	s.Load = loader(scripts)
	if r.workload.Closing == workloads.TTL {
		if suffix := r.ops[0].stateSuffix(); suffix != "" {
			s.Ops[workloads.TTL] = timeToLive(suffix)
		}
	}
	return s
}

// loader caches the scripts, and places the error of one that does not compile.
func loader(scripts []*script) func(redis.Conn, string) error {
	return func(conn redis.Conn, _ string) error {
		for _, s := range scripts {
			err := s.Load(conn)
			if _, answered := errors.AsType[redis.Error](err); answered {
				return s.blame(err, s.start).wrap(err)
			} else if err != nil {
				return err
			}
		}
		return nil
	}
}

// stateSuffix says where, after $key, the operation that takes a lock or counts
// a hit keeps its state. That is a key to which it gives an expiry, since
// others, such as a counter of fencing tokens, rightly have none. If it gives
// none at all, its first key is the one to be caught without.
func (op *operation) stateSuffix() string {
	var expiring, used, passed []shape
	for _, s := range op.steps {
		for _, c := range s.calls {
			key := c.args[:min(len(c.args), 1)]
			if used = append(used, key...); c.mentions(expiryCommands, expiryOptions) {
				expiring = append(expiring, key...)
			}
		}
		for _, w := range s.words {
			passed = append(passed, w.shape())
		}
	}
	if slices.Contains(expiring, shape{underKey: true}) {
		return ""
	}
	for _, key := range slices.Concat(expiring, used, passed) {
		if key.underKey && !key.open {
			return key.text
		}
	}
	return ""
}

func timeToLive(suffix string) strategies.Op {
	return func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		left, err := redis.Int64(env.Conn.Do("PTTL", req.Key+suffix))
		return strategies.Reply{Value: left, HasValue: true}, err
	}
}
