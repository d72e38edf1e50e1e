package recipe

import (
	"strconv"
	"strings"

	"github.com/atombench/atombench/strategies"
)

// memory is one entry of an operation's "remember".
type memory struct {
	name  string
	value *expression
}

func (s *scope) memories(n node) (memories []memory, err error) {
	entries, err := n.entries()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		value, err := s.expression(entry)
		if err != nil {
			return nil, err
		}
		memories = append(memories, memory{name: entry.field, value: value})
	}
	return memories, nil
}

// textMark starts a remembered string, so that "7" does not come back as 7. Nil is kept as nothing at all.
const textMark = `"`

func (v *evaluator) remember(memories []memory, env *strategies.Env) error {
	for _, m := range memories {
		value, err := v.expandPart(part{expression: m.value})
		if err != nil {
			return err
		}
		if text, isText := value.(string); isText {
			value = textMark + text
		}
		if env.Memory == nil {
			env.Memory = map[string]string{}
		}
		env.Memory[m.name] = asText(value)
	}
	return nil
}

func recall(kept string) any {
	if text, isText := strings.CutPrefix(kept, textMark); isText {
		return text
	}
	if n, err := strconv.Atoi(kept); err == nil {
		return n
	}
	return nil
}
