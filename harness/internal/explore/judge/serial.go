package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// bySerialRuns judges a run of a workload with no model. It passes if every invariant held, and some order
// of its operations, one at a time, gives the same results and states. One with no answer is whole or absent.
func (j Judge) bySerialRuns(ctx context.Context, run *execute.Run) checker.Result {
	pass := checker.Result{Verdict: checker.Pass}
	if run.Fault != nil {
		pass = faulted(run)
	}
	if run.Fault != nil && len(run.Points) == 0 {
		return pass // With no race to blame, whatever followed the error comes of it.
	}
	for i := range run.Ops {
		if invariant, broken := j.Workload.Broken(&run.Ops[i]); broken {
			run.Culprit = i
			return invariant.Violated(run.Details[i].Text)
		}
	}
	if j.InvariantsOnly || j.Reference.Unrepeatable() != "" {
		return pass // The exploration as a whole does not.
	}
	search := j.newSearch(ctx, run, eventsOf(run))
	if search.fits() {
		return j.unlessDeadlocked(ctx, run).Join(pass)
	}
	// Only a run that is to be shown has its events.
	if len(run.Events) > 0 {
		search.confirm()
	}
	switch {
	case j.Reference.Unrepeatable() != "":
		return pass
	case len(run.Points) == 0:
		// The run is itself one of the orders, so it only shows that the order can end in two ways.
		j.keepOwnOrder(run)
		return pass
	case search.erred:
		return checker.Result{Verdict: checker.Undecided, Explanation: "one at a time, an order of these operations ends in an error, so there is nothing to compare with"}
	}
	run.Culprit = search.culprit
	return j.named(ctx, run)
}

func (j Judge) keepOwnOrder(run *execute.Run) {
	var order []turn
	var answers []answer
	for _, e := range eventsOf(run) {
		order = append(order, e.turns[0])
		answers = append(answers, e.gave)
	}
	j.Reference.keep(j.Workload, emptyOrder(run.Terms), order, answers)
}

// fitsIf searches again, with some of the operations held to more or to less.
func (j Judge) fitsIf(ctx context.Context, run *execute.Run, change func(*event)) bool {
	events := eventsOf(run)
	for i := range events {
		if events[i].op >= 0 {
			change(&events[i])
		}
	}
	return j.newSearch(ctx, run, events).fits()
}

// unlessDeadlocked passes a run unless an operation gave up with nobody else at work, where it would not have one at a time.
func (j Judge) unlessDeadlocked(ctx context.Context, run *execute.Run) checker.Result {
	if len(run.Alone) == 0 || j.fitsIf(ctx, run, func(e *event) { e.optional = e.optional && !slices.Contains(run.Alone, e.op) }) {
		return checker.Result{Verdict: checker.Pass}
	}
	return j.deadlocked(run)
}

// named is the violation in a run that no order fits, by the mildest harm that accounts for it.
func (j Judge) named(ctx context.Context, run *execute.Run) checker.Result {
	violation := func(harm string, op int, what string) checker.Result {
		run.Culprit = op
		call := fmt.Sprintf("client %d's %s ", run.Ops[op].Client, j.Workload.DescribeCall(&run.Ops[op]))
		return checker.Result{Verdict: checker.Violation, Harm: harm, Explanation: call + what}
	}
	refusedInRace := func(op int) bool { return run.Ops[op].Outcome == history.Refused && inRace(run, op) }
	if refusedInRace(run.Culprit) && j.fitsIf(ctx, run, func(e *event) { e.optional = e.optional || refusedInRace(e.op) }) {
		return violation(workloads.TurnedAway, run.Culprit, "was refused, where one at a time it would not have been")
	}
	for i, op := range run.Ops {
		if i != run.Repeated && !refusedInRace(i) || !j.fitsIf(ctx, run, func(e *event) { e.unheard = e.unheard || e.op == i }) {
			continue
		}
		if op.Outcome == history.Refused {
			return violation(workloads.FalseRefusal, i, "took effect, but the client was told no")
		}
		return violation(workloads.WrongReply, i, "took effect once, but its repeat gave another result than its first try")
	}
	return checker.Result{Verdict: checker.Violation, Harm: workloads.NotAtomic, Explanation: "no order of these operations, one at a time, gives this outcome"}
}

func inRace(run *execute.Run, op int) bool {
	s := run.Schedule.Scenario
	place := run.Details[op].Action - len(s.Before)
	return place >= 0 && place < len(s.Race)
}

// Outcomes words how a run went from its race on, and a few of the ways in which it could have gone one at a time.
func (j Judge) Outcomes(ctx context.Context, run *execute.Run, shorten func(string) string) (got string, possible []string) {
	const most = 6
	events := eventsOf(run)
	start := slices.IndexFunc(events, func(e event) bool { return e.op >= 0 && inRace(run, e.op) })
	if start < 0 || j.Reference.Unrepeatable() != "" {
		return "", nil
	}
	words := func(order []turn, answers []answer) string {
		var parts []string
		for i := range order {
			parts = append(parts, order[i].describe(j.Workload, answers[i]))
		}
		return shorten(strings.Join(parts, "; "))
	}
	var order []turn
	var answers []answer
	for i := start; i < len(events); i++ {
		order = append(order, events[i].turns[0])
		answers = append(answers, events[i].gave)
		events[i].unheard = true
	}
	search, orders := j.newSearch(ctx, run, events), 0
	search.found = func(order []turn, answers []answer) bool {
		from := min(start, len(order))
		if text := words(order[from:], answers[from:]); !slices.Contains(possible, text) {
			possible = append(possible, text)
		}
		orders++
		return len(possible) == most || orders == 10*most
	}
	search.fits()
	return words(order, answers), possible
}
