package wire

import (
	"strings"

	"github.com/mna/redisc"
)

// noSlot is the slot of a command that names no key.
const noSlot = -1

// Is reports whether it is the named command, in any letter case.
func (c Command) Is(name string) bool {
	return len(c.Name) == len(name) && strings.EqualFold(c.Name, name)
}

func (c Command) endsTransaction() bool { return c.Is("EXEC") || c.Is("DISCARD") }

// slot is that of the first argument with a hash tag. A key without one is left to a redirect.
func (c Command) slot() int {
	args := c.Args
	switch {
	case c.Is("SCRIPT"), c.Is("FUNCTION"):
		return noSlot
	case (c.Is("EVAL") || c.Is("EVAL_RO")) && len(args) > 0:
		args = args[1:] // braces in Lua are tables
	}
	for _, arg := range args {
		if key := Text(arg); strings.Contains(key, "{") {
			return redisc.Slot(key)
		}
	}
	return noSlot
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
