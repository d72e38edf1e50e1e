// Package client does one logical operation through a strategy and says what
// came of it. Load and exploration both go through it, so they run the same code.
package client

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Candidate is a strategy together with its workload. It is never changed:
// Install and With each return a copy that knows more.
type Candidate struct {
	Workload *workloads.Workload
	Strategy strategies.Strategy
	// Skipped says why the server cannot run it.
	Skipped string
	// Danger says how it could harm a server of this version, if that were not a private one with a guard.
	Danger string
	Profile

	// ops is indexed by kind, and nil where the strategy leaves one out.
	ops       []strategies.Op
	has       map[*strategies.Capability]bool
	namespace string
	site      *Site
}

// Profile is what a strategy is judged by, whether it declared that or a survey found it.
type Profile struct {
	// Own are the terms that the code keeps whatever it is asked.
	Own      history.Terms
	Variants history.Variants
	// Renewal is the lease that it gives on renewal, if that is another of its own.
	Renewal time.Duration
	// ClockOffset is what it adds to the time before it divides that into windows.
	ClockOffset time.Duration
	// ExpiringKeys are the keys that must have an expiry, with KeyMark in place of the request's key.
	ExpiringKeys []string
	// CallerClock means that it reads the client's clock.
	CallerClock bool
	// Untested says why no verdict on it can be a pass, if that is so.
	Untested string
}

// KeyMark stands for a request's key, whose real name differs every time.
const KeyMark = "{key}"

// With returns the candidate under another profile.
func (e *Candidate) With(profile Profile) *Candidate {
	next := *e
	next.Profile, next.ops = profile, slices.Clone(e.ops)
	if kind, err := e.Workload.Kind(workloads.TTL); err == nil && e.Strategy.Ops[workloads.TTL] == nil {
		next.ops[kind] = nil
		if len(profile.ExpiringKeys) > 0 {
			next.ops[kind] = next.timeToLive
		}
	}
	return &next
}

// Enter checks that a strategy has the operations that its workload needs.
func Enter(w *workloads.Workload, s strategies.Strategy) (*Candidate, error) {
	e := &Candidate{Workload: w, Strategy: s, ops: make([]strategies.Op, len(w.Ops))}
	e.Profile = Profile{Own: s.Terms, Variants: s.Variants}
	for _, name := range slices.Sorted(maps.Keys(s.Ops)) {
		kind, err := w.Kind(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e, err)
		}
		e.ops[kind] = s.Ops[name]
	}
	for kind, spec := range w.Ops {
		if e.ops[kind] == nil && !spec.Optional {
			return nil, fmt.Errorf("%s has no %s operation", e, spec.Name)
		}
	}
	for _, name := range s.Variants {
		if !slices.ContainsFunc(w.AllVariants(), func(v workloads.Variant) bool { return v.Name == name }) {
			return nil, fmt.Errorf("%s declares the variant %q, which %s does not have", e, name, w.Name)
		}
	}
	return e, nil
}

// timeToLive gives -1 if any key that should expire will not, and otherwise the longest time left.
func (e *Candidate) timeToLive(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	const missing, forever = -2, -1
	reply := strategies.Reply{Value: missing, HasValue: true}
	for _, key := range e.ExpiringKeys {
		ms, err := redis.Int64(env.Conn.Do("PTTL", strings.ReplaceAll(key, KeyMark, req.Key)))
		if err != nil || ms == forever {
			return strategies.Reply{Value: ms, HasValue: true}, err
		}
		reply.Value = max(reply.Value, ms)
	}
	return reply, nil
}

func (e *Candidate) String() string { return e.Workload.Name + "/" + e.Strategy.Name }

// Under names the candidate under a hazard.
func (e *Candidate) Under(hazard history.Hazard) results.Subject {
	return results.Subject{Workload: e.Workload.Name, Strategy: e.Strategy.Name, Hazard: hazard}
}

// Implements reports whether the strategy has an operation.
func (e *Candidate) Implements(kind history.Kind) bool { return e.ops[kind] != nil }

// Closing is the operation that looks at a key at the end, if the workload and the strategy have one.
func (e *Candidate) Closing() (history.Kind, bool) {
	kind, err := e.Workload.Kind(e.Workload.Closing)
	return kind, err == nil && e.Implements(kind)
}

// Kept are the terms that the strategy keeps when it is asked for these: its own
// where it has any, and durations rounded up to the unit that it takes them in.
func (e *Candidate) Kept(asked history.Terms) history.Terms {
	unit := time.Millisecond
	if e.Strategy.Seconds {
		unit = time.Second
	}
	asked.Lease = (asked.Lease + unit - 1).Truncate(unit)
	asked.Window = (asked.Window + unit - 1).Truncate(unit)
	return e.Own.Or(asked)
}
