package history

import (
	"bytes"
	"encoding/json"
	"math/big"
	"reflect"
	"regexp"
)

// decimal matches a number as JSON writes it. The bounds keep the arithmetic on it small.
var decimal = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,2})?$`)

// scaled returns a number times scale, rounded down, and whether nothing was lost in rounding.
// It is not ok unless the value is a number, or a string of one, and the result fits in 64 bits.
func (v value) scaled(scale int64) (n int64, exact, ok bool) {
	if n, isInteger := parseInteger(v.text()); isInteger {
		return n * scale, true, scale == 1 || n*scale/scale == n
	}
	text := bytes.TrimSpace(v.text())
	if !decimal.Match(text) {
		return 0, false, false
	}
	// A float64 would round a count above 2^53, or a time since 1970.
	var number big.Rat
	number.SetString(string(text))
	number.Mul(&number, big.NewRat(scale, 1))
	whole := new(big.Int).Div(number.Num(), number.Denom())
	return whole.Int64(), number.IsInt(), whole.IsInt64()
}

func (v value) integer() (int64, bool) {
	n, exact, ok := v.scaled(1)
	return n, exact && ok
}

// integer is a number of the header, which may be written as an operation's may.
type integer int64

func (i *integer) UnmarshalJSON(text []byte) error {
	n, ok := value(bytes.TrimSuffix(text, []byte(`"`))).integer()
	if !ok && string(text) != "null" {
		return &json.UnmarshalTypeError{Value: "it is a whole number", Type: reflect.TypeFor[integer]()}
	}
	*i = integer(n)
	return nil
}

// parseInteger is a quick way through digits alone, up to 2^63-1.
func parseInteger(text []byte) (int64, bool) {
	const mostDigits = 19 // which always fit in a uint64
	var n uint64
	for _, c := range text {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return int64(n), len(text) > 0 && len(text) <= mostDigits && int64(n) >= 0
}
