package probe

import (
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"
)

var scriptProbes = []Probe{
	{name: "arguments", question: "How do KEYS and ARGV reach a script?", experiment: arguments},
	{name: "call-pcall", question: "How do redis.call and redis.pcall treat an error?", experiment: callAndPcall},
	{name: "partial-writes", question: "Do the writes before a script's error stay?", experiment: partialWrites},
	{name: "conversion", question: "What do Lua's values become in a reply?", experiment: conversion},
	{name: "truth", question: "Which replies count as false in Lua?", experiment: truth},
	{name: "big-integers", question: "Is an integer above 2^53 exact in a script?", experiment: bigIntegers},
	{name: "digits", question: "How many digits does a number keep as text?", experiment: digits},
	{name: "time", question: "Does TIME move while a script runs?", experiment: scriptTime},
	{
		name: "random", question: "Is math.random fit for making tokens?",
		disturbs: "restarts the server", experiment: random,
	},
	{
		name: "replication", question: "What does a replica get of a script?",
		disturbs: "attaches a replica", experiment: replication,
	},
}

func arguments(l *lab) Outcome {
	a, stock := l.client("A"), l.key("stock")
	split := a.do("EVAL", "return {KEYS, ARGV}", 1, stock, 9, 10)
	compared := a.do("EVAL", "return {type(ARGV[1]), tostring(ARGV[1] < ARGV[2])}", 1, l.key("unused"), 9, 10)
	return observedIf(split == `[["stock"], ["9", "10"]]` && compared == `["string", "false"]`, "strings",
		"The count after the script says how many arguments are KEYS; the rest are ARGV. "+
			"All arrive as strings, so 9 is not less than 10 until you apply tonumber.")
}

func callAndPcall(l *lab) Outcome {
	a, name := l.client("A"), l.key("name")
	a.do("SET", name, "text")
	call := a.eval("redis.call('INCR', KEYS[1]) return 'went on'", name)
	pcall := a.eval("local r = redis.pcall('INCR', KEYS[1]) return {'went on', r.err}", name)
	return observedIf(call.failed() && pcall.has(`["went on", "`), "call-stops",
		"redis.call ends the script and gives the client the error. redis.pcall hands the script "+
			"a table with an err field and goes on, so an error that the script does not test for is lost.")
}

func partialWrites(l *lab) Outcome {
	a, debit, credit := l.client("A"), l.key("debit"), l.key("credit")
	a.do("SET", credit, "text")
	transfer := a.eval("redis.call('DECR', KEYS[1]) redis.call('INCR', KEYS[2])", debit, credit)
	left := a.do("GET", debit)
	return observedIf(transfer.failed() && left == `"-1"`, "no-rollback",
		"The write before the error stays. An error from a script does not mean that it had no effect, "+
			"so check everything before the first write.")
}

func conversion(l *lab) Outcome {
	a := l.client("A")
	var replies []reply
	for _, value := range []string{"true", "false", "nil", "3.99", "-3.99", "tostring(3.99)", "{1, nil, 3}"} {
		replies = append(replies, a.eval("return "+value))
	}
	return observedIf(slices.Equal(replies, []reply{"1", nilReply, nilReply, "3", "-3", `"3.99"`, "[1]"}), "lossy",
		"true becomes 1, while false and nil both become nil. A fraction is cut toward zero unless it is "+
			"returned as a string, and a nil ends an array.")
}

func truth(l *lab) Outcome {
	a, missing := l.client("A"), l.key("missing")
	zero := a.eval("if redis.call('EXISTS', KEYS[1]) then return 'true' end return 'false'", missing)
	absent := a.eval("local v = redis.call('GET', KEYS[1]) return {tostring(v), tostring(v == nil)}", missing)
	return observedIf(zero == `"true"` && absent == `["false", "false"]`, "zero-is-true",
		"0 is true in Lua, so compare the reply of EXISTS or SETNX with 1. "+
			"A missing key reads as false, and a test for nil does not catch it.")
}

func bigIntegers(l *lab) Outcome {
	a, counter := l.client("A"), l.key("counter")
	a.do("SET", counter, int64(1)<<53)
	returned := a.eval("return redis.call('INCR', KEYS[1])", counter)
	switch stored := a.do("GET", counter); {
	case stored != `"9007199254740993"`:
		return unexpected
	case returned == "9007199254740992":
		return observed("rounds", "The stored value is exact, but the script saw it rounded, without any error. "+
			"Keep 64-bit counters, ids and nanosecond times as strings inside a script.")
	case returned == "9007199254740993":
		return observed("exact", "This server's scripts keep integers above 2^53 exact.")
	}
	return unexpected
}

