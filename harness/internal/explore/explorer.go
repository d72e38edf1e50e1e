// Package explore looks for the schedules that break a strategy, on the real server.
//
// It joins the parts below it. A survey finds the terms to judge by, and scenario
// generates cases from them. The search picks schedules, execute runs them, judge
// decides them, and transcript puts the worst one into words.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/judge"
	"github.com/atombench/atombench/harness/internal/explore/survey"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// UsualDepth is the default. A built-in strategy, and a library, whose every step takes far longer, are searched that many times less.
const UsualDepth = 4

// Explorer holds what all the explorations of a run share. The caller closes it.
type Explorer struct {
	execute.Pool
	Bounds  results.Bounds
	Purpose survey.Purpose

	memory judge.Memory
}

func (x *Explorer) declared(candidate *client.Candidate) (*survey.Findings, error) {
	executor, err := execute.New(&x.Pool, candidate, x.Bounds.Commands)
	depth := x.Bounds.Depth
	if candidate.Strategy.BuiltIn || candidate.Strategy.Library != nil {
		depth = max(depth/UsualDepth, 1)
	}
	found := survey.Declared(executor, depth, &x.memory)
	switch {
	case executor.Real():
		found.MostWalks = executor.AtOnce() * max(x.Bounds.Depth/2, 1) // They take real time, so all must fit in a few batches.
	case candidate.Strategy.Library != nil:
		found.MostWalks = 80 * x.Bounds.Depth
	}
	return found, err
}

// Survey finds the terms to judge a strategy by.
//
// An error in a recipe is its author's mistake, and ends the run unless a violation says more.
// In Go code it is left for the verdicts to show.
func (x *Explorer) Survey(ctx context.Context, candidate *client.Candidate) (*survey.Findings, error) {
	defer x.Site.SpareACore()()
	defer x.Site.CollectLess()()
	found, err := x.declared(candidate)
	if err == nil {
		found, err = survey.Survey(ctx, found, x.Purpose)
	}
	if library := candidate.Strategy.Library; library != nil && err == nil {
		found.Candidate.Strategy.Scripts = library.Scripts(server.Namespace(x.Site.RunID))
	}
	switch {
	case errors.Is(err, client.ErrKilledScript) && !candidate.Strategy.Foreign():
		found.Fault = err
		return found, nil
	case errors.Is(err, client.ErrKilledScript):
		return nil, fmt.Errorf("%s: %w", candidate, err)
	case err != nil:
		return nil, err
	case !candidate.Strategy.Foreign():
		return found, nil
	case clock.Loops(found.Fault):
		return nil, fmt.Errorf("%s: %w: %w", candidate, client.ErrStuck, found.Fault)
	case found.Fault != nil:
		return nil, fmt.Errorf("%s: %w", candidate, found.Fault)
	}
	faulty := slices.IndexFunc(found.Walks, func(run *execute.Run) bool { return run.Fault != nil })
	if faulty >= 0 && !slices.ContainsFunc(found.Walks, func(run *execute.Run) bool { return run.Result.Verdict == checker.Violation }) {
		return nil, fmt.Errorf("%s: %w", candidate, found.Walks[faulty].Fault)
	}
	return found, nil
}

// Skipped gives the explorations of a strategy that the server cannot run.
func Skipped(candidate *client.Candidate, hazards []history.Hazard) (all []results.Exploration) {
	for _, name := range history.AllHazards() {
		if name == history.Contention || slices.Contains(hazards, name) {
			all = append(all, results.Exploration{
				Subject: candidate.Under(name), Inherited: name != history.Contention,
				Result: checker.Result{Verdict: checker.Skipped, Explanation: candidate.Skipped},
			})
		}
	}
	return all
}

// Explore returns the strategy's verdict under each of the hazards, as far as it got, and any caveat that only hazards show.
// Contention is always explored, since every other hazard comes on top of it.
func (x *Explorer) Explore(ctx context.Context, found *survey.Findings, hazards []history.Hazard) ([]results.Exploration, []results.Caveat, error) {
	defer x.Site.Sweep()
	defer x.Site.SpareACore()()
	defer x.Site.CollectLess()()
	e, err := x.begin(found)
	if err != nil {
		return nil, nil, err
	}
	if err := e.addScenarios(); err != nil {
		return nil, nil, err
	}
	err = e.exploreAll(ctx, hazards)
	var all []results.Exploration
	for _, name := range history.AllHazards() {
		own, done := e.verdicts[name]
		if done && (slices.Contains(hazards, name) || name == history.Contention && own.Verdict != checker.Pass) {
			all = append(all, doubted(found, own))
		}
	}
	return all, e.caveats, err
}

