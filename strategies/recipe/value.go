package recipe

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// plain turns a reply into what expressions see: nil, an int, a string or a list.
func plain(reply any) any {
	switch reply := reply.(type) {
	case int64:
		return int(reply)
	case []byte:
		return string(reply)
	case []any:
		list := make([]any, len(reply))
		for i, element := range reply {
			list[i] = plain(element)
		}
		return list
	}
	return reply
}

func wholeNumber(value any) (int64, bool) {
	switch value := value.(type) {
	case nil:
		return 0, true
	case int:
		return int64(value), true
	case float64:
		return int64(value), value == math.Trunc(value) && math.Abs(value) < 1<<63
	case string:
		n, err := strconv.ParseInt(value, 10, 64)
		return n, err == nil
	}
	return 0, false
}

// asText is a value as Redis gets it.
func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case int:
		return strconv.Itoa(value)
	case float64:
		// Redis takes no exponent where it wants an integer.
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// withNumbers reads each string in a list as a number if it is one, as is done with a value that stands alone.
func withNumbers(value any) any {
	switch value := value.(type) {
	case string:
		if n, err := strconv.Atoi(value); err == nil && asText(n) == value {
			return n
		}
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = withNumbers(element)
		}
		return list
	}
	return value
}

// spell writes a value as an expression would.
func spell(value any) string {
	switch value := value.(type) {
	case nil:
		return "nil"
	case string:
		return strconv.Quote(value)
	case []any:
		elements := make([]string, len(value))
		for i := range elements {
			elements[i] = spell(value[i])
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	return asText(value)
}

// show is spell, cut short if it is long.
func show(value any) string {
	const longest = 120
	text := spell(value)
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}
