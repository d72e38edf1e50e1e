package explore

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
)

// shownKey stands for a schedule's key, whose real name differs every time.
const shownKey = "{key}"

// event is a line of a transcript. Commands are put into words only if the schedule is shown.
type event struct {
	actor    *actor
	kind     results.EventKind
	text     string
	commands []wire.Command
	replies  []any
}

func (t *trace) log(a *actor, kind results.EventKind, text string) {
	t.events = append(t.events, event{actor: a, kind: kind, text: text})
}

func (t *trace) logSent(a *actor, commands []wire.Command, replies []any) {
	e := event{actor: a, kind: results.Sent, replies: slices.Clone(replies)}
	for _, c := range commands {
		e.commands = append(e.commands, wire.Command{Name: c.Name, Args: slices.Clone(c.Args)})
	}
	t.events = append(t.events, e)
}

func (t *trace) transcript() *results.Transcript {
	var ids []int
	for _, id := range slices.Sorted(maps.Keys(t.actors)) {
		if slices.ContainsFunc(t.events, func(e event) bool { return e.actor == t.actors[id] }) {
			ids = append(ids, id)
		}
	}
	shown := &results.Transcript{}
	for _, id := range ids {
		shown.Clients = append(shown.Clients, fmt.Sprint("client ", id))
	}
	shorten := t.shortener()
	for _, e := range t.events {
		line := results.Event{Client: results.Everyone, Kind: e.kind, Text: e.text}
		if e.actor != nil {
			line.Client = slices.Index(ids, e.actor.id)
		}
		if e.kind == results.Sent {
			line.Text, line.Reply = shorten.Replace(t.wordCommands(e.commands)), shorten.Replace(wordReply(e.replies[len(e.replies)-1]))
		}
		shown.Events = append(shown.Events, line)
	}
	return shown
}

// shortener replaces what is long, or differs from run to run, with names.
func (t *trace) shortener() *strings.Replacer {
	pairs := []string{t.key, shownKey, server.Namespace(t.Site.RunID) + "_", ""}
	for _, id := range slices.Sorted(maps.Keys(t.actors)) {
		var used []string
		for _, token := range t.actors[id].tokens {
			if slices.ContainsFunc(t.events, func(e event) bool { return strings.Contains(t.wordCommands(e.commands), token) }) {
				pairs, used = append(pairs, token, fmt.Sprint("token", id, strings.Repeat("'", len(used)))), append(used, token)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

// script finds the strategy's script that a command runs.
func (t *trace) script(c wire.Command) (strategies.Script, bool) {
	if len(c.Args) < 2 || !usesScriptCache(c) && !c.Is("EVAL") && !c.Is("EVAL_RO") {
		return strategies.Script{}, false
	}
	text := wire.Text(c.Args[0])
	for _, script := range t.entrant.Strategy.Scripts {
		if text == script.SHA || text == script.Source {
			return script, true
		}
	}
	return strategies.Script{Name: "script.lua", Source: text}, !usesScriptCache(c)
}

func (t *trace) wordCommands(commands []wire.Command) string {
	var lines []string
	for _, c := range commands {
		words := append([]string{c.Name}, wordArgs(c.Args)...)
		if script, known := t.script(c); known {
			words[1] = script.Name
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func wordArgs(args []any) (words []string) {
	for _, arg := range args {
		if bytes, is := arg.([]byte); is {
			arg = string(bytes)
		}
		words = append(words, fmt.Sprint(arg))
	}
	return words
}

func wordReply(reply any) string {
	const longest = 200
	switch reply := reply.(type) {
	case nil:
		return "nil"
	case []byte:
		return strconv.Quote(string(reply[:min(len(reply), longest)]))
	case redis.Error:
		return "error: " + reply.Error()
	case []any:
		var words []string
		for _, element := range reply[:min(len(reply), 20)] {
			words = append(words, wordReply(element))
		}
		return "[" + strings.Join(words, ", ") + "]"
	}
	return fmt.Sprint(reply)
}

// suspect is the script call most likely at fault: the culprit's last, or else anyone's.
func (t *trace) suspect() (call wire.Command, script strategies.Script, found bool) {
	culprit := -1
	if example := t.result.Counterexample; example != nil {
		culprit = example.Ops[len(example.Ops)-1].Client
	}
	culpritFound := false
	for _, e := range t.events {
		for _, c := range e.commands {
			if s, known := t.script(c); known && (!culpritFound || e.actor.id == culprit) {
				call, script, found, culpritFound = c, s, true, e.actor.id == culprit
			}
		}
	}
	return call, script, found
}

// debugLine saves the suspect script, and words the command that steps through it.
func (t *trace) debugLine() (string, error) {
	call, script, found := t.suspect()
	if !found {
		return "", nil
	}
	args := wordArgs(call.Args[1:])
	keys, err := strconv.Atoi(args[0])
	if args = args[1:]; err != nil || keys < 0 || keys > len(args) {
		return "", nil //nolint:nilerr // the server has rejected this call, so there is nothing to step through
	}
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, t.key, shownKey)
	}
	name := []string{t.entrant.Workload.Name, t.entrant.Strategy.Name, cmp.Or(script.Name, "script.lua")}
	path, err := t.Site.Keep("scripts", name, func(path string) error { return os.WriteFile(path, []byte(script.Source), 0o644) })
	return shellescape.QuoteCommand(slices.Concat([]string{"redis-cli", "--ldb", "--eval", path}, args[:keys], []string{","}, args[keys:])), err
}
