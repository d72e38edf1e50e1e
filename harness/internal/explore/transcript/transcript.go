// Package transcript puts a run into words: each step with what it changed, and why the run failed.
package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Story is a run that is being put into words.
type Story struct {
	candidate *client.Candidate
	run       *execute.Run
	steps     []step
	// names replaces what is long, or differs from run to run.
	names *strings.Replacer
}

// step is an event in its context.
type step struct {
	execute.Event
	index int
	// call is the index of the event that began its operation, or -1.
	call    int
	before  execute.State
	changes []change
	// leftOut is the text of a gap.
	leftOut string
}

// New reads a run. namespace starts the names of the strategy's functions, and shownNamespace stands for it.
func New(candidate *client.Candidate, run *execute.Run, namespace string) *Story {
	s := &Story{candidate: candidate, run: run}
	calls := map[int]int{}
	var state execute.State
	for i, event := range run.Events {
		if event.Kind == results.Called {
			calls[event.Client] = i
		}
		next := step{Event: event, index: i, call: -1, before: state}
		if call, busy := calls[event.Client]; busy {
			next.call = call
		}
		if event.Kind == results.Returned {
			delete(calls, event.Client)
		}
		if event.State != nil {
			next.changes, state = differences(state, event.State), event.State
		}
		s.steps = append(s.steps, next)
	}
	s.names = strings.NewReplacer(append(s.tokenNames(), run.Key, client.KeyMark, namespace, strategies.ShownNamespace)...)
	return s
}

// tokenNames pairs each owner token that was sent with a short name.
func (s *Story) tokenNames() (pairs []string) {
	tokens, used := map[int]string{}, map[int]int{}
	for _, at := range s.steps {
		if at.Kind == results.Called {
			tokens[at.Client] = at.Token
		}
		token := tokens[at.Client]
		if at.Kind == results.Sent && token != "" && !slices.Contains(pairs, token) && strings.Contains(s.commands(at), token) {
			pairs = append(pairs, token, fmt.Sprint("token", at.Client, strings.Repeat("'", min(used[at.Client], 3))))
			used[at.Client]++
		}
	}
	return pairs
}

// Transcript lists the events. It marks the step at that index, if there is one.
func (s *Story) Transcript(harmful int) *results.Transcript {
	var ids []int
	steps := s.withoutMiddle(s.folded(harmful), harmful)
	rejected := -1
	if harmful >= 0 {
		rejected = s.culprit().call
	}
	for _, at := range steps {
		if at.Client != 0 && !slices.Contains(ids, at.Client) {
			ids = append(ids, at.Client)
		}
	}
	slices.Sort(ids)
	shown := &results.Transcript{}
	for _, id := range ids {
		shown.Clients = append(shown.Clients, fmt.Sprint("client ", id))
	}
	for _, at := range steps {
		line := results.Event{Client: slices.Index(ids, at.Client), Kind: at.Kind, Harmful: at.index == harmful, Change: s.wordChanges(at)}
		switch at.Kind {
		case results.Called:
			line.Text = s.candidate.Workload.DescribeCall(&at.Op)
		case results.Returned:
			line.Text = s.describe(at)
		case results.Sent:
			line.Text, line.Reply = s.names.Replace(s.commands(at)), s.names.Replace(wordReply(at.Reply))
			if line.Harmful || harmful >= 0 && at.call == rejected {
				line.Calls = s.calls(at)
			}
			if at.Node > 0 {
				line.Text = fmt.Sprintf("node %d: %s", at.Node, line.Text)
			}
			if at.Background {
				line.Text = "(in the background) " + line.Text
			}
		case results.Struck:
			line.Text = cmp.Or(at.leftOut, s.wordHazard(at))
		}
		shown.Events = append(shown.Events, line)
	}
	return shown
}

// calls words what a step's scripts sent.
func (s *Story) calls(at step) (lines []string) {
	for _, call := range at.Calls {
		lines = append(lines, workloads.Abridged(s.names.Replace(strings.Join(call.Words, " ")+" → "+wordReply(call.Reply))))
	}
	if len(lines) == clock.MostTraced {
		lines[len(lines)-1] = "and more"
	}
	return lines
}

// Shortened replaces the tokens and keys in a text with the names that the transcript has for them.
func (s *Story) Shortened(text string) string { return s.names.Replace(text) }

// describe words an operation that has returned.
func (s *Story) describe(at step) string {
	return s.names.Replace(s.candidate.Workload.DescribeWith(&at.Op, at.Text))
}

