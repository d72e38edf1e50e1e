package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/atombench/atombench/strategies"
)

// mutant is a strategy with one change.
type mutant struct {
	// name says where the change is, and change tells it from the same one in another strategy.
	name, change string
	strategy     strategies.Strategy
}

// swaps are the changes to a line of Lua: each pattern, with what replaces it.
var swaps = []replacement{
	swap(` == `, ` ~= `), swap(` ~= `, ` == `),
	swap(` < `, ` <= `, ` > `), swap(` <= `, ` < `, ` >= `), swap(` > `, ` >= `, ` < `), swap(` >= `, ` > `, ` <= `),
	swap(` - `, ` + `), swap(` \+ `, ` - `), swap(` \* `, ` / `), swap(` / `, ` * `),
	swap(` and `, ` or `), swap(` or `, ` and `), swap(`\bnot `, ``),
	swap(`\btonumber\(`, `(`), swap(`math\.max`, `math.min`), swap(`math\.min`, `math.max`), swap(`math\.floor`, `math.ceil`),
	swap(`'PX'`, `'EX'`), swap(`'EX'`, `'PX'`), swap(`'PEXPIRE'`, `'EXPIRE'`), swap(`'EXPIRE'`, `'PEXPIRE'`), swap(`'PTTL'`, `'TTL'`),
	swap(`'NX', `, ``, `'XX', `), swap(`NX'`, `'`), swap(`'INCR`, `'DECR`), swap(`'DECR`, `'INCR`), swap(`'LPUSH'`, `'RPUSH'`),
}

type replacement struct {
	pattern *regexp.Regexp
	with    []string
}

func swap(pattern string, with ...string) replacement {
	return replacement{pattern: regexp.MustCompile(pattern), with: with}
}

var (
	number    = regexp.MustCompile(`\b\d+\b`)
	statement = regexp.MustCompile(`^\s*(local [\w, ]+ = )?redis\.call\(.*\)$`)
)

// changesOf lists what a line may become.
func changesOf(line string) (changed []string) {
	code, _, _ := strings.Cut(line, "--")
	for _, s := range swaps {
		for _, at := range s.pattern.FindAllStringIndex(code, -1) {
			for _, with := range s.with {
				changed = append(changed, code[:at[0]]+with+code[at[1]:])
			}
		}
	}
	for _, at := range number.FindAllStringIndex(code, -1) {
		n, _ := strconv.Atoi(code[at[0]:at[1]])
		others := []int{n + 1, n - 1}
		if n >= 1000 {
			others = []int{n * 1000, n / 1000}
		}
		for _, other := range others {
			changed = append(changed, code[:at[0]]+strconv.Itoa(other)+code[at[1]:])
		}
	}
	if statement.MatchString(code) && !strings.Contains(code, "local ") {
		changed = append(changed, "")
	}
	return changed
}

// wordSwaps are the changes to plain commands. An empty word is dropped, and with a command's name the whole command.
var wordSwaps = [][2]string{
	{"NX", ""}, {"NX", "XX"}, {"PX", "EX"}, {"EX", "PX"}, {"WATCH", ""}, {"SETNX", "SET"}, {"MSETNX", "MSET"},
	{"INCRBY", "DECRBY"}, {"DECRBY", "INCRBY"}, {"PEXPIRE", "EXPIRE"}, {"EXPIRE", "PEXPIRE"},
}

func mutantsOf(s strategies.Strategy) (all []mutant) {
	add := func(place, change string, edit edit) {
		name := fmt.Sprintf("%s/%s %s: %s", s.Workload, s.Name, place, change)
		all = append(all, mutant{name: name, change: change, strategy: edit.apply(s)})
	}
	for _, script := range s.Scripts {
		lines := strings.Split(script.Source, "\n")
		edited := func(lines []string) edit { return edit{script: script, source: strings.Join(lines, "\n")} }
		for i, line := range lines {
			place := fmt.Sprint(script.Name, ":", i+1)
			for _, changed := range changesOf(line) {
				add(place, strings.TrimSpace(line)+" → "+strings.TrimSpace(cmp.Or(changed, "nothing")), edited(slices.Replace(slices.Clone(lines), i, i+1, changed)))
			}
			if i > 0 && statement.MatchString(line) && statement.MatchString(lines[i-1]) {
				add(place, strings.TrimSpace(line)+" → before the line above", edited(slices.Replace(slices.Clone(lines), i-1, i+1, line, lines[i-1])))
			}
		}
		for calls := 1; calls < strings.Count(script.Source, "redis.call("); calls++ {
			add(script.Name, fmt.Sprintf("%s is split after call %d", script.Name, calls), edit{script: script, splitAfter: calls})
		}
	}
	listing := strings.Fields(strings.ReplaceAll(strings.Join(slices.Collect(maps.Values(s.Commands)), " "), ";", ""))
	for _, words := range wordSwaps {
		if slices.Contains(listing, words[0]) {
			add("commands", s.Name+"'s "+words[0]+" → "+cmp.Or(words[1], "nothing"), edit{word: words[0], with: words[1]})
		}
	}
	return all
}
