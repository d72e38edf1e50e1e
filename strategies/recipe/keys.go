package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mna/redisc"

	"github.com/atombench/atombench/internal/command"
)

// sampleKey stands for $key where a slot is worked out before there is a run.
const sampleKey = "atombench:{0}"

// checkKeys refuses the keys of one call if any is surely not the recipe's own.
// Where it can, it also names two of them that a cluster would keep apart.
func checkKeys(keys []shape) error {
	i := slices.IndexFunc(keys, shape.isOutside)
	if i < 0 {
		return nil
	}
	stray, slots := keys[i], ""
	for _, other := range append(slices.Clip(keys), keyShape) {
		if stray.varies || other.varies && other.start != requestKey || stray.slot() == other.slot() {
			continue
		}
		slots = fmt.Sprintf(", and in a different cluster slot: %s is in slot %d, %s in slot %d",
			show(stray.text), stray.slot(), show(other.text), other.slot())
		if other.start == requestKey {
			slots += " (where $key is " + sampleKey + ")"
		}
		break
	}
	return fmt.Errorf("the key %s is outside $key…%s; %s", show(stray.text), slots, keyRule)
}

func (s shape) slot() int {
	if s.start == requestKey {
		return redisc.Slot(sampleKey)
	}
	return redisc.Slot(s.text)
}

// What an error about a key goes on to say, here and in the guard.
const (
	keyRule    = "every key must contain $key, as in $key:name"
	prefixRule = "a key with something before $key must be written out, as in keys: [name:$key]"
)

// CheckKey refuses a key, now that it has a value, if it is not the recipe's own.
func CheckKey(key, own string, prefixed bool) error {
	switch place := strings.Index(key, own); {
	case place < 0:
		return fmt.Errorf("the key %s is outside $key…; %s", show(key), keyRule)
	case place > 0 && !prefixed:
		return fmt.Errorf("the key %s does not start with $key; %s", show(key), prefixRule)
	}
	return nil
}

// call is a command with what is known of its arguments.
type call struct {
	name string
	args []shape
}

// constants are the call's arguments, each empty if it varies.
func (c call) constants() []string {
	constants := make([]string, len(c.args))
	for i, arg := range c.args {
		if arg.isConstant() {
			constants[i] = arg.text
		}
	}
	return constants
}

// check refuses a call that surely reaches beyond the recipe's own keys.
func (c call) check() error {
	if err := CheckCommand(c.name, c.constants()); err != nil {
		return err
	}
	keys, _ := c.keys()
	if err := checkKeys(keys); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

// CheckCommand refuses a command, or an option of it, that no recipe may use.
func CheckCommand(name string, args []string) error {
	spec := command.Lookup(name)
	if spec.Refusal != "" {
		return fmt.Errorf("%s is not allowed: %s", name, spec.Refusal)
	}
	for _, arg := range args {
		if option := strings.ToUpper(arg); spec.RefusedOptions[option] != "" {
			return fmt.Errorf("%s with %s is not allowed: %s", name, option, spec.RefusedOptions[option])
		}
	}
	return nil
}

// keys gives the arguments that are keys, unless that depends on one that is not known.
func (c call) keys() (keys []shape, known bool) {
	places, known := command.Lookup(c.name).Keys.Find(c.constants())
	for _, place := range places {
		keys = append(keys, c.args[place])
	}
	return keys, known
}

// isSure reports whether the call keeps to the recipe's own keys whatever values its arguments have.
func (c call) isSure() bool {
	if command.Lookup(c.name).DependsOnOptions() && slices.ContainsFunc(c.args, shape.mayBeOption) {
		return false
	}
	keys, known := c.keys()
	return known && !slices.ContainsFunc(keys, func(key shape) bool { return !key.holdsKey })
}
