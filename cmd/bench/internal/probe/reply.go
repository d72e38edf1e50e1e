package probe

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"
)

// reply is a reply as the transcript shows it, so that experiments judge exactly what
// the reader sees. Types stay apart: OK, 1, "1", (nil), (error) ERR, [1, "a"].
type reply string

const (
	nilReply    = "(nil)"
	errorMarker = "(error) "
)

func render(raw any) reply {
	switch raw := raw.(type) {
	case nil:
		return nilReply
	case redis.Error:
		return reply(errorMarker + raw)
	case []byte:
		return reply(strconv.Quote(string(raw)))
	case []any:
		elements := make([]string, len(raw))
		for i, element := range raw {
			elements[i] = string(render(element))
		}
		return reply("[" + strings.Join(elements, ", ") + "]")
	}
	return reply(fmt.Sprint(raw))
}

// failed reports whether the reply is an error.
func (r reply) failed() bool { return r.failedWith("") }

// failedWith goes by an error's first word only, since the rest differs between servers.
func (r reply) failedWith(kind string) bool { return strings.HasPrefix(string(r), errorMarker+kind) }

func (r reply) has(part string) bool { return strings.Contains(string(r), part) }

func (r reply) integer() (int64, bool) {
	n, err := strconv.ParseInt(string(r), 10, 64)
	return n, err == nil
}

// text is the content of a string reply.
func (r reply) text() string { return strings.Trim(string(r), `"`) }
