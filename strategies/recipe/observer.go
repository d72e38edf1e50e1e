package recipe

import (
	"strings"
	"sync"

	"github.com/expr-lang/expr/types"

	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// observer reads the state that counts, and holds it to the invariants.
type observer struct {
	// parts are the entries of "observe".
	parts      []*operation
	invariants []*expression
	// evaluators keeps finished ones for reuse.
	evaluators sync.Pool
}

func readObserver(observe, invariants node, w *workloads.Workload) (*observer, error) {
	entries, err := namedEntries(observe)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, observe.at.errorf("observe is empty: name the state that counts, as in stock: {command: [GET, $key:stock]}")
	}
	o, observed := &observer{}, &scope{workload: w, types: types.Map{}, observes: true}
	for _, entry := range entries {
		if err := observed.checkNewName(entry.field); err != nil {
			return nil, entry.at.errorf("observe: %w", err)
		}
		part, err := readPlainOperation(entry, w, entry.field, "value")
		if err != nil {
			return nil, err
		}
		if part.value == nil {
			part.value, _ = part.scope.compile(entry.at, "value", replyName) // every scope has that name
		}
		o.parts = append(o.parts, part)
		observed.types[entry.field] = types.Any
	}
	items, err := invariants.list()
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		item.field = invariantField
		invariant, err := observed.condition(item)
		if err != nil {
			return nil, err
		}
		o.invariants = append(o.invariants, invariant)
	}
	return o, nil
}

const invariantField = "invariant"

func (o *observer) declared() (all []workloads.Invariant) {
	for _, e := range o.invariants {
		all = append(all, workloads.Invariant{Text: plainText(strings.Join(strings.Fields(e.source), " ")), Place: e.at.String()})
	}
	return all
}

// observe is the workload's closing operation.
func (o *observer) observe(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	state, reused := o.evaluators.Get().(*evaluator)
	if !reused {
		state = &evaluator{values: map[string]any{}}
	}
	defer o.evaluators.Put(state)
	words := make([]string, len(o.parts))
	for i, part := range o.parts {
		_, err := part.attemptAnd(env, req, func(a *attempt) (_ strategies.Reply, err error) {
			state.values[part.name], err = a.evaluate(part.value)
			return strategies.Reply{}, err
		})
		if err != nil {
			return strategies.Reply{}, err
		}
		words[i] = part.name + " = " + spell(part.order.settle(state.values[part.name]))
	}
	reply := strategies.Reply{Text: strings.Join(words, ", ")}
	for i, invariant := range o.invariants {
		holds, err := state.holds(invariant, true)
		if err != nil {
			return reply, invariant.at.errorf("%w (where %s)", err, workloads.Abridged(reply.Text))
		}
		if !holds {
			reply.Value = int64(i + 1)
			break
		}
	}
	return reply, nil
}
