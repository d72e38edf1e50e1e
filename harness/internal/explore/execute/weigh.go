package execute

import (
	"context"
	"slices"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/workloads"
)

// Weigh sets MostOps by what scenarios add to the server's memory. The long
// one, which is run only if it surely fits and could make more room, tells what each further operation costs.
func (e *Executor) Weigh(ctx context.Context, short, long workloads.Scenario) error {
	const leastBytes = 256
	perOp := func(bytes int64, s workloads.Scenario) int64 { return max(bytes/int64(max(s.Size(), 1)), leastBytes) }
	first, weighed, err := e.added(ctx, short)
	if !weighed {
		return err
	}
	_, budget := e.pool.Site.Measure()
	budget /= 2 // The watch on memory wants room for twice what was last added.
	e.MostOps = int(budget / perOp(first, short))
	if long.Size() == 0 || long.Size() > e.MostOps || perOp(first, short) == leastBytes {
		return nil
	}
	whole, weighed, err := e.added(ctx, long)
	if weighed {
		e.MostOps = max(e.MostOps, int((budget-Workers*max(first, 0))/perOp(whole, long)))
	}
	return err
}

// added is the median of a few tries, since the first also opens connections, and a server's other clients add noise.
func (e *Executor) added(ctx context.Context, scenario workloads.Scenario) (bytes int64, weighed bool, err error) {
	const tries = 3
	var added []int64
	for range tries {
		before, _ := e.pool.Site.Measure()
		var after int64
		runs, err := e.RunAll(ctx, []schedule.Schedule{{Scenario: scenario}}, func(*Run) { after, _ = e.pool.Site.Measure() })
		if err != nil || runs[0] == nil || runs[0].Fault != nil {
			return 0, false, err
		}
		added = append(added, after-before)
	}
	slices.Sort(added)
	return added[tries/2], true, nil
}
