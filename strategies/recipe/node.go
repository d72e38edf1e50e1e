package recipe

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/atombench/atombench/internal/suggest"
)

// node is a YAML value that knows its field and its place. It is read as it was
// written, never through YAML's types: in a command, 007 is not 7 and NO is not false.
type node struct {
	field string
	at    position
	// value is nil for a field that is absent.
	value   ast.Node
	anchors map[string]ast.Node
}

// child is a value within n, placed where its label is.
func (n node) child(field string, label, value ast.Node) (node, error) {
	n.field, n.at.line, n.value = field, label.GetToken().Position.Line, value
	switch value := value.(type) {
	case *ast.AnchorNode:
		n.value = value.Value
	case *ast.AliasNode:
		name := value.Value.GetToken().Value
		n.value = n.anchors[name]
		if n.value == nil {
			return n, n.at.errorf("unknown anchor *%s", name)
		}
	}
	return n, nil
}

func (n node) present() bool { return n.value != nil }

// fields reads a mapping with no other fields than these, in any letter case.
// A field that starts with x- is the author's own, such as a place for anchors.
func (n node) fields(kind string, known ...string) (map[string]node, error) {
	if !n.present() {
		return nil, nil
	}
	if n.value.Type() != ast.MappingType {
		return nil, n.at.errorf("%s must be a mapping, with any of: %s", n.field, strings.Join(known, ", "))
	}
	entries, err := n.entries()
	if err != nil {
		return nil, err
	}
	fields := map[string]node{}
	for _, field := range entries {
		name := strings.ToLower(field.field)
		if strings.HasPrefix(name, "x-") {
			continue
		}
		if !slices.Contains(known, name) {
			return nil, field.at.wrap(suggest.Unknown(kind, field.field, known))
		}
		field.field = name
		fields[name] = field
	}
	return fields, nil
}

// entries reads a mapping in order, with what its merge keys (<<) bring in. An absent one is empty.
func (n node) entries() ([]node, error) {
	if !n.present() {
		return nil, nil
	}
	return n.appendEntries(nil, map[ast.Node]bool{})
}

// appendEntries adds the entries whose names are not yet taken. No mapping is merged twice, so a circle of anchors ends.
func (n node) appendEntries(entries []node, merged map[ast.Node]bool) ([]node, error) {
	mapping, ok := n.value.(*ast.MappingNode)
	if !ok {
		return nil, n.at.errorf("%s must be a mapping", n.field)
	}
	if merged[mapping] {
		return entries, nil
	}
	merged[mapping] = true
	var bases []node
	firstOwn := len(entries)
	for _, entry := range mapping.Values {
		field, err := n.child(entry.Key.GetToken().Value, entry.Key, entry.Value)
		if err != nil {
			return nil, err
		}
		earlier := slices.IndexFunc(entries, func(e node) bool { return strings.EqualFold(e.field, field.field) })
		switch {
		case entry.Key.IsMergeKey():
			more, err := field.list()
			if err != nil {
				return nil, err
			}
			bases = append(bases, more...)
		case earlier < 0:
			entries = append(entries, field)
		case earlier >= firstOwn:
			return nil, field.at.errorf("%s is given twice: %s is on line %d", field.field, entries[earlier].field, entries[earlier].at.line)
		}
	}
	for _, base := range bases {
		var err error
		if entries, err = base.appendEntries(entries, merged); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// list reads a sequence. An absent one is empty, and a single value is a list of one.
func (n node) list() ([]node, error) {
	if !n.present() {
		return nil, nil
	}
	sequence, ok := n.value.(*ast.SequenceNode)
	if !ok {
		return []node{n}, nil
	}
	items := make([]node, len(sequence.Values))
	for i, value := range sequence.Values {
		var err error
		if items[i], err = n.child("each item of "+n.field, value, value); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// isUnquoted reports whether the value is text with neither quotes nor a block's | or >.
func (n node) isUnquoted() bool {
	return n.value.Type() == ast.StringType && n.value.GetToken().Type == token.StringType
}

// text reads a scalar. An absent one is empty.
func (n node) text() (string, error) {
	switch value := n.value.(type) {
	case nil:
		return "", nil
	case *ast.NullNode:
		return "", n.at.errorf("%s needs a value", n.field)
	case *ast.LiteralNode:
		return value.Value.Value, nil
	case *ast.StringNode:
		return value.Value, nil
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return value.GetToken().Value, nil
	}
	return "", n.at.errorf("%s must be text, not a list or a mapping; put it in quotes", n.field)
}

// choice reads one of the given words, in any letter case.
func (n node) choice(kind string, known ...string) (string, error) {
	text, err := n.text()
	if err == nil && !slices.Contains(known, strings.ToLower(text)) {
		err = n.at.wrap(suggest.Unknown(kind, text, known))
	}
	return strings.ToLower(text), err
}
