package recipe

import (
	"cmp"
	"slices"
	"sync"
)

// operation is one of a recipe's ops, compiled.
type operation struct {
	name  string
	steps []*step
	// Each expression is nil where the recipe leaves it out.
	ok, retry, value, reserved *expression
	scope                      *scope
	// attempts keeps finished attempts for reuse.
	attempts sync.Pool
}

var (
	stepFields   = []string{"command", "script", "lua", "keys", "args", "as", "when"}
	resultFields = []string{"ok", "retry", "value", "reserved"}
)

func readOperation(n node) (*operation, error) {
	fields, err := n.fields("field", slices.Concat(stepFields, []string{"steps"}, resultFields)...)
	if err != nil {
		return nil, err
	}
	op := &operation{name: n.field, scope: newScope()}
	if fields["steps"].present() {
		err = op.readSteps(fields)
	} else {
		err = op.readStep(n.at, fields)
	}
	if err != nil {
		return nil, err
	}
	var errs [4]error
	op.ok, errs[0] = op.scope.condition(fields["ok"])
	op.retry, errs[1] = op.scope.condition(fields["retry"])
	op.value, errs[2] = op.scope.expression(fields["value"])
	op.reserved, errs[3] = op.scope.expression(fields["reserved"])
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	// A read that gave no number would look checked without being so.
	if op.name == "read" && op.value == nil && op.reserved == nil {
		op.value, err = op.scope.compile(n.at, "value", replyName)
	}
	return op, err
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
