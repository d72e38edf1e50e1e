package recipe

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
)

// word is one argument of a command or a script: text, with placeholders and expressions in it.
type word struct {
	// text is the word as the recipe has it.
	text  string
	parts []part
}

// part is a constant, a name or an expression.
type part struct {
	constant   any
	name       string
	expression *expression
	// isPlaceholder means that the harness supplies the name's value.
	isPlaceholder bool
	// isParam means that the value is one of the recipe's own, and so could be any word.
	isParam bool
}

func literal(text string) word { return word{text, []part{{constant: text}}} }

func (w word) isEmpty() bool { return w.text == "" }

func (w word) isLiteral() bool { return len(w.parts) == 1 && w.parts[0].constant != nil }

// words reads a list of words, or one line of them. A field with no value has none.
func (s *scope) words(n node) ([]word, error) {
	if !n.present() || n.value.Type() == ast.NullType {
		return nil, nil
	}
	if n.value.Type() != ast.SequenceType {
		return s.lineOfWords(n)
	}
	items, err := n.list()
	if err != nil {
		return nil, err
	}
	words := make([]word, len(items))
	for i, item := range items {
		text, err := item.text()
		if err != nil {
			return nil, err
		}
		if words[i], err = s.word(item.at, text); err != nil {
			return nil, err
		}
		if item.isUnquoted() && !words[i].isLiteral() && words[i].hasSpace() {
			return nil, item.at.errorf("%s: %s would be sent as one argument; put a comma between two items, or quotes around one", n.field, text)
		}
	}
	return words, nil
}

func (s *scope) lineOfWords(n node) ([]word, error) {
	line, err := n.text()
	if err != nil {
		return nil, err
	}
	if n.field == "command" && strings.Contains(strings.TrimSpace(line), "\n") {
		return nil, n.at.errorf("command takes one line; give each command a step of its own under steps")
	}
	texts, err := splitWords(line)
	if err != nil {
		return nil, n.at.errorf("%s: %w", n.field, err)
	}
	words := make([]word, len(texts))
	for i, text := range texts {
		if strings.HasSuffix(text, ",") && strings.Contains(line, text+" ") {
			return nil, n.at.errorf("%s: the comma would be sent as part of %q; leave out the commas, or put the list in [ ]", n.field, text)
		}
		if words[i], err = s.word(n.at, text); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// hasSpace reports whether the word has a space outside its expressions.
func (w word) hasSpace() bool {
	return slices.ContainsFunc(w.parts, func(p part) bool { return strings.ContainsFunc(asText(p.constant), unicode.IsSpace) })
}

var leadingName = regexp.MustCompile(`^[\pL_][\pL\pN_]*`)

func (s *scope) word(at position, text string) (word, error) {
	w, constant := word{text: text}, ""
	for rest := text; rest != ""; {
		before, after, found := strings.Cut(rest, "$")
		constant, rest = constant+before, after
		if !found {
			break
		}
		if !strings.HasPrefix(rest, "{") && !leadingName.MatchString(rest) {
			// $$ is a dollar sign, and so is one that starts no placeholder.
			constant, rest = constant+"$", strings.TrimPrefix(rest, "$")
			continue
		}
		p, length, err := s.part(at, rest)
		if err != nil {
			return word{}, err
		}
		if constant != "" {
			w.parts = append(w.parts, part{constant: constant})
		}
		w.parts = append(w.parts, p)
		constant = ""
		rest = rest[length:]
	}
	if constant != "" || len(w.parts) == 0 {
		w.parts = append(w.parts, part{constant: constant})
	}
	return w, nil
}

// part reads the name or the {expression} at the start of text, and says how long it is.
func (s *scope) part(at position, text string) (_ part, length int, _ error) {
	source := leadingName.FindString(text)
	length = len(source)
	if length == 0 {
		end := closingBrace(text)
		if end < 0 {
			return part{}, 0, at.errorf("$%s has no closing brace", text)
		}
		source, length = strings.TrimSpace(text[1:end]), end+1
	}
	if !isIdentifier(source) && text[0] == '{' {
		e, err := s.compile(at, "${…}", source)
		return part{expression: e}, length, err
	}
	if !s.use(source) {
		return part{}, 0, at.wrap(s.unknown("placeholder", "$", source))
	}
	isParam := slices.ContainsFunc(s.placeholders, func(p placeholder) bool { return p.name == source && p.isParam })
	return part{name: source, isPlaceholder: s.isPlaceholder(source), isParam: isParam}, length, nil
}

// closingBrace finds the brace that matches the one at the start of text, or returns -1.
func closingBrace(text string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (w word) uses() (names []string) {
	for _, p := range w.parts {
		if p.expression != nil {
			names = append(names, p.expression.uses...)
		} else if p.name != "" {
			names = append(names, p.name)
		}
	}
	return names
}

// shape is what is known of the word before any request.
func (w word) shape() shape {
	var whole shape
	for _, p := range w.parts {
		switch {
		case p.constant != nil:
			whole = whole.then(constantShape(asText(p.constant)))
		case p.name == keyName:
			whole = whole.then(keyShape)
		case p.isParam:
			whole = whole.then(shape{text: "$" + p.name, varies: true, start: anything})
		case p.isPlaceholder:
			whole = whole.then(shape{text: "$" + p.name, varies: true, start: otherText})
		default:
			whole = whole.then(unknownShape)
		}
	}
	return whole
}

// expand gives a word its value for one request.
func (v *evaluator) expand(w word) (any, error) {
	if len(w.parts) == 1 {
		return v.expandPart(w.parts[0])
	}
	var text strings.Builder
	for _, p := range w.parts {
		value, err := v.expandPart(p)
		if err != nil {
			return nil, err
		}
		if len(w.parts) == 2 && w.parts[0].constant == "-" {
			// Put as text, the negation of -1 or 0 would be no number to Redis.
			if n, ok := wholeNumber(value); ok {
				return -n, nil
			}
		}
		text.WriteString(asText(value))
	}
	return text.String(), nil
}

func (v *evaluator) expandPart(p part) (any, error) {
	if p.constant != nil {
		return p.constant, nil
	}
	if p.expression == nil {
		return v.values[p.name], nil
	}
	value, err := v.evaluate(p.expression)
	switch value.(type) {
	case nil, int, string:
		return value, err
	case float64:
		return asText(value), nil
	}
	return nil, p.expression.mistakef("gives %s, but an argument is a number or a string", show(value))
}
