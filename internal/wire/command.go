package wire

import (
	"slices"
	"strings"

	"github.com/mna/redisc"

	"github.com/atombench/atombench/internal/command"
)

// noSlot is the slot of a command that names no key.
const noSlot = -1

// Is reports whether it is the named command, in any letter case.
func (c Command) Is(name string) bool {
	return len(c.Name) == len(name) && strings.EqualFold(c.Name, name)
}

func (c Command) endsTransaction() bool { return command.EndsTransaction(c.Name) }

func (c Command) repeatable() bool { return command.Lookup(c.Name).Repeatable }

// slot is that of the first argument with a hash tag, or else of the first that could be a key.
func (c Command) slot() int {
	args := c.Args
	switch spec := command.Lookup(c.Name); {
	case spec.Keys == command.NoKeys:
		return noSlot
	case spec.Runs != command.NoCode:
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
	for _, c := range commands {
		if slot := c.slot(); slot != noSlot {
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
	return slices.IndexFunc(commands, Command.endsTransaction) + 1
}
