package recipe

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/workloads"
)

// operation is one of a recipe's ops, compiled.
type operation struct {
	name  string
	steps []*step
	// Each expression is nil where the recipe leaves it out.
	ok, retry, value, value2 *expression
	// refusals are texts that make an error reply a refusal.
	refusals []string
	// memories are what a success leaves for the client's later operations.
	memories []memory
	// silent means that nothing says whether it succeeded.
	silent bool
	// order is for a value that is a list.
	order order
	scope *scope
	// attempts keeps finished attempts for reuse.
	attempts sync.Pool
}

var (
	stepFields   = []string{"command", "script", "lua", "keys", "args", "as", "when"}
	resultFields = []string{"ok", "retry", "value", "refused_error", "remember"}
)

// operationFields reads the mapping of one operation.
func operationFields(n node, w *workloads.Workload) (map[string]node, error) {
	known := slices.Concat(stepFields, []string{"steps"}, resultFields)
	if w.Value2 != "" {
		known = append(known, w.Value2)
	}
	if w.Serial {
		known = append(known, "params")
	}
	return n.fields("field", known...)
}

func readOperation(n node, scope *scope, spec workloads.OpSpec) (*operation, error) {
	w := scope.workload
	fields, err := operationFields(n, w)
	if err != nil {
		return nil, err
	}
	op := &operation{name: spec.Name, scope: scope}
	if fields["steps"].present() {
		err = op.readSteps(fields)
	} else {
		err = op.readStep(n.at, fields)
	}
	if err != nil {
		return nil, err
	}
	var errs [6]error
	op.ok, errs[0] = op.scope.condition(fields["ok"])
	op.retry, errs[1] = op.scope.condition(fields["retry"])
	op.value, errs[2] = op.scope.expression(fields["value"])
	op.value2, errs[3] = op.scope.expression(fields[w.Value2])
	op.refusals, errs[4] = readRefusals(fields["refused_error"])
	op.memories, errs[5] = op.scope.memories(fields["remember"])
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	op.order = orderOf(op.calls())
	retries := op.retry != nil || slices.ContainsFunc(op.steps, func(s *step) bool { return s.retry != nil })
	// One that must decide can do so by retrying until it may. Any other may well end having done nothing.
	op.silent = op.ok == nil && op.refusals == nil && (!retries || !spec.Decides)
	if op.silent && spec.Decides {
		return nil, n.at.errorf(`%s does not say which reply means yes, so a refusal would count as a success; add a line such as ok: reply == 1, or ok: reply == "OK"`, op.name)
	}
	// A read that gave no number would look checked without being so.
	if (spec.Reads || spec.Yields) && op.value == nil && op.value2 == nil {
		op.value, err = op.scope.compile(n.at, "value", replyName)
	}
	return op, err
}

func readRefusals(n node) (texts []string, err error) {
	items, err := n.list()
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		text, err := item.text()
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(text) == "" {
			return nil, item.at.errorf("%s needs some text, or every error would be a refusal", n.field)
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// isRefusal reports whether an error is a reply that the recipe calls a refusal.
func (op *operation) isRefusal(err error) bool {
	answer, answered := errors.AsType[redis.Error](err)
	if !answered || IsObjection(answer) {
		return false
	}
	return slices.ContainsFunc(op.refusals, func(text string) bool { return strings.Contains(string(answer), text) })
}

func (op *operation) readSteps(fields map[string]node) error {
	for _, name := range stepFields {
		if field := fields[name]; field.present() {
			return field.at.errorf("%s cannot stand beside steps; move it into a step", name)
		}
	}
	items, err := fields["steps"].list()
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return fields["steps"].at.errorf("steps is empty")
	}
	for _, item := range items {
		fields, err := item.fields("field of a step", append(slices.Clip(stepFields), "retry")...)
		if err != nil {
			return err
		}
		if err := op.readStep(item.at, fields); err != nil {
			return err
		}
		if op.steps[len(op.steps)-1].retry, err = op.scope.condition(fields["retry"]); err != nil {
			return err
		}
	}
	return op.checkTransactions()
}

// checkTransactions finds a MULTI that nothing could ever commit.
func (op *operation) checkTransactions() error {
	for _, s := range slices.Backward(op.steps) {
		switch s.command {
		case "EXEC":
			return nil
		case "MULTI":
			return s.at.errorf("MULTI has no EXEC after it")
		}
	}
	return nil
}
