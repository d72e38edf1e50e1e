package history

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/valyala/fastjson"
)

type field int

const (
	clientField field = iota
	keyField
	opField
	argField
	callField
	returnField
	outcomeField
	valueField
	value2Field
	arg2Field
	fieldCount
)

func newOpParser(schema Schema) *opParser {
	names := [fieldCount]string{"client", "key", "op", "arg", "call", "return", "outcome", "value", schema.Value2, schema.Arg2}
	return &opParser{schema: schema, names: names, keyIndex: map[string]int32{}}
}

// opParser turns lines into operations without allocating.
type opParser struct {
	schema   Schema
	names    [fieldCount]string
	keys     []string
	keyIndex map[string]int32

	json   fastjson.Parser
	fields [fieldCount]*fastjson.Value
	// strangers are the line's fields that the format does not define.
	strangers [][]byte
	// err is the line's first fault.
	err error
}

func (p *opParser) parse(line []byte, op *Op) error {
	value, err := p.json.ParseBytes(line)
	if err != nil {
		if line[0] == '{' && line[len(line)-1] != '}' {
			return errors.New("truncated or malformed line: it does not end with }")
		}
		return fmt.Errorf("malformed line: %.120q", err.Error())
	}
	object, err := value.Object()
	if err != nil {
		return errors.New("malformed line: an operation is a JSON object")
	}
	p.fields, p.strangers, p.err = [fieldCount]*fastjson.Value{}, p.strangers[:0], nil
	object.Visit(p.collect)
	p.rejectMisspelling()

	client := p.integer(clientField)
	if client < 0 || client > math.MaxInt32 {
		p.fail("client %d is not between 0 and %d", client, math.MaxInt32)
	}
	op.Client = int32(client)
	op.Key = p.key()
	op.Kind = Kind(p.oneOf(opField, "operation", p.schema.Kinds))
	op.Outcome = Outcome(p.oneOf(outcomeField, "outcome", outcomeNames))
	op.Arg, op.HasArg = p.optional(argField)
	op.Arg2, _ = p.optional(arg2Field)
	op.Call = p.integer(callField)
	switch {
	case op.Outcome == Unknown:
		op.Return = Never
	case op.Outcome == Failed && p.fields[returnField] == nil:
		op.Return = op.Call
	default:
		op.Return = p.integer(returnField)
	}
	if op.Return < op.Call {
		p.fail("return (%d) is before call (%d)", op.Return, op.Call)
	}
	if op.Outcome == OK {
		op.Value, op.HasValue = p.optional(valueField)
		op.Value2, op.HasValue2 = p.optional(value2Field)
	}
	if p.err != nil {
		return p.err
	}
	return p.schema.Validate(op)
}

func (p *opParser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// indexFold finds a name whatever its letter case.
func indexFold(names []string, name []byte) int {
	return slices.IndexFunc(names, func(known string) bool {
		return len(known) == len(name) && (known == string(name) || bytes.EqualFold([]byte(known), name))
	})
}

func (p *opParser) collect(name []byte, value *fastjson.Value) {
	switch f := indexFold(p.names[:], name); {
	case value.Type() == fastjson.TypeNull:
	case f < 0:
		p.strangers = append(p.strangers, name)
	case p.fields[f] != nil:
		p.fail("%q is given twice", p.names[f])
	default:
		p.fields[f] = value
	}
}

// rejectMisspelling lets a writer add fields of its own, but not one that looks
// like an absent part of the reply: ignoring that would weaken the check unseen.
func (p *opParser) rejectMisspelling() {
	for _, stranger := range p.strangers {
		for _, f := range []field{valueField, value2Field} {
			if p.names[f] != "" && p.fields[f] == nil && levenshtein.ComputeDistance(string(bytes.ToLower(stranger)), p.names[f]) <= 2 {
				p.fail("unknown field %.40q; did you mean %q?", stranger, p.names[f])
			}
		}
	}
}

func (p *opParser) required(f field) bool {
	if p.fields[f] == nil {
		p.fail("%q is missing", p.names[f])
	}
	return p.fields[f] != nil
}

func (p *opParser) optional(f field) (int64, bool) {
	if p.fields[f] == nil {
		return 0, false
	}
	return p.integer(f), true
}

func (p *opParser) integer(f field) int64 {
	if !p.required(f) {
		return 0
	}
	n, err := p.fields[f].Int64()
	if err != nil {
		p.fail("%q must be a whole number that fits in 64 bits, not %.40s", p.names[f], p.fields[f])
	}
	return n
}

func (p *opParser) text(f field) []byte {
	if !p.required(f) {
		return nil
	}
	text, err := p.fields[f].StringBytes()
	if err != nil {
		p.fail("%q must be a string, not %.40s", p.names[f], p.fields[f])
	}
	return text
}

func (p *opParser) oneOf(f field, what string, names []string) int {
	text := p.text(f)
	i := indexFold(names, text)
	if i < 0 {
		p.fail("unknown %s %.40q; expected %s", what, text, strings.Join(names, ", "))
	}
	return i
}

func (p *opParser) key() int32 {
	name := p.text(keyField)
	index, known := p.keyIndex[string(name)]
	if !known {
		index = int32(len(p.keys))
		p.keys = append(p.keys, string(name))
		p.keyIndex[p.keys[index]] = index
	}
	return index
}
