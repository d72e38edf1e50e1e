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
			s.ServerClock = s.ServerClock || slices.ContainsFunc(step.calls, call.usesServerClock)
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

// mentions reports whether the call is one of the commands, or has one of the options.
func (c call) mentions(commands, options []string) bool {
	return slices.Contains(commands, c.name) || slices.ContainsFunc(c.args, func(arg shape) bool {
		return arg.isConstant() && slices.Contains(options, strings.ToUpper(arg.text))
	})
}

func (c call) usesServerClock() bool { return c.mentions(clockCommands, clockOptions) }

// stateSuffix says where, after $key, the operation that takes a lock or counts
// a hit keeps its state. That is a key to which it gives an expiry, since
// others, such as a counter of fencing tokens, rightly have none. If it gives
// none at all, its first key is the one to be caught without.
func (op *operation) stateSuffix() string {
	var expiring, all []string
	note := func(list *[]string, key shape) {
		if key.underKey && !key.open {
			*list = append(*list, key.text)
		}
	}
	for _, s := range op.steps {
		for _, w := range s.words {
			note(&all, w.shape())
		}
		for _, c := range s.calls {
			if len(c.args) > 0 && c.mentions(expiryCommands, expiryOptions) {
				note(&expiring, c.args[0])
			}
		}
	}
	if slices.Contains(expiring, "") || len(expiring)+len(all) == 0 {
		return ""
	}
	return append(expiring, all...)[0]
}

func timeToLive(suffix string) strategies.Op {
	return func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		left, err := redis.Int64(env.Conn.Do("PTTL", req.Key+suffix))
		return strategies.Reply{Value: left, HasValue: true}, err
	}
}

// flushes groups the steps into round trips, as they go when none is skipped.
func (op *operation) flushes() (flushes [][]*step) {
	var pending []*step
	inTransaction := false
	flush := func() {
		if len(pending) > 0 {
			flushes, pending = append(flushes, pending), nil
		}
	}
	for _, s := range op.steps {
		if slices.ContainsFunc(pending, s.awaits) {
			flush()
		}
		pending = append(pending, s)
		inTransaction = s.command == "MULTI" || inTransaction && !s.endsTransaction()
		if !s.isHeldBack(inTransaction) {
			flush()
		}
	}
	flush()
	return flushes
}

// splitsTransaction reports whether a transaction can be open between two round trips.
func (op *operation) splitsTransaction() bool {
	for _, steps := range op.flushes() {
		open := slices.IndexFunc(steps, func(s *step) bool { return s.command == "MULTI" })
		if last := steps[len(steps)-1]; open >= 0 && (!last.endsTransaction() || last.condition() != steps[open].condition()) {
			return true
		}
	}
	return false
}

// describe is the operation's entry in Strategy.Commands.
func (op *operation) describe() string {
	var lines []string
	for _, steps := range op.flushes() {
		var commands, conditions []string
		for _, s := range steps {
			commands = append(commands, s.describe(len(steps) > 1))
			if when := s.condition(); when != "" && !slices.Contains(conditions, when) {
				conditions = append(conditions, when)
			}
		}
		line := strings.Join(commands, "; ")
		if len(conditions) > 0 {
			line += "  # when " + strings.Join(conditions, "; ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (s *step) describe(amongOthers bool) string {
	words := []string{s.command}
	for _, w := range s.words {
		words = append(words, w.text)
	}
	if s.script != nil {
		words[1] = s.script.Name
		if amongOthers {
			words[0] = "EVAL"
		}
	}
	return strings.Join(words, " ")
}

// condition is the step's "when" on one line, or empty.
func (s *step) condition() string {
	if s.when == nil {
		return ""
	}
	return strings.Join(strings.Fields(s.when.source), " ")
}