// doubted keeps a verdict from being a pass where too little could be checked, and a violation from resting on chance.
func doubted(found *survey.Findings, verdict results.Exploration) results.Exploration {
	unrepeatable := found.Unrepeatable()
	byChance := unrepeatable != "" && verdict.Verdict == checker.Violation && verdict.Harm != workloads.BrokenInvariant
	if doubt := cmp.Or(unrepeatable, found.Candidate.Untested); byChance || doubt != "" && verdict.Verdict == checker.Pass {
		verdict.Result = checker.Result{Verdict: checker.Undecided, Explanation: doubt}
		verdict.NotApplicable, verdict.Transcript, verdict.Diagnosis = false, nil, nil
	}
	return verdict
}

func (e *exploration) exploreAll(ctx context.Context, hazards []history.Hazard) error {
	for _, name := range order(hazards) {
		base := e.verdicts[history.Contention]
		switch {
		case hazard.Named(name).Private && !e.Site.Server.Private:
			e.verdicts[name] = results.Exploration{Subject: e.under(name), Result: checker.Result{Verdict: checker.Skipped, Explanation: client.PrivateOnly}}
		case name == history.Expiry && base.Verdict == checker.Undecided:
			// An error or a deadlock must not hide a violation that the walks have shown already.
			h := &hazardSearch{exploration: e, hazard: name}
			h.countWalks()
			e.inherit(name, false)
			if h.worst != nil && h.worst.Result.Verdict == checker.Violation {
				verdict := results.Exploration{Subject: e.under(name), Schedules: h.schedules, Scenarios: h.walks}
				if err := h.conclude(ctx, h.worst, verdict); err != nil {
					return err
				}
			}
		case name != history.Contention && base.Verdict != checker.Pass:
			e.inherit(name, false)
		case name == history.Failover && e.found.SpansNodes:
			e.verdicts[name] = results.Exploration{Subject: e.under(name), Result: checker.Result{Verdict: checker.Skipped, Explanation: "its nodes have no replicas: node-restart is the like"}}
		case name == history.ClockSkew && e.found.Real() && !e.found.CallerClock:
			e.verdicts[name] = results.Exploration{Subject: e.under(name), Result: checker.Result{Verdict: checker.Skipped, Explanation: "the real clock cannot be skewed"}}
		default:
			if err := e.exploreOne(ctx, name); err != nil {
				return err
			}
		}
	}
	if expiry := e.verdicts[history.Expiry]; e.missed != nil && expiry.Verdict != checker.Violation {
		expiry.Inherited, expiry.NotApplicable = false, false
		if err := (&hazardSearch{exploration: e, hazard: history.Expiry}).conclude(ctx, e.missed, expiry); err != nil {
			return err
		}
	}
	if e.verdicts[history.LostReply].Verdict == checker.Pass && len(e.races) > e.written {
		return e.measureReceipts(ctx)
	}
	return nil
}

// order puts expiry, whose schedules the others build on, right after contention, whether or not it was asked for.
func order(hazards []history.Hazard) []history.Hazard {
	all := slices.DeleteFunc(history.AllHazards(), func(h history.Hazard) bool {
		return h == history.Contention || h == history.Expiry || !slices.Contains(hazards, h)
	})
	if len(all) > 0 || slices.Contains(hazards, history.Expiry) {
		all = slices.Insert(all, 0, history.Expiry)
	}
	return slices.Insert(all, 0, history.Contention)
}

// inherit gives a hazard the verdict of contention.
func (e *exploration) inherit(name history.Hazard, notApplicable bool) {
	base := e.verdicts[history.Contention]
	e.verdicts[name] = results.Exploration{
		Subject: e.under(name), Schedules: base.Schedules, Scenarios: base.Scenarios, Inherited: true, NotApplicable: notApplicable,
		Result: checker.Result{Verdict: base.Verdict, Harm: base.Harm, Explanation: base.Explanation},
	}
}
