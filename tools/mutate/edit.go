package main

import (
	"fmt"
	"slices"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/strategies"
)

// edit is one change, made on the way to the server, so that it serves Go code and recipes alike.
type edit struct {
	// script is replaced by source, or else split in two after so many calls.
	script     strategies.Script
	source     string
	splitAfter int
	// word is replaced in plain commands.
	word, with string
}

func (e edit) apply(s strategies.Strategy) strategies.Strategy {
	ops := strategies.Ops{}
	for name, op := range s.Ops {
		ops[name] = func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
			conn := env.Conn
			env.Conn = editedConn{Conn: conn, edit: e}
			defer func() { env.Conn = conn }()
			return op(env, req)
		}
	}
	s.Ops, s.BuiltIn = ops, false
	return s
}

type editedConn struct {
	redis.Conn
	edit
}

func (c editedConn) runsScript(args []any) bool {
	return c.script.SHA != "" && len(args) > 0 && (args[0] == c.script.SHA || args[0] == c.script.Source)
}

func (c editedConn) Send(name string, args ...any) error {
	name, args = c.changed(name, args)
	return c.Conn.Send(name, args...)
}

func (c editedConn) Do(name string, args ...any) (any, error) {
	if c.splitAfter > 0 && c.runsScript(args) {
		return c.doInTwo(args[1:])
	}
	name, args = c.changed(name, args)
	return c.Conn.Do(name, args...)
}

func (c editedConn) changed(name string, args []any) (string, []any) {
	switch {
	case c.source != "" && c.runsScript(args):
		return "EVAL", append([]any{c.source}, args[1:]...)
	case c.word == "":
		return name, args
	case name == c.word && c.with == "":
		return "PING", nil
	case name == c.word:
		return c.with, args
	}
	i := slices.Index(args, any(c.word))
	switch {
	case i < 0:
		return name, args
	case c.with == "":
		return name, slices.Delete(slices.Clone(args), i, i+1)
	}
	return name, slices.Replace(slices.Clone(args), i, i+1, any(c.with))
}

// The first half stops at the call after its last, and answers with the replies so far, or with the
// script's own if it ended sooner. The second half runs the script again, with those calls already answered.
const (
	firstHalf = `local replies = {}
local api = setmetatable({call = function(...)
  if #replies == %d then error('the first half is over') end
  replies[#replies + 1] = {redis.call(...)}
  return replies[#replies][1]
end}, {__index = redis})
local ended, reply = pcall(function(redis) %s
end, api)
return ended and {1, reply or false} or {0, cmsgpack.pack(replies)}`
	secondHalf = `local replies = cmsgpack.unpack(table.remove(ARGV))
local api = setmetatable({call = function(...)
  if #replies > 0 then return table.remove(replies, 1)[1] end
  return redis.call(...)
end}, {__index = redis})
return (function(redis) %s
end)(api)`
)

func (c editedConn) doInTwo(args []any) (any, error) {
	first, err := redis.Values(c.Conn.Do("EVAL", append([]any{fmt.Sprintf(firstHalf, c.splitAfter, c.script.Source)}, args...)...))
	switch {
	case err != nil:
		return nil, err
	case first[0] == int64(1):
		return first[1], nil
	}
	return c.Conn.Do("EVAL", slices.Concat([]any{fmt.Sprintf(secondHalf, c.script.Source)}, args, first[1:])...)
}
