package recipe

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// maxTokens bounds the parser's time, which is quadratic. A long recipe has 500.
const maxTokens = 5000

func parseYAML(path, text string) (node, error) {
	whole := position{file: path}
	tokens := lexer.Tokenize(text)
	if len(tokens) > maxTokens {
		return node{}, whole.errorf("the recipe is too large: the limit is %d YAML tokens", maxTokens)
	}
	if i := slices.IndexFunc(tokens, func(t *token.Token) bool { return t.Type == token.TagType }); i >= 0 {
		return node{}, position{path, tokens[i].Position.Line}.errorf("YAML reads %s as a tag; put the whole value in quotes", tokens[i].Value)
	}
	if err := cmp.Or(findBlank(path, tokens), findCutLua(path, tokens)); err != nil {
		return node{}, err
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

// findCutLua finds Lua such as "return #KEYS" outside quotes, which YAML would cut short at the #.
func findCutLua(path string, tokens token.Tokens) error {
	for i := 3; i < len(tokens); i++ {
		field, value, comment := tokens[i-3], tokens[i-1], tokens[i]
		if strings.EqualFold(field.Value, "lua") && value.Type == token.StringType && comment.Type == token.CommentType &&
			comment.Position.Line == value.Position.Line && leadingName.MatchString(comment.Value) {
			return position{path, comment.Position.Line}.errorf(`YAML reads #%s as a comment; write "lua: |" with the script below it`, comment.Value)
		}
	}
	return nil
}
