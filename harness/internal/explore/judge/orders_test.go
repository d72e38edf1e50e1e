package judge

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// swap stores its argument, and answers with what was there.
var swap = &checker.Model[int64]{Step: func(old int64, op *history.Op, _ int) (int64, bool) {
	return op.Arg, !op.HasValue || op.Value == old
}}

// teach gives a reference every order of some swaps, so that it needs no server.
func teach(j Judge, events []event, order []turn, answers []answer) {
	j.Reference.keep(j.Workload, emptyOrder(history.Terms{}), order, answers)
	for _, e := range events {
		if next := e.turns[0]; !slices.Contains(order, next) {
			gave := answer{outcome: history.OK, hasValue: true}
			if len(order) > 0 {
				gave.value = order[len(order)-1].arg
			}
			teach(j, events, append(slices.Clip(order), next), append(slices.Clip(answers), gave))
		}
	}
}

func TestTheSearchForAnOrderAgreesWithPorcupine(t *testing.T) {
	random, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	w := workloads.Custom([]workloads.OpSpec{{Name: "swap", Arg: workloads.Count}}, false, nil)
	for range 1500 {
		run, times := &execute.Run{}, random.Perm(8)
		for i := range 4 {
			op := history.Op{Client: int32(i), Arg: 1 + random.Int64N(2), Call: int64(slices.Min(times[2*i:][:2])), Return: int64(slices.Max(times[2*i:][:2]))}
			switch random.IntN(6) {
			case 0:
				op.Outcome, op.Return = history.Unknown, history.Never
			case 1:
				op.Outcome = history.Failed
			default:
				op.Outcome, op.Value, op.HasValue = history.OK, random.Int64N(3), true
			}
			run.Ops, run.Details = append(run.Ops, op), append(run.Details, execute.Detail{Action: i})
		}
		j, events := Judge{Workload: w, Reference: NewReference()}, eventsOf(run)
		teach(j, events, nil, nil)
		spec := checker.Spec{Model: func([]history.Op) checker.Judge { return swap }, Describe: w.Describe}
		want := checker.Check(t.Context(), &history.History{Keys: []string{""}, Ops: slices.Clone(run.Ops)}, spec, checker.Options{Unaided: true})
		got := j.newSearch(t.Context(), run, events).fits()
		if got != (want.Verdict == checker.Pass) {
			t.Fatalf("an order was found: %t, but porcupine says %s of %+v", got, want.Verdict, run.Ops)
		}
		verdicts[got]++
	}
	if verdicts[true] < 100 || verdicts[false] < 100 {
		t.Errorf("the histories are one-sided: %v", verdicts)
	}
}
