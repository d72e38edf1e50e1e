package workloads

import (
	"cmp"
	"fmt"

	"github.com/atombench/atombench/history"
)

// SchemaFor is the history.SchemaFor of the built-in workloads.
func SchemaFor(header history.Header) (history.Schema, error) {
	w, err := Find(header.Workload)
	if err != nil {
		return history.Schema{}, err
	}
	return w.Schema(header)
}

// Schema says what a history file of this workload may hold.
func (w *Workload) Schema(header history.Header) (history.Schema, error) {
	schema := history.Schema{Names: w.names(), Validate: w.Validate}
	for kind, op := range w.Ops {
		if op.Reads || op.Yields || op.Arg.IsStep() && op.Arg != Cost {
			schema.Valued = append(schema.Valued, history.Kind(kind))
		}
	}
	for _, variant := range w.AllVariants() {
		schema.Variants = append(schema.Variants, variant.Name)
	}
	if w.Has(history.Limit) && header.Limit < 1 {
		return schema, fmt.Errorf(`a %s header needs a "limit" of 1 or more`, w.Name)
	}
	if w.Has(history.Window) {
		return schema, checkMilliseconds(`the header's "window_ms"`, header.Window.Milliseconds())
	}
	return schema, nil
}

// Validate rejects an operation whose argument makes no sense.
func (w *Workload) Validate(op *history.Op) error {
	spec := &w.Ops[op.Kind]
	if spec.Arg2 == NoArg {
		op.Arg2 = 0
	}
	switch {
	case spec.Yields && op.Outcome == history.OK && !op.HasValue:
		return fmt.Errorf(`%s needs a "value" where it is ok`, spec.Name)
	case spec.Arg == Cost && !op.HasArg:
		op.Arg, op.HasArg = 1, true
	case spec.Arg == NoArg:
		op.Arg, op.HasArg = 0, false
		return nil
	case !op.HasArg:
		return fmt.Errorf(`%s needs an "arg"`, spec.Name)
	case spec.Arg == Combination && (op.Arg < 0 || op.Arg >= spec.Combinations()):
		return fmt.Errorf("the params of %s have %d combinations, and it asks for number %d", spec.Name, spec.Combinations(), op.Arg+1)
	}
	return cmp.Or(spec.Arg.check(spec.Name, "arg", op.Arg), spec.Arg2.check(spec.Name, w.Arg2, op.Arg2))
}

func (k ArgKind) check(op, field string, arg int64) error {
	switch {
	case k == Count && arg < 0:
		return fmt.Errorf(`%s needs an %q of 0 or more, not %d`, op, field, arg)
	case (k == Quantity || k == Cost) && arg < 1:
		return fmt.Errorf(`%s needs an %q of 1 or more, not %d`, op, field, arg)
	case k == Lease && (arg < MinDuration.Milliseconds() || arg > MaxDuration.Milliseconds()):
		return checkMilliseconds(fmt.Sprintf("the lease in %q", field), arg)
	}
	return nil
}

func checkMilliseconds(what string, ms int64) error {
	if ms < MinDuration.Milliseconds() || ms > MaxDuration.Milliseconds() {
		return fmt.Errorf("%s must be from %d to %d milliseconds, not %d", what, MinDuration.Milliseconds(), MaxDuration.Milliseconds(), ms)
	}
	return nil
}
