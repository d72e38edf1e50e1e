package harness

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/harness/internal/load"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// candidates joins each strategy to its workload, and groups them by workload in order of appearance.
func (c *Config) candidates() (groups [][]*client.Candidate, err error) {
	if len(c.Strategies) == 0 {
		return nil, errors.New("there is no strategy to run")
	}
	for _, s := range c.Strategies {
		w, err := c.workload(s)
		if err != nil {
			return nil, err
		}
		e, err := client.Enter(w, s)
		if err != nil {
			return nil, err
		}
		if err := validHazards(s.Claims); err != nil {
			return nil, fmt.Errorf("%s claims an %w", e, err)
		}
		i := slices.IndexFunc(groups, func(group []*client.Candidate) bool { return group[0].Workload.Name == w.Name })
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		if slices.ContainsFunc(groups[i], func(other *client.Candidate) bool { return other.Strategy.Name == s.Name }) {
			return nil, fmt.Errorf("two strategies are named %s", e)
		}
		groups[i] = append(groups[i], e)
		if rival := groups[i][0]; c.Load != nil && !slices.Equal(workOf(rival.Workload), workOf(w)) {
			return nil, fmt.Errorf("%s and %s cannot be timed as rivals, since one has the operations %s, and the other %s; run each by itself",
				rival, e, words.List(workOf(rival.Workload)), words.List(workOf(w)))
		}
	}
	return groups, nil
}

// workOf names, in order, the operations that a workload's clients do.
func workOf(w *workloads.Workload) []string {
	names := slices.DeleteFunc(w.OpNames(), func(name string) bool { return name == w.Opening || name == w.Closing })
	return slices.Sorted(slices.Values(names))
}

func (c *Config) workload(s strategies.Strategy) (*workloads.Workload, error) {
	name, w := s.Workload, s.Declares
	if w == nil {
		i := slices.IndexFunc(c.Workloads, func(w *workloads.Workload) bool { return w.Name == name })
		if i < 0 {
			return workloads.Find(name)
		}
		w = c.Workloads[i]
	}
	if c.Load != nil && w.Traffic == nil {
		return nil, fmt.Errorf("workload %s needs Traffic for load", name)
	}
	return w, w.Valid()
}

// injected lists the hazards that get a cell. Contention always does, and failover cannot.
func (l *Load) injected() []history.Hazard {
	return slices.DeleteFunc(history.Hazards(), func(h history.Hazard) bool {
		return hazard.Named(h).Scripted || h != history.Contention && !slices.Contains(l.Hazards, h)
	})
}

func (l *Load) lease() time.Duration {
	switch {
	case l.Lease != 0:
		return l.Lease
	case len(l.injected()) > 1:
		// A crashed or stalled holder keeps everyone waiting for this long.
		return 100*time.Millisecond + 2*l.Hold
	}
	return 10*time.Second + 2*l.Hold
}

// limit is the one to keep with that many clients to a key. Where each holds one place, a limit that they cannot reach would test nothing.
func (l *Load) limit(w *workloads.Workload, clients int) int64 {
	const clientsToAPlace = 8
	switch {
	case !w.Has(history.Limit):
		return 0
	case w.Holds() && l.Limit >= int64(clients):
		return int64(max(clients/clientsToAPlace, 1))
	}
	return l.Limit
}

// settings lists the sweep for a workload, without the terms that it has no use for.
func (l *Load) settings(w *workloads.Workload) (all []results.Setting) {
	s := results.Setting{Distribution: l.Distribution}
	if slices.ContainsFunc(w.Ops, func(op workloads.OpSpec) bool { return op.Reads }) {
		s.Reads = l.Reads
	}
	if w.Period() == history.Window {
		s.Window = l.Window
	} else {
		s.Lease = l.lease()
	}
	if w.Holds() {
		s.Hold = l.Hold
	}
	for _, s.Clients = range l.Clients {
		s.Connections = s.Clients
		if l.Connections > 0 {
			s.Connections = min(l.Connections, s.Clients)
		}
		for _, s.Keys = range l.Keys {
			s.Limit = l.limit(w, s.Clients/s.Keys)
			for _, s.RTT = range l.RTTs {
				for _, s.Rate = range l.Rates {
					all = append(all, s)
				}
			}
		}
	}
	return all
}

// usualRepeat fits the default run, with enough repeats for a comparison, into a minute.
const usualRepeat = 125 * time.Millisecond

// shortest is the least time that shows the speed at a setting.
func shortest(s results.Setting) time.Duration {
	duration := max(usualRepeat, 50*s.RTT)
	if s.Rate > 0 {
		duration = max(duration, min(100*time.Second/time.Duration(s.Rate), 2*time.Second))
	}
	return duration
}

// amount is the size of one repeat of a candidate.
func (l *Load) amount(e *client.Candidate, s results.Setting) load.Amount {
	if l.Requests > 0 {
		return load.Amount{Ops: l.Requests}
	}
	// Windows show little until they have turned over.
	terms := e.Kept(history.Terms{Lease: s.Lease, Window: s.Window})
	windows := load.Turnover(e, terms)
	if l.Duration > 0 {
		return load.Amount{Duration: max(l.Duration, windows)}
	}
	duration := max(shortest(s), windows, 4*s.Hold)
	if len(l.injected()) > 1 {
		duration = max(duration, 3*min(terms.Lease, time.Second))
	}
	return load.Amount{Duration: duration}
}

// estimate guesses how long one repeat takes.
func estimate(amount load.Amount, s results.Setting) time.Duration {
	const usualOp, overhead = 15 * time.Microsecond, 20 * time.Millisecond
	each := max(usualOp, s.RTT/time.Duration(s.Clients))
	if s.Rate > 0 {
		each = max(each, time.Second/time.Duration(s.Rate))
	}
	return amount.Duration + time.Duration(amount.Ops)*each + overhead
}

// exploreEstimate guesses how long one strategy takes to explore.
func (c *Config) exploreEstimate() time.Duration {
	return time.Duration(max(c.Explore.Depth, explore.UsualDepth)) * 100 * time.Millisecond
}

func (c *Config) estimate(groups [][]*client.Candidate) (total time.Duration) {
	for _, group := range groups {
		for _, e := range group {
			if e.Skipped != "" {
				continue
			}
			if c.Explore != nil {
				total += c.exploreEstimate()
			}
			if l := c.Load; l != nil {
				for _, s := range l.settings(e.Workload) {
					total += time.Duration(l.Repeat*len(l.injected())) * estimate(l.amount(e, s), s)
				}
			}
		}
	}
	return total
}
