package command

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Layout says which of a command's arguments are keys.
type Layout struct {
	// There are count keys from the place first, with skip other arguments after each.
	first, count, skip int
	// trailing is the number of last arguments that are no keys.
	trailing int
	// counted means that the argument before first gives the count.
	counted bool
	// destination means that the very first argument is a key too.
	destination bool
	// stores means that the argument after STORE or STOREDIST is a key too.
	stores bool
	// streams means that the keys are the first half of what follows STREAMS.
	streams bool
}

const allTheRest = math.MaxInt

var (
	// NoKeys is the layout of a command that names no key.
	NoKeys = Layout{}
	// FirstArgument is the layout of most commands.
	FirstArgument = Layout{count: 1}

	firstTwo      = Layout{count: 2}
	firstAndStore = Layout{count: 1, stores: true}
	everyArgument = Layout{count: allTheRest}
	afterCount    = Layout{first: 1, counted: true}
	afterCode     = Layout{first: 2, counted: true}
)

// Find returns the places of the keys among the arguments that follow the
// command's name. They are not known if the count or the word that introduces them is missing.
func (l Layout) Find(args []string) (places []int, known bool) {
	first, count := l.first, l.count
	if l.streams {
		first = slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "STREAMS") }) + 1
		if first == 0 {
			return nil, false
		}
		count = (len(args) - first) / 2
	}
	if l.counted {
		if l.first > len(args) {
			return nil, false
		}
		given, err := strconv.Atoi(args[l.first-1])
		if err != nil {
			return nil, false
		}
		count = given
	}
	if l.destination {
		places = []int{0}
	}
	for i := first; i < len(args)-l.trailing && count > 0; i, count = i+1+l.skip, count-1 {
		places = append(places, i)
	}
	for i := 2; l.stores && i < len(args); i++ {
		if strings.EqualFold(args[i-1], "STORE") || strings.EqualFold(args[i-1], "STOREDIST") {
			places = append(places, i)
		}
	}
	return places, true
}
