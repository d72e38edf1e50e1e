package explore

import (
	"context"
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/explore/survey"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Replay runs a saved schedule again. On a strategy that has changed, the same moves may miss the place
// that mattered. So a schedule that passes proves nothing, and its scenario is searched afresh under the same hazard.
func (x *Explorer) Replay(ctx context.Context, found *survey.Findings, saved *Saved) (results.Exploration, error) {
	verdict, err := x.replay(ctx, found, saved)
	return doubted(found, verdict), err
}

func (x *Explorer) replay(ctx context.Context, found *survey.Findings, saved *Saved) (results.Exploration, error) {
	c := found.Candidate
	verdict := results.Exploration{Subject: c.Under(saved.Hazard), Schedules: 1, Scenarios: 1}
	if err := saved.validate(c.Workload); err != nil {
		return verdict, fmt.Errorf("the schedule: %w", err)
	}
	if (saved.Failover || hazard.Named(saved.Hazard).Private) && !x.Site.Server.Private {
		return verdict, fmt.Errorf("%s %s", saved.Hazard, client.PrivateOnly)
	}
	e, err := x.begin(found)
	if err != nil {
		return verdict, err
	}
	asked := saved.Schedule
	if saved.Format == 1 {
		asked.Scenario = e.asFormat1(asked.Scenario)
	}
	if why := e.misfit(asked); why != "" {
		verdict.Result = checker.Result{Verdict: checker.Undecided, Explanation: "the schedule does not apply: " + why + "; explore it afresh"}
		return verdict, nil
	}
	runs, err := e.runAll(ctx, []schedule.Schedule{asked})
	if err != nil {
		return verdict, err
	}
	if run := runs[0]; run.Result.Verdict != checker.Pass || saved.Failover {
		return verdict, e.report(ctx, run, &verdict)
	}
	// A scenario that waits has no schedule under contention alone, which must not read as if nothing had succeeded.
	e.tally.Add(runs[0].Ops)
	e.found.Walks, e.races, e.written = nil, []workloads.Scenario{asked.Scenario}, 1
	if err := e.exploreAll(ctx, []history.Hazard{saved.Hazard}); err != nil {
		return verdict, err
	}
	for _, name := range []history.Hazard{history.Contention, saved.Hazard} {
		verdict = e.verdicts[name]
		if verdict.Verdict != checker.Pass {
			return verdict, nil
		}
	}
	verdict.Inherited, verdict.NotApplicable = false, false
	err = e.report(ctx, runs[0], &verdict)
	verdict.Explanation = "every other schedule of its scenario passes too"
	if runs[0].Diverged {
		verdict.Explanation = "its moves no longer apply, so every schedule of its scenario was tried in their place"
	}
	return verdict, err
}

// asFormat1 judges as that format did, by what the strategy declares alone. There a look at
// the TTL stood for a stuck key, so it gives way to the refusals that show one.
func (e *exploration) asFormat1(s workloads.Scenario) workloads.Scenario {
	strategy := e.found.Candidate.Strategy
	profile := client.Profile{Variants: strategy.Variants}
	if strategy.Seconds {
		profile.Variants = profile.Variants.With(workloads.Seconds)
	}
	e.found.Candidate = e.found.Candidate.With(profile)
	e.generator = e.found.Generator()
	isTTL := func(a workloads.Action) bool { return a.Op == workloads.TTL }
	look := slices.IndexFunc(s.After, isTTL)
	if look < 0 {
		return s
	}
	if slices.ContainsFunc(s.After[look:], func(a workloads.Action) bool { return !isTTL(a) }) {
		s.After = slices.DeleteFunc(slices.Clone(s.After), isTTL)
	} else {
		s.After = s.After[:look]
	}
	s.After = slices.Concat(s.After, e.generator.Stuck(s))
	return s
}

// misfit says why a schedule cannot be held against the strategy, if it cannot.
func (e *exploration) misfit(asked schedule.Schedule) string {
	c, s := e.found.Candidate, asked.Scenario
	if period := c.Workload.PeriodOf(c.Own); period > 0 && period != s.Period && c.Workload.Timed() || c.Own.Limit > 0 && c.Own.Limit != s.Limit {
		return "the strategy keeps other terms than its scenario has"
	}
	waits := func(s workloads.Scenario) (total int64) {
		for _, action := range s.Actions() {
			total += int64(action.Wait)
		}
		return total
	}
	passes := waits(s)
	for _, move := range asked.Moves {
		if move.Kind != schedule.Step || move.Hazard != history.ClockSkew {
			passes += int64(move.By)
		}
	}
	steps := slices.ContainsFunc(s.Actions(), func(a workloads.Action) bool {
		kind, err := c.Workload.Kind(a.Op)
		return err == nil && c.Workload.Ops[kind].Arg.IsStep() && a.Arg != 1
	})
	switch {
	case passes > int64(e.found.HorizonOf(s)):
		return "more time passes in it than the strategy remembers, or than a real clock can wait for"
	case e.generator.Restrict(s).Size() != s.Size() || steps && c.Variants.Has(workloads.StepsOfOne):
		return "it has an operation or an amount that the strategy does not offer"
	}
	return ""
}
