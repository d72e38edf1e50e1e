package recipe

import (
	"slices"
	"strings"
)

// order says how to put an operation's lists into an order that means something. The server
// gives the members of a set, or the fields of a hash, in one that depends on how they got there.
type order int

const (
	asGiven order = iota
	byElement
	byPair
)

var (
	unordered = map[string]order{
		"SMEMBERS": byElement, "SUNION": byElement, "SINTER": byElement, "SDIFF": byElement, "HKEYS": byElement, "HVALS": byElement,
		"HGETALL": byPair,
	}
	// positional are the starts of commands whose strings could be in a list, where their places do mean something.
	positional = []string{"GET", "MGET", "HGET", "HMGET", "LRANGE", "LINDEX", "LPOP", "RPOP", "ZRANGE", "ZREVRANGE", "ZPOP", "ZSCORE", "XRANGE", "XREVRANGE", "SORT"}
)

// orderOf goes by the commands that an operation sends. Where they leave a doubt, lists stay as they are.
func orderOf(calls []call) (found order) {
	for _, c := range calls {
		switch own := unordered[c.name]; {
		case own != asGiven && (found == asGiven || found == own):
			found = own
		case own != asGiven, slices.ContainsFunc(positional, func(start string) bool { return strings.HasPrefix(c.name, start) }):
			return asGiven
		}
	}
	return found
}

// settle sorts each list of strings in a value, which it leaves as it is.
func (o order) settle(value any) any {
	list, isList := value.([]any)
	if !isList || o == asGiven {
		return value
	}
	settled, allStrings := make([]any, len(list)), true
	for i, element := range list {
		_, isString := element.(string)
		settled[i], allStrings = o.settle(element), allStrings && isString
	}
	size := 1
	if o == byPair && len(list)%2 == 0 {
		size = 2
	}
	if !allStrings {
		return settled
	}
	groups := slices.SortedFunc(slices.Chunk(settled, size), func(a, b []any) int { return strings.Compare(asText(a[0]), asText(b[0])) })
	return slices.Concat(groups...)
}
