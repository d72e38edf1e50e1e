package explore

import (
	"cmp"
	"context"
	"slices"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// failoverSchedule cuts a race down to one operation on a primary whose replica
// lags. The other clients come after the failover.
func failoverSchedule(scenario workloads.Scenario) schedule {
	if len(scenario.Race) > 0 {
		first := scenario.Race[0]
		others := slices.DeleteFunc(slices.Clone(scenario.Race), func(a workloads.Action) bool { return a.Client == first.Client })
		scenario.Race, scenario.After = []workloads.Action{first}, slices.Concat(others, scenario.After)
	}
	return schedule{Scenario: scenario, Failover: true}
}

func (t *trace) startPair(ctx context.Context) (err error) {
	if t.pair, err = server.StartReplicated(ctx, t.Replicated); err != nil {
		return err
	}
	t.target = t.pair.Primary
	if err = t.entrant.LoadOn(t.target); err != nil {
		_ = t.pair.Close()
	}
	return err
}

func (t *trace) lag() {
	t.log(nil, results.Struck, "the replica falls behind")
	t.outage = cmp.Or(t.outage, t.pair.Lag())
}

func (t *trace) failOver() {
	t.log(nil, results.Struck, history.Failover.Meaning())
	t.outage = cmp.Or(t.outage, t.pair.FailOver())
	t.target = t.pair.Replica
	for _, l := range t.links {
		l.release()
	}
}