func digits(l *lab) Outcome {
	const microseconds = "1700000000123456"
	a := l.client("A")
	joined := a.do("EVAL", "return tonumber(ARGV[1]) .. ''", 1, l.key("unused"), microseconds)
	switch formatted := a.do("EVAL", "return string.format('%.0f', tonumber(ARGV[1]))", 1, l.key("unused"), microseconds); {
	case formatted.text() != microseconds:
		return unexpected
	case joined.text() == "1.7000000001235e+15":
		return observed("fourteen", "Joining a number to a string keeps 14 digits, so times in microseconds collapse "+
			"into steps of 100, and sorted-set members made from them collide. string.format is exact.")
	case joined.text() == microseconds:
		return observed("exact", "All 16 digits of a time in microseconds survive being joined to a string.")
	}
	return unexpected
}

func scriptTime(l *lab) Outcome {
	// The loop takes about a millisecond: long for a clock in microseconds, short for other clients.
	elapsed, ok := l.client("A").eval("local a = redis.call('TIME') for i = 1, 200000 do end " +
		"local b = redis.call('TIME') return (b[1] - a[1]) * 1e6 + b[2] - a[2]").integer()
	if ok && elapsed == 0 {
		return observed("frozen", "TIME stands still inside a script. Every step sees the same moment, "+
			"and a loop that waits for the clock never ends.")
	}
	return observedIf(elapsed > 0, "advances", "TIME moves inside a script; the reply is in microseconds. "+
		"Read it once and keep it, so that every step works from the same moment.")
}

func random(l *lab) Outcome {
	const draw = "return math.random(1000000000)"
	l.startServer()
	a := l.client("A")
	first, second := a.eval(draw), a.eval(draw)
	l.restartServer()
	switch again := a.eval(draw); {
	case first.failed() || second.failed() || again.failed():
		return unexpected
	case first == second:
		return observed("same-every-call", "Every call draws the same numbers. Make tokens on the client.")
	case first == again:
		return observed("same-every-start", "The numbers differ between calls, but repeat after every restart. "+
			"Make tokens and unique members on the client.")
	}
	return observed("differs", "The numbers differ between calls and across a restart. "+
		"That shows no repeats, not that they are hard to guess.")
}

func replication(l *lab) Outcome {
	// With no threshold, the slow log lists every command that the replica runs.
	replica := l.startPair("--slowlog-log-slower-than", "0", "--slowlog-max-len", "10000")
	a, stamp, total := l.client("A"), l.key("stamp"), l.key("total")
	a.eval("redis.call('SET', KEYS[1], redis.call('TIME')[2]) redis.call('INCRBYFLOAT', KEYS[2], 1.5)", stamp, total)
	acknowledged := a.do("WAIT", 1, 2000) == "1"
	ran := replica.loggedCommands()
	l.note("R is the replica. Its slow log says that it ran: %s", strings.Join(ran, "; "))
	same := a.do("GET", stamp) == replica.do("GET", stamp)
	switch {
	case !acknowledged || len(ran) == 0:
		return unexpected
	case slices.ContainsFunc(ran, func(command string) bool { return strings.HasPrefix(command, "EVAL") }):
		return observed("script", "The replica runs the script again, so a script must do the same on every run.")
	}
	return observedIf(same, "effects", "The replica gets the script's writes, not the script. "+
		"A script may read TIME or draw random numbers, and both servers still hold the same values.")
}

// loggedCommands lists, oldest first, the commands in the slow log that name one of the lab's keys.
func (c *client) loggedCommands() []string {
	entries, err := redis.Values(c.quietly(cmd("SLOWLOG", "GET", 10000))[0], nil)
	c.lab.must(err)
	var commands []string
	for _, entry := range slices.Backward(entries) {
		var words []string
		fields, err := redis.Values(entry, nil)
		c.lab.must(err)
		_, err = redis.Scan(fields, nil, nil, nil, &words)
		c.lab.must(err)
		if command := strings.Join(words, " "); strings.Contains(command, c.lab.keyPrefix) {
			commands = append(commands, c.lab.withoutPrefix(command))
		}
	}
	return commands
}
