package recipe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/workloads"
)

// mostOperations bounds a custom recipe, since every pair of its operations is raced.
const mostOperations = 32

// customFields are those of a recipe that declares its own workload.
var customFields = []string{"setup", "observe", "invariants"}

// reservedNames are those of the harness's own operations.
var reservedNames = []string{workloads.Setup, workloads.Observe, workloads.TTL}

// readCustom reads the operations of such a recipe, and makes the workload from them.
func (r *recipe) readCustom(root node, fields map[string]node) error {
	entries, err := namedEntries(fields["ops"])
	if err != nil {
		return err
	}
	if len(entries) == 0 || len(entries) > mostOperations {
		return fields["ops"].at.errorf("a custom recipe needs from 1 to %d operations, and has %d", mostOperations, len(entries))
	}
	remembered, err := r.rememberedNames(entries)
	if err != nil {
		return err
	}
	var specs []workloads.OpSpec
	for _, entry := range entries {
		spec, err := r.readOwnOperation(entry, remembered)
		if err != nil {
			return err
		}
		specs = append(specs, spec)
	}
	if err := r.readSetup(fields["setup"]); err != nil {
		return err
	}
	if !fields["observe"].present() {
		return root.at.errorf(`the field "observe" is missing: name the state that counts, as in observe: {stock: {command: [GET, $key:stock]}}`)
	}
	if r.observer, err = readObserver(fields["observe"], fields["invariants"], r.workload); err != nil {
		return err
	}
	r.workload = workloads.Custom(specs, fields["setup"].present(), r.observer.declared())
	r.workload.Remembers = len(remembered) > 0
	return nil
}

// namedEntries reads a mapping whose names the author chooses.
func namedEntries(n node) ([]node, error) {
	entries, err := n.entries()
	return slices.DeleteFunc(entries, func(entry node) bool { return strings.HasPrefix(strings.ToLower(entry.field), "x-") }), err
}

func (r *recipe) readOwnOperation(n node, remembered []string) (workloads.OpSpec, error) {
	spec := workloads.OpSpec{Name: n.field}
	if slices.Contains(reservedNames, spec.Name) {
		return spec, n.at.errorf("an operation cannot be called %s: choose another name, or move setup and observe out of ops", spec.Name)
	}
	if err := checkName(spec.Name); err != nil {
		return spec, n.at.errorf("%.100q cannot name an operation: %w", spec.Name, err)
	}
	fields, err := operationFields(n, r.workload)
	if err != nil {
		return spec, err
	}
	scope := newScope(r.workload, remembered)
	if err := scope.readParams(fields["params"], &spec); err != nil {
		return spec, err
	}
	op, err := readOperation(n, scope, spec)
	if err != nil {
		return spec, err
	}
	// A read that gave nothing would look checked without being so.
	if op.value == nil && op.onlyReads() && !fields["ok"].present() {
		op.value, err = op.scope.compile(n.at, "value", replyName)
	}
	spec.Decides = fields["ok"].present() || op.refusals != nil
	r.ops = append(r.ops, op)
	return spec, err
}

func (op *operation) calls() (all []call) {
	for _, s := range op.steps {
		all = append(all, s.calls...)
	}
	return all
}

func (op *operation) onlyReads() bool {
	return !slices.ContainsFunc(op.calls(), func(c call) bool {
		return !command.Lookup(c.name).ReadOnly && !slices.Contains([]string{"MULTI", "EXEC", "WATCH"}, c.name)
	})
}

func (r *recipe) readSetup(n node) error {
	if !n.present() {
		return nil
	}
	op, err := readPlainOperation(n, r.workload, workloads.Setup)
	r.ops = append(r.ops, op)
	return err
}

// readPlainOperation reads a call or steps that can be neither refused nor retried, and has at most those other fields.
func readPlainOperation(n node, w *workloads.Workload, name string, others ...string) (*operation, error) {
	_, err := n.fields("field of "+name, slices.Concat(stepFields, []string{"steps"}, others)...)
	op, readErr := readOperation(n, newScope(w, nil), workloads.OpSpec{Name: name})
	return op, cmp.Or(err, readErr)
}
