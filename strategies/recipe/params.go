package recipe

import (
	"slices"
	"strconv"
	"time"

	"github.com/expr-lang/expr/types"
	"github.com/goccy/go-yaml/ast"

	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// mostCombinations bounds the params of one operation, since each combination is tried.
const mostCombinations = 500

// readParams declares an operation's params in its spec, and makes each a placeholder.
func (s *scope) readParams(n node, spec *workloads.OpSpec) error {
	entries, err := n.entries()
	if err != nil {
		return err
	}
	for index, entry := range entries {
		// The recipe's own word wins over a placeholder that it has no use for, such as $owner.
		s.placeholders = slices.DeleteFunc(s.placeholders, func(p placeholder) bool { return p.name == entry.field && p.name != keyName })
		if err := s.checkNewName(entry.field); err != nil {
			return entry.at.errorf("params: %w", err)
		}
		if slices.Contains(s.remembered, entry.field) {
			return entry.at.errorf("params: %q is also a name under remember; choose another", entry.field)
		}
		param, values, err := readParam(entry)
		if err != nil {
			return err
		}
		spec.Arg = workloads.Combination
		spec.Params = append(spec.Params, param)
		if spec.Combinations() > mostCombinations {
			return n.at.errorf("the params of %s have too many combinations: %d or more, and the limit is %d; two or three values each are enough to show a race",
				spec.Name, spec.Combinations(), mostCombinations)
		}
		s.types[param.Name] = commonType(values)
		s.placeholders = append(s.placeholders, placeholder{
			name: param.Name, isParam: true, of: func(r *strategies.Request, _ time.Time) any { return values[spec.Choice(r.Arg, index)] },
		})
	}
	return nil
}

// readParam also returns the values as expressions see them.
func readParam(n node) (param workloads.Param, values []any, err error) {
	items, err := n.list()
	if err != nil {
		return param, nil, err
	}
	if len(items) == 0 || n.value.Type() == ast.NullType {
		return param, nil, n.at.errorf("params: the list for %s is empty; give the values to try, as in %[1]s: [ann, bob]", n.field)
	}
	param.Name = n.field
	for _, item := range items {
		text, err := item.text()
		if err != nil {
			return param, nil, err
		}
		if !slices.Contains(param.Values, text) {
			param.Values = append(param.Values, text)
			values = append(values, typed(item, text))
		}
	}
	return param, values, nil
}

// typed is a number where Redis would get it just as it was written, and otherwise the text.
func typed(n node, text string) any {
	whole, _ := strconv.Atoi(text)
	fraction, _ := strconv.ParseFloat(text, 64)
	switch {
	case n.value.Type() == ast.IntegerType && asText(whole) == text:
		return whole
	case n.value.Type() == ast.FloatType && asText(fraction) == text:
		return fraction
	}
	return text
}

func commonType(values []any) types.Type {
	kind := types.TypeOf(values[0])
	if slices.ContainsFunc(values, func(value any) bool { return !types.TypeOf(value).Equal(kind) }) {
		return types.Any
	}
	return kind
}
