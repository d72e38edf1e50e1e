// Package recipe makes a strategy from a YAML file of commands and Lua, so that
// users can have their own code judged without writing Go. docs/recipes.md describes the format.
//
// A loaded recipe cannot touch a key that does not contain Request.Key. Load refuses
// what it can see will do so, and what it cannot see is checked before each command.
package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Load reads a recipe and its scripts. An error is one line that names the file, the line and the cause.
func Load(path string) (strategies.Strategy, error) {
	text, err := readText(path)
	if err != nil {
		return strategies.Strategy{}, position{file: path}.wrap(err)
	}
	r, err := parse(path, text)
	if err != nil {
		return strategies.Strategy{}, err
	}
	return r.strategy(), nil
}

// Declared reads the fields in which a recipe describes itself, from YAML or JSON that has no others. The strategy has no operations.
func Declared(where, text string) (strategies.Strategy, *workloads.Workload, error) {
	root, err := parseYAML(where, text)
	if err != nil {
		return strategies.Strategy{}, nil, err
	}
	fields, err := root.fields("field", "name", "summary", "workload", "claims", "options", "terms")
	if err != nil {
		return strategies.Strategy{}, nil, err
	}
	r := &recipe{source: strategies.Source{Path: where}}
	if err := r.readWorkload(fields["workload"]); err != nil {
		return strategies.Strategy{}, nil, err
	}
	if r.workload.Serial {
		return strategies.Strategy{}, nil, fields["workload"].at.errorf("a custom workload needs a recipe, to say what state counts")
	}
	r.summary, err = fields["summary"].text()
	err = cmp.Or(r.readName(fields["name"]), err, r.readClaims(fields["claims"]), r.readOptions(fields["options"]), r.readTerms(fields["terms"]))
	return strategies.Strategy{Workload: r.workload.Name, Name: r.name, Summary: r.summary, Claims: r.claims, Variants: r.variants, Terms: r.terms}, r.workload, err
}

type recipe struct {
	source        strategies.Source
	name, summary string
	workload      *workloads.Workload
	claims        []history.Hazard
	variants      history.Variants
	terms         history.Terms
	// ops are in the workload's order.
	ops []*operation
	// observer is nil unless the recipe declares its own workload.
	observer *observer
}

func parse(path, text string) (*recipe, error) {
	root, err := parseYAML(path, text)
	if err != nil {
		return nil, err
	}
	fields, err := root.fields("field", append([]string{"name", "summary", "workload", "claims", "options", "terms", "ops"}, customFields...)...)
	if err != nil {
		return nil, err
	}
	for _, required := range []string{"workload", "ops"} {
		if !fields[required].present() {
			return nil, root.at.errorf("the field %q is missing", required)
		}
	}
	r := &recipe{source: strategies.Source{Path: path, Text: text}}
	if err := r.readWorkload(fields["workload"]); err != nil {
		return nil, err
	}
	r.summary, err = fields["summary"].text()
	return r, cmp.Or(r.readName(fields["name"]), err, r.readClaims(fields["claims"]), r.readOptions(fields["options"]),
		r.readTerms(fields["terms"]), r.readAllOps(root, fields))
}

func (r *recipe) readWorkload(n node) error {
	name, err := n.text()
	if err != nil {
		return err
	}
	r.workload, err = FindWorkload(name)
	return n.at.wrap(err)
}

// FindWorkload finds a workload that a recipe can name. That of a custom recipe has no operations yet.
func FindWorkload(name string) (*workloads.Workload, error) {
	if strings.EqualFold(name, workloads.CustomName) {
		return workloads.Custom(nil, false, nil), nil
	}
	return workloads.Find(name)
}

func (r *recipe) readAllOps(root node, fields map[string]node) error {
	if r.workload.Serial {
		return r.readCustom(root, fields)
	}
	for _, name := range customFields {
		if field := fields[name]; field.present() {
			return field.at.errorf("%s is for workload: custom; %s has rules of its own", name, r.workload.Name)
		}
	}
	return r.readOps(fields["ops"])
}

