package driver

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/atombench/atombench/internal/suggest"
)

//go:embed starters/*.tmpl
var starters embed.FS

// Language is one that there is a starter in.
type Language struct {
	// Extension ends the name of a file, and Program runs one.
	Extension, Program string
}

var languages = map[string]Language{
	"node":   {Extension: ".js", Program: "node"},
	"python": {Extension: ".py", Program: "python3"},
}

// Languages lists the names that Starter takes.
func Languages() []string { return slices.Sorted(maps.Keys(languages)) }

// starterOp is an operation that one command does.
type starterOp struct {
	Name, Comment string
	// Command has its first words, and Fields the request's fields that follow.
	Command, Fields []string
	// Gives is the field of the answer that its reply makes.
	Gives string
}

func script(source string) []string { return []string{"EVAL", source, "1"} }

var starterOps = map[string][]starterOp{
	"lock": {
		{
			Name: "acquire", Comment: "Try once to take the lock. Do not wait for it.", Gives: "ok", Fields: []string{"key", "owner", "lease_ms"},
			Command: script("return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0"),
		},
		{
			Name: "renew", Comment: "Start the lease again. Delete this if your library cannot.", Gives: "ok", Fields: []string{"key", "owner", "lease_ms"},
			Command: script("return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0"),
		},
		{
			Name: "release", Comment: `Leave "ok" out if your library does not say whether the lock was still held.`, Gives: "ok", Fields: []string{"key", "owner"},
			Command: script("return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0"),
		},
	},
	"counter": {
		{Name: "add", Comment: "Add arg, and give the new total.", Gives: "value", Command: []string{"INCRBY"}, Fields: []string{"key", "arg"}},
		{Name: "read", Comment: "Give the total.", Gives: "value", Command: script("return redis.call('GET', KEYS[1]) or 0"), Fields: []string{"key"}},
	},
	"first-visit": {
		{Name: "visit", Comment: "Say yes to the first visit only.", Gives: "ok", Command: []string{"SETNX"}, Fields: []string{"key", "request_id"}},
	},
	"fixed-window": {
		{
			Name: "hit", Comment: "Admit limit hits in each window.", Gives: "ok", Fields: []string{"key", "limit", "window_ms"},
			Command: script("local n = redis.call('INCR', KEYS[1]) if n == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return n <= tonumber(ARGV[1]) and 1 or 0"),
		},
	},
}

// Starter returns a working, commented driver, which needs no package until its user puts one in.
func Starter(workload, language string) (string, Language, error) {
	chosen, known := languages[language]
	if !known {
		return "", chosen, suggest.Unknown("language", language, Languages())
	}
	ops, known := starterOps[workload]
	if !known {
		return "", chosen, fmt.Errorf("there is no starter driver for %s: take that of %s, and change its workload and operations",
			workload, strings.Join(slices.Sorted(maps.Keys(starterOps)), " or "))
	}
	parsed, err := template.ParseFS(starters, "starters/"+language+".tmpl")
	if err != nil {
		return "", chosen, err
	}
	var text strings.Builder
	err = parsed.Execute(&text, struct {
		Workload string
		Ops      []starterOp
	}{Workload: workload, Ops: ops})
	return text.String(), chosen, err
}
