package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mna/redisc"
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

// checkKey refuses a key that is surely not the recipe's own. first is the first key of the same call.
func (s shape) checkKey(first shape) error {
	if !s.isOutside() {
		return nil
	}
	if first == s || first == unknownShape {
		first = shape{underKey: true}
	}
	return outsideError(s.String(), first.String(), sampleKey)
}

// outsideError names a key that is not under $key, and its slot beside that of another.
func outsideError(key, other, requestKey string) error {
	slot := func(key string) int { return redisc.Slot(strings.ReplaceAll(key, "$"+keyName, requestKey)) }
	slots := ""
	if slot(key) != slot(other) {
		slots = fmt.Sprintf(", and in a different cluster slot: %s is in slot %d, %s in slot %d (where $key is %s)",
			show(key), slot(key), show(other), slot(other), requestKey)
	}
	return fmt.Errorf("the key %s is outside $key…%s; every key must start with $key, as in $key:name", show(key), slots)
}

// call is a command with what is known of its arguments.
type call struct {
	name string
	args []shape
}

// check refuses a call that surely reaches beyond the recipe's own keys.
func (c call) check() error {
	for _, group := range refusedCommands {
		if slices.Contains(group.names, c.name) {
			return fmt.Errorf("%s is not allowed: %s", c.name, group.reason)
		}
	}
	keys, _ := c.keys()
	for _, i := range keys {
		if err := c.args[i].checkKey(c.args[keys[0]]); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

// keys says which arguments are keys, unless that depends on a count that is not known.
func (c call) keys() (places []int, known bool) {
	layout, listed := keyLayouts[c.name]
	if !listed {
		layout = keyLayout{count: 1}
	}
	count := layout.count
	if layout.counted {
		if layout.first > len(c.args) {
			return nil, false
		}
		given := c.args[layout.first-1]
		var err error
		if count, err = strconv.Atoi(given.text); err != nil || !given.isConstant() {
			return nil, false
		}
	}
	if layout.destination {
		places = []int{0}
	}
	for i := layout.first; i < len(c.args) && count > 0; i, count = i+1+layout.skip, count-1 {
		places = append(places, i)
	}
	return places, true
}