func (r *recipe) readName(n node) (err error) {
	if r.name, err = n.text(); err != nil {
		return err
	}
	if !n.present() {
		file := filepath.Base(r.source.Path)
		r.name, n.at = strings.TrimSuffix(file, filepath.Ext(file)), position{file: r.source.Path}
	}
	if slices.ContainsFunc(strategies.For(r.workload.Name), func(s strategies.Strategy) bool { return strings.EqualFold(s.Name, r.name) }) {
		return n.at.errorf("the name %q belongs to a built-in strategy; give the recipe another, such as my-%s", r.name, r.name)
	}
	if err := checkName(r.name); err != nil {
		return n.at.errorf("the name %.100q cannot be part of a file name: %w", r.name, err)
	}
	return nil
}

// checkName accepts what is safe in the names of saved files on every system, and in a comma list of strategies.
func checkName(name string) error {
	const longest = 100
	if name == "" || len(name) > longest {
		return fmt.Errorf("it must be 1 to %d bytes long", longest)
	}
	if strings.Trim(name, ". ") != name || name[0] == '-' {
		return errors.New("it starts or ends with a dot or a space, or starts with a dash")
	}
	for _, r := range name {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`/\:*?"<>|,`, r) {
			return fmt.Errorf("it contains %q", r)
		}
	}
	return nil
}

func (r *recipe) readClaims(n node) error {
	if !n.present() {
		r.claims = history.Essential()
		return nil
	}
	items, err := n.list()
	if err != nil {
		return err
	}
	var known, claimed []string
	for _, hazard := range history.AllHazards() {
		known = append(known, string(hazard))
	}
	for _, item := range items {
		name, err := item.choice("hazard", known...)
		if err != nil {
			return err
		}
		claimed = append(claimed, name)
	}
	r.claims = slices.DeleteFunc(history.AllHazards(), func(h history.Hazard) bool { return !slices.Contains(claimed, string(h)) })
	return nil
}

// readOptions reads the variants that the recipe declares.
func (r *recipe) readOptions(n node) error {
	values := map[string][]string{}
	for _, v := range r.workload.Variants {
		if v.Option != "" {
			values[v.Option] = slices.Compact(slices.Sorted(slices.Values(append(values[v.Option], v.On, v.Off))))
		}
	}
	options := slices.Sorted(maps.Keys(values))
	fields, err := n.fields(r.workload.Name+" option", options...)
	if err != nil {
		return err
	}
	for _, v := range r.workload.Variants {
		if field := fields[v.Option]; field.present() {
			chosen, err := field.choice("value of "+v.Option, values[v.Option]...)
			if err != nil {
				return err
			}
			if chosen == v.On {
				r.variants = r.variants.With(v.Name)
			}
		}
	}
	return nil
}

func (r *recipe) readOps(n node) error {
	names := slices.DeleteFunc(r.workload.OpNames(), func(name string) bool { return name == workloads.TTL })
	fields, err := n.fields(r.workload.Name+" operation", names...)
	if err != nil {
		return err
	}
	remembered, err := r.rememberedNames(slices.Collect(maps.Values(fields)))
	if err != nil {
		return err
	}
	for _, spec := range r.workload.Ops {
		if field := fields[spec.Name]; field.present() {
			op, err := readOperation(field, newScope(r.workload, remembered), spec)
			if err != nil {
				return err
			}
			r.ops = append(r.ops, op)
		} else if !spec.Optional {
			return n.at.errorf("a %s recipe needs the operation %q", r.workload.Name, spec.Name)
		}
	}
	if r.workload.NeedsValue && !slices.ContainsFunc(r.ops, func(op *operation) bool { return op.value != nil }) {
		return n.at.errorf(`a %s recipe needs a "value" on one of its operations, or one that reads; without either, nothing can be checked`, r.workload.Name)
	}
	return nil
}

// rememberedNames lists what any operation remembers, since all of them can use it.
func (r *recipe) rememberedNames(ops []node) (names []string, err error) {
	slices.SortStableFunc(ops, func(a, b node) int { return a.at.line - b.at.line })
	for _, op := range ops {
		fields, err := operationFields(op, r.workload)
		if err != nil {
			return nil, err
		}
		entries, err := fields["remember"].entries()
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if err := newScope(r.workload, nil).checkNewName(entry.field); err != nil {
				return nil, entry.at.errorf("remember: %w", err)
			}
			names = append(names, entry.field)
		}
	}
	return names, nil
}
