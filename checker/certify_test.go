package checker

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atombench/atombench/history"
)

// tally counts operations, and checks the replies that have a value.
func tally() *Model[int64] {
	return &Model[int64]{Step: func(n int64, op *Op, _ int) (int64, bool) { return n + 1, !op.HasValue || op.Value == n+1 }}
}

// increments is a legal history, with its order, in which each operation overlaps that many of the next.
func increments(n int, overlap int64, valued bool) (ops []Op, order []placement) {
	for i := range int64(n) {
		ops = append(ops, Op{Call: 10 * i, Return: 10*(i+overlap) + 5, Outcome: history.OK, Value: i + 1, HasValue: valued})
		order = append(order, placement{op: int32(i)})
	}
	return ops, order
}

type sabotage func(order []placement, at int) []placement

var sabotages = map[string]sabotage{
	"drops":    func(order []placement, at int) []placement { return slices.Delete(order, at, at+1) },
	"repeats":  func(order []placement, at int) []placement { return slices.Insert(order, at+1, order[at]) },
	"replaces": func(order []placement, at int) []placement { order[at+1] = order[at]; return order },
	"reorders": func(order []placement, at int) []placement {
		order[at], order[at+1] = order[at+1], order[at]
		return order
	},
	"skips": func(order []placement, at int) []placement { return order[:at+1] },
}

func TestASabotagedSearchCannotPass(t *testing.T) {
	const n = batchOps + 2*windowOps
	places := map[string]int{"first": 0, "within a run": 5, "across runs": runOps - 1, "across windows": windowOps - 1, "across batches": batchOps - 1, "last": n - 2}
	for name, sabotage := range sabotages {
		for place, at := range places {
			t.Run(name+"/"+place, func(t *testing.T) {
				// Only the times give away the first history, and only the model the second.
				for _, overlap := range []int64{0, 8} {
					ops, order := increments(n, overlap, overlap > 0)
					if err := tally().certify(t.Context(), ops, order); err != nil {
						t.Fatalf("the honest order is rejected: %v", err)
					}
					if err := tally().certify(t.Context(), ops, sabotage(order, at)); err == nil {
						t.Errorf("certified with overlap %d", overlap)
					}
				}
			})
		}
	}
}

func TestNoOrderCertifiesAnIllegalHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ops, order := increments(2*windowOps, 3, true)
		at := rapid.IntRange(1, len(ops)-2).Draw(t, "lost update")
		for i := at; i < len(ops); i++ {
			ops[i].Value--
		}
		// A search would want to hide the second of the two equal replies.
		name := rapid.SampledFrom([]string{"drops", "repeats", "replaces", "reorders", "skips"}).Draw(t, "sabotage")
		if tally().certify(t.Context(), ops, sabotages[name](order, at-rapid.IntRange(0, 1).Draw(t, "which"))) == nil {
			t.Fatal("certified")
		}
	})
}

func TestOnlyAnUnknownMayBeLeftOutOrPutIn(t *testing.T) {
	ops, order := increments(3, 0, false)
	ops[1].Outcome, ops[1].Return = history.Unknown, history.Never
	without := []placement{order[0], order[2]}
	if with, omitted := tally().certify(t.Context(), ops, order), tally().certify(t.Context(), ops, without); with != nil || omitted != nil {
		t.Errorf("with the unknown: %v; without: %v", with, omitted)
	}
	if tally().certify(t.Context(), ops, []placement{order[1], order[0], order[2]}) == nil {
		t.Error("an unknown took effect before its call")
	}
	if ops[1].Outcome = history.Failed; tally().certify(t.Context(), ops, order) == nil {
		t.Error("a failed operation took effect")
	}
}

func check(t *testing.T, model *Model[int64], ops []Op, options Options) Result {
	t.Helper()
	spec := Spec{Model: func([]Op) Judge { return model }, Describe: func(*Op) string { return "add" }}
	return Check(t.Context(), &history.History{Keys: []string{"k"}, Ops: ops}, spec, options)
}

// Hints steer the search, and so are a way to sabotage it from outside.
func TestLyingHintsDecideNothing(t *testing.T) {
	illegal, _ := increments(10, 2, true)
	for i := range illegal {
		illegal[i].Value = 1
	}
	allReads := tally()
	allReads.Observes = func(*Op) bool { return true }
	if got := check(t, allReads, illegal, Options{}); got.Verdict != Undecided || !strings.Contains(got.Explanation, "porcupine rejects") {
		t.Errorf("an illegal history with every write taken for a read: %+v", got)
	}

	legal, _ := increments(10, 2, true)
	allDoomed := tally()
	allDoomed.Outlook = func(int64, *Op) Outlook { return Doomed }
	if got := check(t, allDoomed, legal, Options{}); got.Verdict != Undecided {
		t.Errorf("a legal history with every operation called doomed: %+v", got)
	}
}
