package recipe

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/atombench/atombench/internal/suggest"
)

// maxTokens bounds the parser's time, which is quadratic. A long recipe has 500.
const maxTokens = 5000

// node is a YAML value that knows its field and its place. It is read as it was
// written, never through YAML's types: in a command, 007 is not 7 and NO is not false.
type node struct {
	field string
	at    position
	// value is nil for a field that is absent.
	value   ast.Node
	anchors map[string]ast.Node
}

func parseYAML(path, text string) (node, error) {
	whole := position{file: path}
	tokens := lexer.Tokenize(text)
	if len(tokens) > maxTokens {
		return node{}, whole.errorf("the recipe is too large: the limit is %d YAML tokens", maxTokens)
	}
	if i := slices.IndexFunc(tokens, func(t *token.Token) bool { return t.Type == token.TagType }); i >= 0 {
		return node{}, position{path, tokens[i].Position.Line}.errorf("YAML reads %s as a tag; put the whole value in quotes", tokens[i].Value)
	}
	file, err := parser.Parse(rejoinColons(tokens), 0)
	if err != nil {
		return node{}, explainSyntax(path, text, err)
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool { return doc.Body == nil || doc.Body.Type() == ast.DirectiveType })
	if len(docs) != 1 {
		return node{}, whole.errorf("a recipe is one YAML document, with a workload and ops; this file has %d", len(docs))
	}
	root := node{at: whole, anchors: map[string]ast.Node{}}
	for _, found := range ast.Filter(ast.AnchorType, docs[0]) {
		anchor := found.(*ast.AnchorNode)
		name := anchor.Name.GetToken()
		if _, taken := root.anchors[name.Value]; taken {
			return node{}, position{path, name.Position.Line}.errorf("the anchor &%s is defined twice", name.Value)
		}
		root.anchors[name.Value] = anchor.Value
	}
	return root.child("a recipe", docs[0].Body, docs[0].Body)
}

// rejoinColons mends the lexer, which within {…} cuts [$key:reserved] at the
// colon. By the standard, only a colon with a space after it ends a plain word.
func rejoinColons(tokens token.Tokens) (mended token.Tokens) {
	var brackets []token.Type
	isPlain := func(t *token.Token) bool { return t.Indicator == token.NotIndicator && t.Type != token.InvalidType }
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets = append(brackets, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			brackets = brackets[:max(len(brackets)-1, 0)]
		case token.MappingValueType:
			if len(brackets) == 0 || brackets[len(brackets)-1] != token.SequenceStartType || i+1 == len(tokens) {
				break
			}
			if left, right := mended[len(mended)-1], tokens[i+1]; isPlain(left) && isPlain(right) && strings.HasPrefix(right.Origin, right.Value) {
				left.Type, left.Value = token.StringType, left.Value+":"+right.Value
				i++
				continue
			}
		}
		mended.Add(tokens[i])
	}
	return mended
}

var quoted = regexp.MustCompile(`"[^"]*"|'[^']*'`)

// explainSyntax adds the usual cause to a syntax error: text that YAML takes for its own punctuation.
func explainSyntax(path, text string, err error) error {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return position{file: path}.wrap(err)
	}
	at, lines := position{path, syntax.GetToken().Position.Line}, strings.Split(text, "\n")
	line := lines[min(max(at.line, 1), len(lines))-1]
	switch message := syntax.GetMessage(); {
	case strings.Contains(quoted.ReplaceAllString(line, ""), "${"):
		return at.errorf(`unquoted ${…}: YAML needs quotes around it, as in "${int(old) + arg}"`)
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return at.errorf("YAML does not allow a tab here; indent with spaces")
	case strings.Contains(message, "must be specified") || strings.Contains(message, "not allowed in this context"):
		return at.errorf(`%s; put quotes around a value that has [ ] { } , or ": " in it, or that starts with a quote`, message)
	default:
		return at.errorf("%s", message)
	}
}

// child is a value within n, placed where its label is.
func (n node) child(field string, label, value ast.Node) (node, error) {
	n.field, n.at.line, n.value = field, label.GetToken().Position.Line, value
	switch value := value.(type) {
	case *ast.AnchorNode:
		n.value = value.Value
	case *ast.AliasNode:
		name := value.Value.GetToken().Value
		if n.value = n.anchors[name]; n.value == nil {
			return n, n.at.errorf("unknown anchor *%s", name)
		}
	}
	return n, nil
}

func (n node) present() bool { return n.value != nil }

// fields reads a mapping with no other fields than these.
func (n node) fields(kind string, known ...string) (map[string]node, error) {
	if !n.present() {
		return nil, nil
	}
	mapping, ok := n.value.(*ast.MappingNode)
	if !ok {
		return nil, n.at.errorf("%s must be a mapping, with any of: %s", n.field, strings.Join(known, ", "))
	}
	fields := map[string]node{}
	for _, entry := range mapping.Values {
		field, err := n.child(entry.Key.GetToken().Value, entry.Key, entry.Value)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(known, field.field) {
			return nil, field.at.wrap(suggest.Unknown(kind, field.field, known))
		}
		fields[field.field] = field
	}
	return fields, nil
}

// list reads a sequence. An absent one is empty.
func (n node) list() ([]node, error) {
	if !n.present() {
		return nil, nil
	}
	sequence, ok := n.value.(*ast.SequenceNode)
	if !ok {
		return nil, n.at.errorf("%s must be a list, as in [first, second]", n.field)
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