var hazardWords = map[history.Hazard]string{
	history.Crash:       "crashes",
	history.LostReply:   "the reply is lost; it redials and repeats the operation",
	history.Resend:      "the reply is lost; its library redials and sends the same again",
	history.Reconnect:   "its connection is silently replaced",
	history.ScriptFlush: "the script cache is emptied",
	history.Failover:    history.Failover.Meaning(),
	execute.Lag:         "the replica falls behind",
}

// cutWords stand in for those where a library decides what happens next.
var cutWords = map[history.Hazard]string{
	history.LostReply: "its connection is cut before the reply",
	history.Resend:    "its connection is cut before the reply",
	history.Reconnect: "its connection is cut",
}

func (s *Story) wordHazard(at step) string {
	switch at.Hazard {
	case "":
		return "time passes: " + about(at.By)
	case history.NodeCut, history.NodeRestart, history.NodeExpiry:
		return strings.Replace(at.Hazard.Meaning(), "one node", fmt.Sprint("node ", at.Node), 1)
	case history.ClockSkew:
		return "its clock is " + wordSkew(at.By)
	case history.Expiry:
		if len(at.changes) == 0 {
			return "stalls for " + about(at.By)
		}
		return fmt.Sprintf("stalls past %s (%s)", s.whatEnded(at), about(at.By))
	}
	if words := cutWords[at.Hazard]; words != "" && s.candidate.SeesCuts() {
		return words
	}
	return hazardWords[at.Hazard]
}

// whatEnded names what ran out while time passed.
func (s *Story) whatEnded(at step) string {
	key := at.changes[0].key
	writer, _ := s.lastChange(key, at.index)
	_, existed := writer.before.Find(key)
	switch w := s.candidate.Workload; {
	case w.Has(history.Window):
		return "the end of the window"
	case writer.Client == at.Client && (w.Has(history.Lease) || writer.call == at.call && !existed):
		return "its lease"
	case w.Has(history.Lease):
		return "the end of the lease"
	}
	return "the expiry of " + s.names.Replace(key)
}

// lastChange finds the command that last changed a key before an index.
func (s *Story) lastChange(key string, before int) (step, bool) {
	for _, at := range slices.Backward(s.steps[:before]) {
		if at.Kind == results.Sent && slices.ContainsFunc(at.changes, func(c change) bool { return c.key == key }) {
			return at, true
		}
	}
	return step{call: -1}, false
}

func wordSkew(by time.Duration) string {
	if by < 0 {
		return workloads.Brief(-by) + " behind"
	}
	return workloads.Brief(by) + " ahead"
}

// about words a duration that is a millisecond off a round one as just that.
func about(d time.Duration) string {
	const round = 100 * time.Millisecond
	d = d.Round(time.Millisecond)
	switch {
	case d > round && d%round == time.Millisecond:
		return "just over " + workloads.Brief(d.Round(round))
	case d > round && d%round == round-time.Millisecond:
		return "just under " + workloads.Brief(d.Round(round))
	}
	return workloads.Brief(d)
}

// script finds the strategy's script that a command runs.
func (s *Story) script(c wire.Command) (strategies.Script, bool) {
	runs := command.Lookup(c.Name).Runs
	if len(c.Args) < 2 || runs != command.ScriptSHA && runs != command.ScriptSource {
		return strategies.Script{}, false
	}
	text := wire.Text(c.Args[0])
	for _, script := range s.candidate.Strategy.Scripts {
		if text == script.SHA || text == script.Source {
			return script, true
		}
	}
	return strategies.Script{Name: "script.lua", Source: text}, runs == command.ScriptSource
}

func (s *Story) commands(at step) string {
	var lines []string
	for _, c := range at.Commands {
		words := execute.Words(c)
		if script, known := s.script(c); known {
			words[1] = script.Name
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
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

// ScriptCall is a call of a script, as the debugger takes it.
type ScriptCall struct {
	Script     strategies.Script
	Keys, Args []string
}

// Suspect is the script call most likely at fault: the last up to the harmful step, or else the last of all.
func (s *Story) Suspect(harmful int) (suspect ScriptCall, found bool) {
	for _, at := range s.steps {
		for _, c := range at.Commands {
			script, known := s.script(c)
			if !known || found && harmful >= 0 && at.index > harmful {
				continue
			}
			words := execute.Words(c)[2:]
			for i := range words {
				words[i] = s.run.Mark(words[i])
			}
			// The server has rejected a call with a wrong count, so there is nothing to step through.
			if keys, err := strconv.Atoi(words[0]); err == nil && keys >= 0 && keys < len(words) {
				suspect, found = ScriptCall{Script: script, Keys: words[1 : 1+keys], Args: words[1+keys:]}, true
			}
		}
	}
	return suspect, found
}
