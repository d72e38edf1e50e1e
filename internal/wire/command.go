package wire

import (
	"slices"
	"strings"

	"github.com/mna/redisc"
)

// noSlot is the slot of a command that names no key.
const noSlot = -1

// Is reports whether it is the named command, in any letter case.
func (c Command) Is(name string) bool {
	return len(c.Name) == len(name) && strings.EqualFold(c.Name, name)
}

func (c Command) endsTransaction() bool { return c.isAny("EXEC", "DISCARD") }

func (c Command) isAny(names ...string) bool { return slices.ContainsFunc(names, c.Is) }

// repeatable reports whether the command is known to do no harm if it runs twice.
func (c Command) repeatable() bool {
	return c.isAny("GET", "MGET", "EXISTS", "TTL", "PTTL", "HGET", "HMGET", "HGETALL", "HEXISTS", "HLEN", "LINDEX", "LLEN", "LRANGE",
		"SCARD", "SISMEMBER", "ZCARD", "ZCOUNT", "ZRANGE", "ZSCORE", "TIME", "PING", "SCRIPT", "UNWATCH", "WAIT")
}

// slot is that of the first argument with a hash tag, or else of the first that could be a key.
func (c Command) slot() int {
	args := c.Args
	switch {
	case c.isAny("SCRIPT", "FUNCTION", "WAIT", "PING"):
		return noSlot
	case c.isAny("EVALSHA", "EVAL", "FCALL", "EVALSHA_RO", "EVAL_RO", "FCALL_RO"):
		args = args[min(2, len(args)):] // past the script, whose braces are tables, and the count of keys
	}
	if len(args) == 0 {
		return noSlot
	}
	tagged := slices.IndexFunc(args, func(arg any) bool { return strings.Contains(Text(arg), "{") })
	return redisc.Slot(Text(args[max(tagged, 0)]))
}

// slotOf is the slot of the first command that has one.
func slotOf(commands []Command) int {
	for _, command := range commands {
		if slot := command.slot(); slot != noSlot {
			return slot
		}
	}
	return noSlot
}

// Text is an argument that could be a key, or else empty.
func Text(arg any) string {
	switch arg := arg.(type) {
	case string:
		return arg
	case []byte:
		return string(arg)
	}
	return ""
}

// FirstUnit is the length of what must be sent, and sent again, as a whole: one
// command, or MULTI up to its EXEC. It is 0 for a transaction that does not end.
func FirstUnit(commands []Command) int {
	if !commands[0].Is("MULTI") {
		return 1
	}
	for i, command := range commands {
		if command.endsTransaction() {
			return i + 1
		}
	}
	return 0
}
