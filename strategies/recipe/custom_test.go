package recipe

import (
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/history"
)

const customRecipe = `workload: custom
ops:
  buy:
    params: {buyer: [ann, bob], units: [1, 2, 2]}
    command: [HINCRBY, $key, $buyer, "${units * 2}"]
observe:
  sold: {command: [HLEN, $key]}
invariants:
  - let most = 2; sold <= most
`

func TestACustomRecipeDeclaresItsWorkload(t *testing.T) {
	r, err := parse("sale.yaml", customRecipe)
	if err != nil {
		t.Fatal(err)
	}
	w := r.strategy().Declares
	var calls []string
	for arg := range w.Ops[0].Combinations() {
		calls = append(calls, w.DescribeCall(&history.Op{Arg: arg}))
	}
	want := []string{"buy(buyer: ann, units: 1)", "buy(buyer: bob, units: 1)", "buy(buyer: ann, units: 2)", "buy(buyer: bob, units: 2)"}
	if !slices.Equal(calls, want) || w.Invariants[0].Place != "sale.yaml:9" {
		t.Errorf("its calls are %q, and its invariants %v", calls, w.Invariants)
	}
	if w.Validate(&history.Op{Arg: 4, HasArg: true}) == nil {
		t.Error("a fifth combination is accepted")
	}
}

func TestMistakesInACustomRecipe(t *testing.T) {
	const ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
	for _, c := range []struct{ old, new, want string }{
		{old: "sold <= most", new: "int(sold) + most", want: "sale.yaml:9: invariant: \"let most = 2; int(sold) + most\" is not true or false"},
		{old: "sold <= most", new: "stock <= most", want: `sale.yaml:9: invariant: unknown observed name "stock"`},
		{old: "sold <= most", new: "int(stock) <= most", want: `sale.yaml:9: invariant: unknown observed name "stock"`},
		{old: "sold <= most", new: "buyer != nil", want: `sale.yaml:9: invariant: unknown observed name "buyer"`},
		{old: "[ann, bob]", new: "[]", want: "sale.yaml:4: params: the list for buyer is empty"},
		{old: "[ann, bob]", new: ten + ", a: " + ten + ", b: " + ten, want: "sale.yaml:4: the params of buy have too many combinations"},
		{old: "units: [", new: "key: [", want: `sale.yaml:4: params: "key" already has a meaning`},
		{old: "HINCRBY, $key", new: "HINCRBY, $buyer", want: `sale.yaml:5: HINCRBY: the key "$buyer" is outside`},
		{old: "  buy:", new: "  observe:", want: "sale.yaml:3: an operation cannot be called observe"},
		{old: "$key]}", new: "$key], ok: true}", want: `sale.yaml:7: unknown field of sold "ok"`},
		{old: "observe:", new: "x-observe:", want: `the field "observe" is missing`},
		{old: "custom", new: "counter", want: "sale.yaml:6: observe is for workload: custom"},
	} {
		if _, err := parse("sale.yaml", strings.Replace(customRecipe, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestOnlyUnorderedRepliesAreSorted(t *testing.T) {
	for commands, want := range map[string]string{
		"SMEMBERS": `["a", "b", "c", "d"]`, "HGETALL": `["b", "c", "d", "a"]`, "LRANGE": `["d", "a", "b", "c"]`, "SMEMBERS LRANGE": `["d", "a", "b", "c"]`,
	} {
		var calls []call
		for name := range strings.FieldsSeq(commands) {
			calls = append(calls, call{name: name})
		}
		if got := spell(orderOf(calls).settle([]any{"d", "a", "b", "c"})); got != want {
			t.Errorf("%s: got %s, want %s", commands, got, want)
		}
	}
}
