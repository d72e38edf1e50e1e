// Package client does one logical operation through a strategy and says what
// came of it. Load and exploration both go through it, so they run the same code.
package client

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Entrant is a strategy together with its workload.
type Entrant struct {
	Workload *workloads.Workload
	Strategy strategies.Strategy
	// Skipped says why the server cannot run it, once Install has found that.
	Skipped string
	// ExpiringKeys are the keys that must have an expiry, by what follows the request's key. The default is that key itself.
	ExpiringKeys []string

	// ops is indexed by kind, and nil where the strategy leaves one out.
	ops       []strategies.Op
	has       map[*strategies.Capability]bool
	namespace string
}

// Enter checks that a strategy has the operations that its workload needs.
func Enter(w *workloads.Workload, s strategies.Strategy) (*Entrant, error) {
	e := &Entrant{Workload: w, Strategy: s, ops: make([]strategies.Op, len(w.Ops))}
	for _, name := range slices.Sorted(maps.Keys(s.Ops)) {
		kind, err := w.Kind(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e, err)
		}
		e.ops[kind] = s.Ops[name]
	}
	for kind, spec := range w.Ops {
		switch {
		case e.ops[kind] != nil:
		case spec.Name == workloads.TTL:
			e.ops[kind] = e.timeToLive
		case !spec.Optional:
			return nil, fmt.Errorf("%s has no %s operation", e, spec.Name)
		}
	}
	return e, nil
}

// timeToLive gives -1 if any key that should expire will not, and otherwise the longest time left.
func (e *Entrant) timeToLive(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	const missing, forever = -2, -1
	reply, suffixes := strategies.Reply{Value: missing, HasValue: true}, e.ExpiringKeys
	if len(suffixes) == 0 {
		suffixes = []string{""}
	}
	for _, suffix := range suffixes {
		ms, err := redis.Int64(env.Conn.Do("PTTL", req.Key+suffix))
		if err != nil || ms == forever {
			return strategies.Reply{Value: ms, HasValue: true}, err
		}
		reply.Value = max(reply.Value, ms)
	}
	return reply, nil
}

func (e *Entrant) String() string { return e.Workload.Name + "/" + e.Strategy.Name }

// Under names the entrant under a hazard.
func (e *Entrant) Under(hazard history.Hazard) results.Subject {
	return results.Subject{Workload: e.Workload.Name, Strategy: e.Strategy.Name, Hazard: hazard}
}

// Implements reports whether the strategy has an operation.
func (e *Entrant) Implements(kind history.Kind) bool { return e.ops[kind] != nil }

// Closing is the operation that looks at a key at the end, if the workload and the strategy have one.
func (e *Entrant) Closing() (history.Kind, bool) {
	kind, err := e.Workload.Kind(e.Workload.Closing)
	return kind, err == nil && e.Implements(kind)
}

// Rounded rounds durations up to the unit that the strategy counts in.
func (e *Entrant) Rounded(t history.Terms) history.Terms {
	unit := time.Millisecond
	if e.Strategy.Seconds {
		unit = time.Second
	}
	t.Lease, t.Window = (t.Lease + unit - 1).Truncate(unit), (t.Window + unit - 1).Truncate(unit)
	return t
}

// Params starts the parameters of the entrant's traffic or scenarios.
func (e *Entrant) Params(t history.Terms) workloads.Params {
	return workloads.Params{Terms: t, Variants: e.Strategy.Variants}
}

// NewHistory starts an empty history, to be judged by these terms and the strategy's options.
func (e *Entrant) NewHistory(t history.Terms) *history.History {
	rules := history.Rules{Terms: t, Variants: e.Strategy.Variants.With(workloads.CallerClock)}
	if e.Strategy.Seconds {
		rules.Variants = rules.Variants.With(workloads.Seconds)
	}
	return e.Workload.NewHistory(rules)
}
