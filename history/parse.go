package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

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

// errNotAnOperation is the fault of a line that has none of an operation's fields, such as a header.
var errNotAnOperation = errors.New(`the line is no operation: it has no "client", "op" or "call"`)

// opParser turns lines into operations. The usual line costs no allocation.
type opParser struct {
	schema Schema
	names  [fieldCount]string
	// unit is that of the times, or 0 if the header gives none.
	unit time.Duration
	// keys are all of them, and clients only those that have a name instead of a number.
	keys, clients numbering

	json   fastjson.Parser
	fields [fieldCount]value
	labels []label
	// strangers are the line's fields that the format does not define.
	strangers []stranger
	// err is the line's first fault.
	err error
}

type stranger struct {
	name  []byte
	value value
}

func newOpParser(schema Schema, unit time.Duration) *opParser {
	names := [fieldCount]string{"client", "key", "op", "arg", "call", "return", "outcome", "value", schema.Value2, schema.Arg2}
	return &opParser{schema: schema, names: names, unit: unit}
}

// parse fills in op. A named client gets a number below zero, until all the numbers in use are known.
func (p *opParser) parse(line []byte, op *Op) error {
	if err := p.split(line); err != nil {
		return err
	}
	if !p.has(clientField) && !p.has(opField) && !p.has(callField) {
		return errNotAnOperation
	}
	op.Client = p.client()
	op.Key = p.keys.of(p.name(keyField))
	op.Kind = Kind(p.oneOf(opField, "operation", p.schema.Kinds))
	op.Outcome = Outcome(p.oneOf(outcomeField, "outcome", outcomeNames))
	op.Arg, op.HasArg = p.optional(argField)
	op.Arg2, _ = p.optional(arg2Field)
	op.Call = p.time(callField)
	switch {
	case op.Outcome == Unknown:
		op.Return = Never
	case op.Outcome == Failed && !p.has(returnField):
		op.Return = op.Call
	default:
		op.Return = p.time(returnField)
	}
	if op.Return < op.Call {
		p.fail("return (%s) is before call (%s)", p.fields[returnField], p.fields[callField])
	}
	if op.Outcome == OK && p.err == nil {
		op.Value, op.HasValue = p.optional(valueField)
		op.Value2, op.HasValue2 = p.optional(value2Field)
		p.rejectMisnamedReply(op)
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
	for i, known := range names {
		// The first letter spares most comparisons.
		if len(known) == len(name) && known != "" && known[0] == name[0] && known == string(name) {
			return i
		}
	}
	return slices.IndexFunc(names, func(known string) bool { return known != "" && bytes.EqualFold([]byte(known), name) })
}

func (p *opParser) startLine() {
	clear(p.fields[:])
	p.strangers, p.err = p.strangers[:0], nil
}

// fieldNamed is below zero for a stranger.
func (p *opParser) fieldNamed(name []byte) field { return field(indexFold(p.names[:], name)) }

func (p *opParser) collect(name []byte, v value) { p.store(p.fieldNamed(name), name, v) }

func (p *opParser) store(f field, name []byte, v value) {
	switch {
	case f < 0:
		p.strangers = append(p.strangers, stranger{name: name, value: v})
	case p.has(f):
		p.fail("%q is given twice", p.names[f])
	default:
		p.fields[f] = v
	}
}

// replyNames are what other formats and programs call a value.
var replyNames = []string{"result", "res", "reply", "response", "output", "out", "ret", "retval", "returned", "return_value", "new_value", "got"}

// rejectMisnamedReply lets a writer add fields of its own, but not one that looks
// like an absent part of the reply: ignoring that would weaken the check unseen.
func (p *opParser) rejectMisnamedReply(op *Op) {
	for _, stranger := range p.strangers {
		for _, f := range []field{valueField, value2Field} {
			if p.names[f] != "" && !p.has(f) && levenshtein.ComputeDistance(string(bytes.ToLower(stranger.name)), p.names[f]) <= 2 {
				p.fail("unknown field %.40q; did you mean %q?", stranger.name, p.names[f])
			}
		}
		if op.HasValue || !slices.Contains(p.schema.Valued, op.Kind) || indexFold(replyNames, stranger.name) < 0 {
			continue
		}
		if bytes.ContainsAny(stranger.value, "0123456789") {
			p.fail(`%.40q looks like the reply, but only a number under "value" is checked; rename it`, stranger.name)
		}
	}
}

func (p *opParser) has(f field) bool { return p.fields[f] != nil }

func (p *opParser) required(f field) bool {
	if !p.has(f) {
		p.fail("%q is missing", p.names[f])
	}
	return p.has(f)
}

func (p *opParser) optional(f field) (n int64, present bool) {
	if !p.has(f) {
		return 0, false
	}
	n, ok := p.fields[f].integer()
	if !ok {
		p.fail("%q must be a whole number that fits in 64 bits, not %s", p.names[f], p.fields[f])
	}
	return n, true
}

func (p *opParser) time(f field) int64 {
	if !p.required(f) {
		return 0
	}
	n, exact, ok := p.fields[f].scaled(int64(cmp.Or(p.unit, time.Nanosecond)))
	switch {
	case !ok:
		p.fail("%q must be a number that fits in 64 bits as nanoseconds, not %s", p.names[f], p.fields[f])
	case !exact && p.unit == 0:
		p.fail(`%q is %s, which is no whole number of nanoseconds; give the header a "time_unit" of %s`, p.names[f], p.fields[f], unitChoices)
	}
	return n
}

// name reads a string, or an integer as its digits.
func (p *opParser) name(f field) []byte {
	v := p.fields[f]
	if !p.required(f) || v.isString() {
		return v.text()
	}
	if len(bytes.TrimLeft(v.text(), "-0123456789")) > 0 {
		p.fail("%q must be a string or an integer, not %s", p.names[f], v)
	}
	return v.text()
}

func (p *opParser) oneOf(f field, what string, names []string) int {
	text := p.name(f)
	i := indexFold(names, text)
	if i < 0 {
		p.fail("unknown %s %.40q; expected %s", what, text, strings.Join(names, ", "))
	}
	return i
}

func (p *opParser) client() int32 {
	v := p.fields[clientField]
	// Read as a number, a name such as "1.10" or "1e1" could become another client's.
	n, isNumber := parseInteger(v.text())
	if !isNumber && !v.isString() {
		n, isNumber = v.integer()
	}
	if isNumber && 0 <= n && n <= math.MaxInt32 {
		return int32(n)
	}
	return -1 - p.clients.of(p.name(clientField))
}
