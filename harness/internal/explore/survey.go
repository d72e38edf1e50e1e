package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/workloads"
)

// Survey does one operation on a fresh key, to see where the strategy keeps the
// state that must expire: the keys that then have a TTL or, if none has, all of
// them. Other keys, such as a counter of fencing tokens, rightly have none.
func (x *Explorer) Survey(ctx context.Context, e *client.Entrant) error {
	if e.Workload.Closing != workloads.TTL || e.Strategy.Ops[workloads.TTL] != nil {
		return nil
	}
	s := x.subject(e)
	first := s.scenarios()[0]
	t, err := s.perform(ctx, schedule{Scenario: workloads.Scenario{Limit: first.Limit, Before: first.Actions()[:1]}, survey: true})
	if err != nil {
		return t.failure(e, err)
	}
	e.ExpiringKeys = t.surveyed
	return nil
}

// expiringKeys lists them by what follows the request's key.
func (t *trace) expiringKeys() []string {
	t.findUndeclaredKeys()
	var expiring, lasting []string
	for i, ms := range t.timesToLive() {
		if suffix := strings.TrimPrefix(t.touched[i], t.key); ms >= 0 {
			expiring = append(expiring, suffix)
		} else if ms == -1 {
			lasting = append(lasting, suffix)
		}
	}
	if len(expiring) == 0 {
		return lasting
	}
	return slices.Clip(expiring)
}

// DryRun does every scenario with one operation at a time, and returns the first error.
func (x *Explorer) DryRun(ctx context.Context, e *client.Entrant) error {
	s := x.subject(e)
	nodes := s.openings(false)
	if !e.Strategy.ServerClock {
		nodes = append(nodes, s.openings(true)...)
	}
	for _, n := range nodes {
		if t, err := s.perform(ctx, n.schedule); cmp.Or(err, t.faultOrNil()) != nil {
			return t.failure(e, err)
		}
	}
	return nil
}

// failure words what went wrong in a trace, which may be nil, with the call that a killed script was.
func (t *trace) failure(e *client.Entrant, err error) error {
	if errors.Is(err, client.ErrKilledScript) && t.faultOrNil() != nil {
		return fmt.Errorf("%s: %w: %w", e, err, t.faultOrNil())
	}
	return fmt.Errorf("%s: %w", e, cmp.Or(err, t.faultOrNil()))
}
