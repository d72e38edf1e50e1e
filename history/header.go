package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
)

// headerLine is the first line of a file. Each variant is a further field of it, set to true.
type headerLine struct {
	Format   integer `json:"format"`
	Workload string  `json:"workload"`
	TimeUnit string  `json:"time_unit"`
	Limit    integer `json:"limit,omitempty"`
	WindowMS integer `json:"window_ms,omitempty"`
	Origin   integer `json:"origin_ns,omitempty"`
	Error    string  `json:"error,omitempty"`
}

var errNoHeader = errors.New(`the first line must be a header with a format and a workload, such as {"format": 1, "workload": "NAME"}`)

const unitChoices = `"ns", "us", "ms" or "s"`

var timeUnits = map[string]time.Duration{
	"":   0,
	"ns": time.Nanosecond, "nanoseconds": time.Nanosecond,
	"us": time.Microsecond, "µs": time.Microsecond, "microseconds": time.Microsecond,
	"ms": time.Millisecond, "milliseconds": time.Millisecond,
	"s": time.Second, "seconds": time.Second,
}

func (h Header) line() []byte {
	line, _ := json.Marshal(headerLine{ // strings and numbers always marshal
		Format: Format, Workload: h.Workload, TimeUnit: "ns", Error: h.Error,
		Limit: integer(h.Limit), WindowMS: integer(h.Window.Milliseconds()), Origin: integer(h.Origin),
	})
	line = line[:len(line)-len("}")]
	for _, variant := range h.Variants {
		line = append(line, fieldLabel(string(variant))+"true"...)
	}
	return append(line, "}\n"...)
}

func readHeader(line []byte, schemaFor SchemaFor) (h Header, schema Schema, err error) {
	var first headerLine
	err = json.Unmarshal(line, &first)
	wrongType, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case first.Format > Format:
		return h, schema, fmt.Errorf("format %d is newer than this build reads (%d); upgrade atombench", first.Format, Format)
	case mistyped && wrongType.Field != "":
		return h, schema, fmt.Errorf("malformed header: %q has the wrong type (%s)", wrongType.Field, wrongType.Value)
	case err != nil:
		return h, schema, fmt.Errorf("malformed header: %w", err)
	case first.Format < 1 || first.Workload == "":
		return h, schema, errNoHeader
	}
	unit, known := timeUnits[strings.ToLower(first.TimeUnit)]
	if !known {
		return h, schema, fmt.Errorf(`unknown "time_unit" %.40q; expected %s`, first.TimeUnit, unitChoices)
	}
	// A window too long for a Duration stays too long for the schema.
	window := time.Duration(min(max(int64(first.WindowMS), 0), math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	h = Header{
		Format: int(first.Format), Workload: first.Workload, TimeUnit: unit, Error: first.Error,
		Rules: Rules{Terms: Terms{Limit: int64(first.Limit), Window: window}, Origin: int64(first.Origin)},
	}
	schema, err = schemaFor(h)
	if err != nil {
		return h, schema, err
	}
	h.Variants, err = readVariants(line, schema.Variants)
	return h, schema, err
}

// join reads the header of a file that was joined to the first. It must ask for the same judgement.
func (h *Header) join(line []byte, schemaFor SchemaFor) error {
	next, _, err := readHeader(line, schemaFor)
	if errors.Is(err, errNoHeader) {
		return errNotAnOperation
	} else if err != nil {
		return err
	}
	sameUnit := cmp.Or(next.TimeUnit, time.Nanosecond) == cmp.Or(h.TimeUnit, time.Nanosecond)
	if !strings.EqualFold(next.Workload, h.Workload) || !sameUnit || !reflect.DeepEqual(next.Rules, h.Rules) {
		return errors.New("this header differs from the first; files can only be joined if they have the same workload, time_unit and settings")
	}
	h.Error = cmp.Or(h.Error, next.Error)
	return nil
}

func readVariants(line []byte, known Variants) (set Variants, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, err
	}
	for name, value := range fields {
		variant, on := Variant(strings.ToLower(name)), false
		if known.Has(variant) && json.Unmarshal(value, &on) != nil {
			return nil, fmt.Errorf("malformed header: %q has the wrong type (it is true or false)", name)
		}
		if on {
			set = set.With(variant)
		}
	}
	return set, nil
}
