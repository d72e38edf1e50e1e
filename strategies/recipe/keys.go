package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mna/redisc"

	"github.com/atombench/atombench/internal/command"
)

// shape is what is known of an argument before it has a value. It is
// Request.Key if underKey is set, then text, then anything at all if open is set.
type shape struct {
	underKey bool
	text     string
	open     bool
}

var unknownShape = shape{open: true}

func (s shape) isConstant() bool { return !s.underKey && !s.open }

// isOutside reports whether it surely does not start with Request.Key.
func (s shape) isOutside() bool { return !s.underKey && (s.text != "" || !s.open) }

// then is the shape of two things joined.
func (s shape) then(next shape) shape {
	switch {
	case s.open:
		return s
	case s == shape{}:
		return next
	case next == unknownShape:
		return shape{s.underKey, s.text + "…", true}
	case next.underKey:
		return shape{s.underKey, s.text + "$" + keyName + next.text, true}
	}
	return shape{s.underKey, s.text + next.text, next.open}
}

func (s shape) String() string {
	if s.underKey {
		return "$" + keyName + s.text
	}
	return s.text
}

// sampleKey stands for $key where a slot is worked out before there is a run.
const sampleKey = "atombench:{0}"

// checkKeys refuses the keys of one call if any is surely not the recipe's own.
// Where it can, it also names two of them that a cluster would keep apart.
func checkKeys(keys []shape, requestKey string) error {
	i := slices.IndexFunc(keys, shape.isOutside)
	if i < 0 {
		return nil
	}
	stray, slots := keys[i], ""
	for _, other := range append(slices.Clip(keys), shape{underKey: true}) {
		if stray.open || other.open && !other.underKey || stray.slot(requestKey) == other.slot(requestKey) {
			continue
		}
		slots = fmt.Sprintf(", and in a different cluster slot: %s is in slot %d, %s in slot %d",
			show(stray.String()), stray.slot(requestKey), show(other.String()), other.slot(requestKey))
		if other.underKey {
			slots += " (where $key is " + requestKey + ")"
		}
		break
	}
	return fmt.Errorf("the key %s is outside $key…%s; every key must start with $key, as in $key:name", show(stray.String()), slots)
}

func (s shape) slot(requestKey string) int {
	if s.underKey {
		return redisc.Slot(requestKey)
	}
	return redisc.Slot(s.text)
}

// call is a command with what is known of its arguments.
type call struct {
	name string
	args []shape
}

// check refuses a call that surely reaches beyond the recipe's own keys.
func (c call) check() error {
	if reason := command.Lookup(c.name).Refusal; reason != "" {
		return fmt.Errorf("%s is not allowed: %s", c.name, reason)
	}
	places, _ := c.keys()
	keys := make([]shape, len(places))
	for i, place := range places {
		keys[i] = c.args[place]
	}
	if err := checkKeys(keys, sampleKey); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

// keys says which arguments are keys, unless that depends on a count that is not known.
func (c call) keys() (places []int, known bool) {
	constants := make([]string, len(c.args))
	for i, arg := range c.args {
		if arg.isConstant() {
			constants[i] = arg.text
		}
	}
	return command.Lookup(c.name).Keys.Find(constants)
}

// mentions reports whether the call is one of the commands, or has one of the options.
func (c call) mentions(commands, options []string) bool {
	return slices.Contains(commands, c.name) || slices.ContainsFunc(c.args, func(arg shape) bool {
		return arg.isConstant() && slices.Contains(options, strings.ToUpper(arg.text))
	})
}

func (c call) usesServerClock() bool { return c.mentions(clockCommands, clockOptions) }
