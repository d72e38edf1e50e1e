package proxy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"
	"github.com/tidwall/redcon"

	"github.com/atombench/atombench/internal/command"
)

// encoding writes replies for a library. The harness gets them in RESP2, where maps, sets and
// doubles are only arrays and strings, so the command says which they would be in RESP3.
type encoding struct{ resp3 bool }

// The types that only RESP3 has.
type (
	mapReply    []any
	setReply    []any
	doubleReply []byte
)

func (e encoding) appendReply(out []byte, c words, reply any) []byte {
	switch {
	case e.resp3:
		return e.append(out, typed(c, reply))
	case reply == nil && answersWithList(c):
		return redcon.AppendArray(out, -1)
	}
	return e.append(out, reply)
}

func (e encoding) appendPush(out []byte, reply any) []byte {
	if parts, isList := reply.([]any); isList && e.resp3 {
		return e.appendAll(out, '>', len(parts), parts)
	}
	return e.append(out, reply)
}

func (e encoding) append(out []byte, reply any) []byte {
	switch reply := reply.(type) {
	case string:
		return redcon.AppendString(out, reply)
	case redis.Error:
		return redcon.AppendError(out, string(reply))
	case int64:
		return redcon.AppendInt(out, reply)
	case []byte:
		return redcon.AppendBulk(out, reply)
	case []any:
		return e.appendAll(out, '*', len(reply), reply)
	case mapReply:
		return e.appendAll(out, '%', len(reply)/2, reply)
	case setReply:
		return e.appendAll(out, '~', len(reply), reply)
	case doubleReply:
		return append(append(append(out, ','), reply...), "\r\n"...)
	}
	if e.resp3 {
		return append(out, "_\r\n"...)
	}
	return redcon.AppendNull(out)
}

func (e encoding) appendAll(out []byte, kind byte, count int, elements []any) []byte {
	out = append(strconv.AppendInt(append(out, kind), int64(count), 10), "\r\n"...)
	for _, element := range elements {
		out = e.append(out, element)
	}
	return out
}

// answersWithList reports whether a command's nil is a missing array in RESP2, and not a missing string.
func answersWithList(c words) bool {
	switch c[0] {
	case "EXEC", "LMPOP", "ZMPOP", "XREAD", "XREADGROUP":
		return true
	case "LPOP", "RPOP":
		return len(c) > 2
	case "ZRANK", "ZREVRANK":
		return len(c) > 3
	}
	return command.Lookup(c[0]).Blocks
}

// typed gives a reply the types that it has in RESP3.
func typed(c words, reply any) any {
	has := func(option string) bool {
		return slices.ContainsFunc(c[1:], func(word string) bool { return strings.EqualFold(word, option) })
	}
	list, isList := reply.([]any)
	switch name := c[0]; {
	case name == "ZSCORE", name == "ZINCRBY", name == "ZADD":
		return double(reply)
	case !isList:
		return reply
	case name == "HGETALL", name == "HELLO", name == "CONFIG", name == "XINFO" && has("STREAM"):
		return mapReply(list)
	case name == "XINFO":
		return each(list, func(element any) any { return mapReply(elementsOf(element)) })
	case name == "XREAD", name == "XREADGROUP":
		var streams mapReply
		for _, stream := range list {
			streams = append(streams, elementsOf(stream)...)
		}
		return streams
	case name == "SMEMBERS", name == "SINTER", name == "SUNION", name == "SDIFF", name == "SPOP":
		return setReply(list)
	case name == "ZMSCORE":
		return each(list, double)
	case (name == "ZPOPMIN" || name == "ZPOPMAX") && len(c) > 2, name[0] == 'Z' && has("WITHSCORES"):
		return each(pairs(list), scored)
	case name == "ZPOPMIN", name == "ZPOPMAX", name == "BZPOPMIN", name == "BZPOPMAX", name == "ZRANK", name == "ZREVRANK":
		return scored(list)
	case (name == "ZMPOP" || name == "BZMPOP") && len(list) == 2:
		return []any{list[0], each(elementsOf(list[1]), scored)}
	case name == "HRANDFIELD" && has("WITHVALUES"):
		return pairs(list)
	}
	return reply
}

func double(reply any) any {
	if text, isText := reply.([]byte); isText {
		return doubleReply(text)
	}
	return reply
}

// scored types a list that ends in a score.
func scored(reply any) any {
	list := slices.Clone(elementsOf(reply))
	if last := len(list) - 1; last >= 0 {
		list[last] = double(list[last])
	}
	return list
}

func elementsOf(reply any) []any {
	list, _ := reply.([]any)
	return list
}

func pairs(flat []any) []any {
	paired := []any{}
	for pair := range slices.Chunk(flat, 2) {
		paired = append(paired, pair)
	}
	return paired
}

func each(list []any, change func(any) any) []any {
	changed := make([]any, len(list))
	for i, element := range list {
		changed[i] = change(element)
	}
	return changed
}
