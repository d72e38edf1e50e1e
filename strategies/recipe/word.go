package recipe

import (
	"regexp"
	"strings"

	"github.com/atombench/atombench/internal/suggest"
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
}

func literal(text string) word { return word{text, []part{{constant: text}}} }

func (w word) isLiteral() bool { return len(w.parts) == 1 && w.parts[0].constant != nil }

func (s *scope) words(n node) ([]word, error) {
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
	}
	return words, nil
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
		w.parts, constant, rest = append(w.parts, p), "", rest[length:]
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
		known := s.names()
		for i := range known {
			known[i] = "$" + known[i]
		}
		return part{}, 0, at.wrap(suggest.Unknown("placeholder", "$"+source, known))
	}
	return part{name: source}, length, nil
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
			if depth--; depth == 0 {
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
	for i, p := range w.parts {
		next := shape{open: true}
		switch {
		case p.constant != nil:
			next = shape{text: asText(p.constant)}
		case p.name == keyName:
			next = shape{underKey: true}
		case isPlaceholder(p.name):
			next = shape{text: "$" + p.name, open: true}
		}
		if i == 0 {
			whole = next
		} else {
			whole = whole.then(next)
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
