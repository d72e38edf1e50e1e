package checker

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/atombench/atombench/history"
)

// hopeless is illegal, and takes 2^60 steps to prove so: the model gives no hints.
func hopeless() []Op {
	ops, _ := increments(60, 100, false)
	return append(ops, Op{Call: 1e6, Return: 2e6, Outcome: history.OK, HasValue: true})
}

func TestBudgetsEndInUndecided(t *testing.T) {
	spec := Spec{Model: func([]Op) Judge { return tally() }}
	for _, unaided := range []bool{false, true} {
		if got := check(t, tally(), hopeless(), Options{Unaided: unaided, Memory: 1 << 20}); got.Verdict != Undecided || !strings.Contains(got.Explanation, "memory") {
			t.Errorf("unaided %v, little memory: %+v", unaided, got)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		got := Check(ctx, &history.History{Keys: []string{"k"}, Ops: hopeless()}, spec, Options{Unaided: unaided, Memory: 1 << 40})
		if cancel(); got.Verdict != Undecided || !strings.Contains(got.Explanation, "time") {
			t.Errorf("unaided %v, little time: %+v", unaided, got)
		}
	}
}

func TestAnEmptyHistoryIsUndecided(t *testing.T) {
	if got := check(t, tally(), nil, Options{}); got.Verdict != Undecided {
		t.Errorf("got %+v", got)
	}
}

func TestEveryKeyIsCheckedAndTheFirstViolationShown(t *testing.T) {
	h := &history.History{}
	for key := range int32(40) {
		ops, _ := increments(5, 0, true)
		for i := range ops {
			ops[i].Key = key
		}
		if key == 17 || key == 39 {
			ops[3].Value = 3
		}
		h.Keys, h.Ops = append(h.Keys, string('A'+key)), append(ops, h.Ops...)
	}
	spec := Spec{Model: func([]Op) Judge { return tally() }, Describe: func(*Op) string { return "add" }}
	if got := Check(t.Context(), h, spec, Options{}); got.Verdict != Violation || got.Counterexample.Key != "R" {
		t.Errorf("got %+v", got)
	}
}

func TestJoin(t *testing.T) {
	first := Result{Verdict: Violation, Harm: "first", Damage: []Damage{{2, "lost"}}}
	second := Result{Verdict: Violation, Harm: "second", Damage: []Damage{{3, "lost"}, {1, "oversold"}}}
	got := Result{}.Join(Result{Verdict: Pass}).Join(Result{Verdict: Undecided}).Join(first).Join(second).Join(Result{Verdict: Pass})
	if diff := cmp.Diff(Result{Verdict: Violation, Harm: "first", Damage: []Damage{{5, "lost"}, {1, "oversold"}}}, got); diff != "" {
		t.Error(diff)
	}
	if first.Damage[0].Count != 2 {
		t.Error("Join changed its argument")
	}
}

func TestThePictureKeepsTextAsText(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	example := Counterexample{Start: markup, Ops: []Shown{{Client: 1 << 30, Return: 5, Text: "a", After: markup}, {Client: 2, Call: 6, Return: 9, Text: "b", Culprit: true}}}
	var page strings.Builder
	if err := example.WritePicture(&page); err != nil {
		t.Fatal(err)
	}
	if got := page.String(); strings.Contains(got, "img src=x onerror=alert(1)\\u003e") || !strings.Contains(got, "lt;img src=x") || !strings.Contains(got, "client 2: b") {
		t.Error("the state is not escaped, or an operation is missing")
	}
}
