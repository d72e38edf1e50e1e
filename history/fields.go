package history

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/valyala/fastjson"
)

// value is a JSON value as text. A string keeps only its opening quote, and has no escapes. An absent value is nil.
type value []byte

func (v value) isString() bool { return len(v) > 0 && v[0] == '"' }

func (v value) text() []byte {
	if v.isString() {
		return v[1:]
	}
	return v
}

func (v value) String() string {
	if v.isString() {
		return fmt.Sprintf("%.40q", v.text())
	}
	return fmt.Sprintf("%.40s", v.text())
}

// split gives collect each field of the line that is not null.
func (p *opParser) split(line []byte) error {
	if p.splitPlain(line) {
		return nil
	}
	parsed, err := p.json.ParseBytes(line)
	if err != nil {
		if line[0] == '{' && line[len(line)-1] != '}' {
			return errors.New("truncated or malformed line: it does not end with }")
		}
		return fmt.Errorf("malformed line: %.120q", err.Error())
	}
	object, err := parsed.Object()
	if err != nil {
		return errors.New("malformed line: an operation is a JSON object")
	}
	p.startLine()
	object.Visit(func(name []byte, v *fastjson.Value) {
		switch v.Type() {
		case fastjson.TypeNull:
		case fastjson.TypeString:
			p.collect(name, append(value(`"`), v.GetStringBytes()...))
		default:
			p.collect(name, v.MarshalTo(nil))
		}
	})
	return nil
}

// label is the text before a value, up to its colon. A line mostly has the same ones as the last, in the same order.
type label struct {
	text       []byte
	field      field
	nameLength int
}

// splitPlain is a quick way through the usual line: an object of integers and of
// strings with no escapes. It reports false for any other, valid or not.
func (p *opParser) splitPlain(line []byte) bool {
	last := len(line) - 1
	if line[0] != '{' || line[last] != '}' || bytes.IndexByte(line, '\\') >= 0 {
		return false
	}
	// The closing brace stops every scan but that of a string.
	p.startLine()
	for at, n := 0, 0; at == 0 || line[at] == ','; n++ {
		if n == len(p.labels) {
			p.labels = append(p.labels, label{})
		}
		known := &p.labels[n]
		if len(known.text) == 0 || !bytes.HasPrefix(line[at+1:], known.text) {
			name, colon := plainValue(line, at+1)
			if !name.isString() || line[colon] != ':' {
				return false
			}
			known.text = append(known.text[:0], line[at+1:colon+1]...)
			known.field, known.nameLength = p.fieldNamed(name.text()), len(name.text())
		}
		start := at + 1 + len(known.text)
		var v value
		v, at = plainValue(line, start)
		if v == nil {
			return false
		}
		nameEnd := start - len(`":`)
		p.store(known.field, line[nameEnd-known.nameLength:nameEnd], v)
		if at == last {
			return true
		}
	}
	return false
}

// plainValue reads a string or an integer, after any spaces, and says where it ends. It finds nothing else.
func plainValue(line []byte, start int) (_ value, end int) {
	for line[start] == ' ' {
		start++
	}
	if line[start] == '"' {
		for end = start + 1; end < len(line); end++ {
			if line[end] == '"' {
				return line[start:end], end + 1
			}
		}
		return nil, start
	}
	digits := start
	if line[digits] == '-' {
		digits++
	}
	for end = digits; '0' <= line[end] && line[end] <= '9'; {
		end++
	}
	if end == digits {
		return nil, start
	}
	return line[start:end], end
}
