package workloads

import (
	"errors"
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
	schema := history.Schema{Kinds: w.OpNames(), Validate: w.Validate}
	switch {
	case !w.Limiter:
		return schema, nil
	case header.Limit < 1:
		return schema, errors.New(`a limiter's header needs a "limit" of 1 or more`)
	}
	return schema, checkMilliseconds(`the header's "window_ms"`, header.WindowMS)
}

// Validate rejects an operation whose argument makes no sense.
func (w *Workload) Validate(op *history.Op) error {
	switch spec := &w.Ops[op.Kind]; {
	case spec.Arg == NoArg:
		op.Arg, op.HasArg = 0, false
	case !op.HasArg:
		return fmt.Errorf(`%s needs an "arg"`, spec.Name)
	case spec.Arg == Count && op.Arg < 0:
		return fmt.Errorf(`%s needs an "arg" of 0 or more, not %d`, spec.Name, op.Arg)
	case spec.Arg == Quantity && op.Arg < 1:
		return fmt.Errorf(`%s needs an "arg" of 1 or more, not %d`, spec.Name, op.Arg)
	case spec.Arg == Lease:
		return checkMilliseconds(`the lease in "arg"`, op.Arg)
	}
	return nil
}

func checkMilliseconds(what string, ms int64) error {
	if ms < MinDuration.Milliseconds() || ms > MaxDuration.Milliseconds() {
		return fmt.Errorf("%s must be from %d to %d milliseconds, not %d", what, MinDuration.Milliseconds(), MaxDuration.Milliseconds(), ms)
	}
	return nil
}
