// Package explore runs a strategy through every order of its commands, with a
// hazard at every point, against the real server.
package explore

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Explorer holds what all the explorations of a run share. The caller closes it.
type Explorer struct {
	Site   *client.Site
	Bounds results.Bounds
	// Replicated describes the private servers for failover.
	Replicated server.Options

	roundTrip time.Duration
	schedules atomic.Int64
	idleMutex sync.Mutex
	idle      []wire.Transport
}

func (x *Explorer) borrow() wire.Transport {
	x.idleMutex.Lock()
	defer x.idleMutex.Unlock()
	if last := len(x.idle) - 1; last >= 0 {
		transport := x.idle[last]
		x.idle = x.idle[:last]
		return transport
	}
	return x.Site.Server.Transport(nil)
}

func (x *Explorer) giveBack(transport wire.Transport) {
	x.idleMutex.Lock()
	defer x.idleMutex.Unlock()
	x.idle = append(x.idle, transport)
}

// Close drops the connections. The explorer can be used again.
func (x *Explorer) Close() {
	for _, transport := range x.idle {
		_ = transport.Close()
	}
	x.idle = nil
}

// subject is one strategy being explored.
type subject struct {
	*Explorer
	entrant *client.Entrant
	params  workloads.Params
	// spare is how much real time a schedule may take.
	spare time.Duration
	// derivesKeys is set once a script has been seen to make up a key of its own.
	derivesKeys atomic.Bool
}

func (x *Explorer) subject(e *client.Entrant) *subject {
	// An hour keeps real time out of the matter, but for what a schedule needs to spare before a lease ends.
	span, spare := time.Hour, x.scheduleTime()
	tolerance := 5 * time.Millisecond
	if e.Strategy.Seconds {
		tolerance += time.Second
	}
	if e.Strategy.ServerClock {
		span, spare = max(200*time.Millisecond, 4*tolerance), 45*time.Millisecond
	}
	params := e.Params(history.Terms{Lease: span, Window: span})
	params.Early, params.Late = tolerance+spare, tolerance+5*time.Millisecond
	return &subject{Explorer: x, entrant: e, params: params, spare: spare}
}

// scheduleTime is far more than a schedule takes on this server, and the same on any that is near.
func (x *Explorer) scheduleTime() time.Duration {
	const step, roundTrips = 600 * time.Millisecond, 200
	if x.roundTrip == 0 {
		x.roundTrip = wire.Timeout
		transport := x.borrow()
		defer x.giveBack(transport)
		for range 5 {
			start := time.Now()
			if transport.RoundTrip([]wire.Command{{Name: "PING"}}, make([]any, 1)) != nil {
				break // the first schedule will meet the same error
			}
			x.roundTrip = min(x.roundTrip, time.Since(start))
		}
	}
	return step + (roundTrips * x.roundTrip).Truncate(step)
}

// scenarios are the workload's, with a look at the key by a fresh client after the race and at the end.
func (s *subject) scenarios() []workloads.Scenario {
	scenarios := s.entrant.Workload.Scenarios(s.params)
	if _, has := s.entrant.Closing(); !has {
		return scenarios
	}
	for i := range scenarios {
		scenario := &scenarios[i]
		last := slices.MaxFunc(scenario.Actions(), func(a, b workloads.Action) int { return a.Client - b.Client })
		look := []workloads.Action{{Client: last.Client + 1, Op: s.entrant.Workload.Closing}}
		if len(scenario.After) > 0 {
			scenario.After = slices.Concat(look, scenario.After)
		}
		scenario.After = slices.Concat(scenario.After, look)
	}
	return scenarios
}

// Explore returns the strategy's verdict under each of the hazards, as far as it got.
// Contention is always explored, since every other hazard comes on top of it.
func (x *Explorer) Explore(ctx context.Context, e *client.Entrant, hazards []history.Hazard) (all []results.Exploration, err error) {
	defer x.Site.Sweep()
	defer x.Site.SpareACore()()
	if err := e.Reload(x.Site); err != nil {
		return nil, err
	}
	s := x.subject(e)
	contention := &walk{subject: s, hazard: history.Contention}
	base := results.Exploration{Subject: e.Under(history.Contention), Result: checker.Result{Verdict: checker.Skipped, Explanation: e.Skipped}}
	if e.Skipped == "" {
		base, err = contention.explore(ctx, s.openings(false))
	}
	if base.Verdict == "" {
		return nil, err
	}
	for _, hazard := range history.Hazards() {
		found := results.Exploration{Subject: e.Under(hazard), Schedules: base.Schedules, Inherited: true,
			Result: checker.Result{Verdict: base.Verdict, Harm: base.Harm, Explanation: base.Explanation}}
		var own results.Exploration
		switch disturbs := hazard == history.ScriptFlush || hazard == history.Failover; {
		case hazard == history.Contention && (base.Verdict != checker.Pass || slices.Contains(hazards, hazard)):
			own = base
		case !slices.Contains(hazards, hazard):
			continue
		case disturbs && !x.Site.Server.Private && e.Skipped == "":
			own = results.Exploration{Subject: found.Subject, Result: checker.Result{Verdict: checker.Skipped, Explanation: client.PrivateOnly}}
		case base.Verdict != checker.Pass:
		case err != nil:
			return all, err
		default:
			if own, err = contention.under(ctx, hazard); err != nil && own.Verdict == "" {
				return all, err
			}
		}
		if own.Verdict != "" {
			found = own
		}
		all = append(all, found)
	}
	return all, err
}

// under explores a hazard on top of the schedules of this walk. The result is zero if it has nowhere to strike.
func (w *walk) under(ctx context.Context, hazard history.Hazard) (results.Exploration, error) {
	openings := w.strikes[hazard]
	switch hazard {
	case history.Failover:
		openings = []node{{schedule: failoverSchedule(w.scenarios()[0])}}
	case history.Expiry:
		openings = append(w.openings(true), openings...)
	}
	if len(openings) == 0 {
		return results.Exploration{}, nil
	}
	return (&walk{subject: w.subject, hazard: hazard, tally: slices.Clone(w.tally)}).explore(ctx, openings)
}

// openings start a walk of the scenarios in which time passes, or of the others.
func (s *subject) openings(waits bool) (nodes []node) {
	for rank, scenario := range s.scenarios() {
		if scenario.Waits() == waits {
			nodes = append(nodes, node{schedule: schedule{Scenario: scenario}, rank: rank})
		}
	}
	return nodes
}
