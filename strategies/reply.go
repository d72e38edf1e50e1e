package strategies

import (
	"fmt"

	"github.com/gomodule/redigo/redis"
)

// The decoders here take a reply with its error, so that they wrap a call to Do.

var refused = Reply{Refused: true}

// ReplyError returns the first error in a reply, however deeply nested. Redigo
// reports none that lies in a pipeline's or a transaction's list of replies.
func ReplyError(reply any) error {
	switch reply := reply.(type) {
	case redis.Error:
		return reply
	case []any:
		for _, element := range reply {
			if err := ReplyError(element); err != nil {
				return err
			}
		}
	}
	return nil
}

// integer reads a number. A missing key's nil is 0.
func integer(reply any, err error) (int64, error) {
	if reply == nil {
		return 0, err
	}
	return redis.Int64(reply, err)
}

// pair reads a list of two numbers.
func pair(reply any, err error) (first, second int64, _ error) {
	list, err := redis.Values(reply, err)
	if err != nil {
		return 0, 0, err
	}
	if len(list) != 2 {
		return 0, 0, fmt.Errorf("a reply has %d elements instead of 2", len(list))
	}
	first, err = integer(list[0], nil)
	second, err = integer(list[1], err)
	return first, second, err
}

// value reads a number as the operation's value.
func value(reply any, err error) (Reply, error) {
	n, err := integer(reply, err)
	return Reply{Value: n, HasValue: true}, err
}

// granted reads nil and 0 as a refusal, and anything else as ok.
func granted(reply any, err error) (Reply, error) {
	return Reply{Refused: reply == nil || reply == int64(0)}, err
}

// changed reads INCREX's reply. Out of bounds is no error there, but a change of 0.
func changed(reply any, err error) (now int64, applied bool, _ error) {
	now, change, err := pair(reply, err)
	return now, change != 0, err
}

// isText reports whether a reply is the given string.
func isText(reply any, text string) bool {
	bytes, ok := reply.([]byte)
	return ok && string(bytes) == text
}
