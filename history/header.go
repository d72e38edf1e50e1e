package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// headerLine is the first line of a file. Each variant is a further field of it, set to true.
type headerLine struct {
	Format   int    `json:"format"`
	Workload string `json:"workload"`
	Limit    int64  `json:"limit,omitempty"`
	WindowMS int64  `json:"window_ms,omitempty"`
	Origin   int64  `json:"origin_ns,omitempty"`
	Error    string `json:"error,omitempty"`
}

func (h Header) line() []byte {
	line, _ := json.Marshal(headerLine{ // strings and numbers always marshal
		Format: Format, Workload: h.Workload, Limit: h.Limit, WindowMS: h.Window.Milliseconds(), Origin: h.Origin, Error: h.Error,
	})
	line = line[:len(line)-len("}")]
	for _, variant := range h.Variants {
		line = append(line, fieldLabel(string(variant))+"true"...)
	}
	return append(line, "}\n"...)
}

func (h *History) readHeader(line []byte, schemaFor SchemaFor) (*opParser, error) {
	var first headerLine
	err := json.Unmarshal(line, &first)
	wrongType, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case first.Format > Format:
		return nil, fmt.Errorf("format %d is newer than this build reads (%d); upgrade atombench", first.Format, Format)
	case mistyped && wrongType.Field != "":
		return nil, fmt.Errorf("malformed header: %q has the wrong type (%s)", wrongType.Field, wrongType.Value)
	case err != nil:
		return nil, fmt.Errorf("malformed header: %w", err)
	case first.Format < 1 || first.Workload == "":
		return nil, errors.New(`the first line must be a header with a format and a workload, such as {"format": 1, "workload": "NAME"}`)
	}
	// A window too long for a Duration stays too long for the schema.
	window := time.Duration(min(max(first.WindowMS, 0), math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	h.Header = Header{
		Format: first.Format, Workload: first.Workload, Error: first.Error,
		Rules: Rules{Terms: Terms{Limit: first.Limit, Window: window}, Origin: first.Origin},
	}
	schema, err := schemaFor(h.Header)
	if err != nil {
		return nil, err
	}
	h.Names = schema.Names
	h.Variants, err = readVariants(line, schema.Variants)
	return newOpParser(schema), err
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
