// Package command holds what the project knows about Redis commands: one table
// of their properties, and a tracker of what they leave open on a connection.
package command

import (
	"maps"
	"slices"
	"strings"
)

// Spec is what is known about one command.
type Spec struct {
	Keys Layout
	// Refusal says why a recipe may not use it. It is empty if a recipe may.
	Refusal string
	// RefusedOptions says the same of the options that a recipe may not give it.
	RefusedOptions map[string]string
	// ReadOnly means that it surely changes no data.
	ReadOnly bool
	// Repeatable means that it surely does no harm if it runs twice.
	Repeatable bool
	// Blocks means that it waits for another client to write.
	Blocks bool
	// Runs says how its first argument names the Lua that it runs, if it runs any.
	Runs Code
}

// DependsOnOptions reports whether an optional word changes which keys the command has, or whether a recipe may use it.
func (s Spec) DependsOnOptions() bool {
	return s.RefusedOptions != nil || s.Keys.stores || s.Keys.streams
}

// Code is a way to name Lua.
type Code int

const (
	NoCode Code = iota
	ScriptSource
	ScriptSHA
	Function
)

// Lookup describes a command, named in any letter case. One that the table does
// not list, such as a module's, is taken to write to its first argument.
func Lookup(name string) Spec {
	if spec, listed := specs[strings.ToUpper(name)]; listed {
		return spec
	}
	return Spec{Keys: FirstArgument}
}

// Names lists the commands of the table that match, in upper case and in order.
func Names(matches func(Spec) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(specs)), func(name string) bool { return !matches(specs[name]) })
}

var specs = indexByName()

func indexByName() map[string]Spec {
	index := map[string]Spec{}
	for _, row := range table {
		spec := row.spec
		spec.Repeatable = spec.Repeatable || spec.ReadOnly
		for name := range strings.FieldsSeq(row.names) {
			index[name] = spec
		}
	}
	return index
}
