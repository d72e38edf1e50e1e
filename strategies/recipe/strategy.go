package recipe

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/strategies"
)

// strategy adds to the recipe all that the harness must know and its author need not say.
func (r *recipe) strategy() strategies.Strategy {
	s := strategies.Strategy{
		Workload: r.workload.Name, Name: r.name, Claims: r.claims, Variants: r.variants, Terms: r.terms, Recipe: &r.source,
		Summary: cmp.Or(strings.Join(strings.Fields(r.summary), " "), "The recipe in "+filepath.Base(r.source.Path)),
		Ops:     strategies.Ops{}, Commands: map[string]string{},
	}
	for _, op := range r.ops {
		s.Ops[op.name], s.Commands[op.name] = strategies.Retrying(op.attempt), op.describe()
	}
	all := r.ops
	if r.observer != nil {
		s.Declares, s.Ops[r.workload.Closing] = r.workload, r.observer.observe
		all = slices.Concat(all, r.observer.parts)
	}
	var scripts []*script
	for _, op := range all {
		s.Seconds = s.Seconds || op.scope.inSeconds
		for _, step := range op.steps {
			waits := step.command == "WAIT" || step.command == "WAITAOF"
			s.Stateful = s.Stateful || waits || step.command == "WATCH"
			s.PrivateKeys = s.PrivateKeys || step.prefixedKeys
			s.NeedsReplica = s.NeedsReplica || step.command == "WAIT"
			if step.script != nil && step.script.file != nil {
				r.source.Scripts = append(r.source.Scripts, *step.script.file)
			}
			if step.script != nil && !slices.Contains(s.Scripts, step.script.Script) {
				s.Scripts = append(s.Scripts, step.script.Script)
				scripts = append(scripts, step.script)
			}
		}
		s.Stateful = s.Stateful || op.splitsTransaction()
	}
	s.Load = loader(scripts)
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
