package strategies

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// call is an operation that one script does.
type call struct {
	script     Script
	keys, args []param
	decode     func(reply any, err error) (Reply, error)
}

// param is one of a script's keys or arguments, with the name that a reader sees.
type param struct {
	name string
	of   func(env *Env, req *Request) any
}

var (
	theKey   = []param{keyWith("")}
	owner    = param{"owner", func(_ *Env, req *Request) any { return req.Owner }}
	amount   = param{"n", func(_ *Env, req *Request) any { return req.Arg }}
	leaseArg = param{"lease", amount.of}
	limit    = param{"limit", func(_ *Env, req *Request) any { return req.Limit }}
	window   = param{"window", func(_ *Env, req *Request) any { return req.Window.Milliseconds() }}
	now      = param{"now", func(env *Env, _ *Request) any { return env.Now().UnixMilli() }}
)

func keyWith(suffix string) param {
	return param{"key" + suffix, func(_ *Env, req *Request) any { return req.Key + suffix }}
}

// arguments are those of EVALSHA, EVAL and FCALL, which differ only in the first.
func (c *call) arguments(first any, env *Env, req *Request) []any {
	args := append(make([]any, 0, 2+len(c.keys)+len(c.args)), first, len(c.keys))
	for _, p := range c.keys {
		args = append(args, p.of(env, req))
	}
	for _, p := range c.args {
		args = append(args, p.of(env, req))
	}
	return args
}

// show writes the call for a reader, with its script given by the verb and a name.
func (c *call) show(verb, name string) string {
	words := []string{verb, name, strconv.Itoa(len(c.keys))}
	for _, p := range slices.Concat(c.keys, c.args) {
		words = append(words, p.name)
	}
	return strings.Join(words, " ")
}

// cached runs the script by its SHA.
func (c call) cached() method {
	var sha any = c.script.SHA // Boxed once, not on every call.
	return method{
		do: func(env *Env, req *Request) (Reply, error) {
			return c.decode(c.script.EvalSHA(env.Conn, c.arguments(sha, env, req)...))
		},
		sends:   c.show("EVALSHA", c.script.Name),
		scripts: []Script{c.script},
	}
}

// whole sends the script's source every time.
func (c call) whole() method {
	var source any = c.script.Source
	return method{
		do: func(env *Env, req *Request) (Reply, error) {
			return c.decode(env.Conn.Do("EVAL", c.arguments(source, env, req)...))
		},
		sends:   c.show("EVAL", c.script.Name),
		scripts: []Script{c.script},
	}
}

// function calls the script as a function of its workload's library.
func (c call) function() method {
	suffix := c.functionName("")
	return method{
		do: func(env *Env, req *Request) (Reply, error) {
			return c.decode(env.Conn.Do("FCALL", c.arguments(env.Namespace+suffix, env, req)...))
		},
		sends: c.show("FCALL", c.functionName(ShownNamespace)),
	}
}

func (c *call) functionName(namespace string) string {
	return namespace + "_" + strings.TrimSuffix(c.script.Name, ".lua")
}

// once runs the script so that a repeat of the same request is harmless.
func (c call) once() method {
	name := strings.TrimSuffix(c.script.Name, ".lua") + "_once.lua"
	c.script = NewScript(name, fmt.Sprintf("local function run()\n%send\n\n%s", indent(c.script.Source), embedded("once.lua").Source))
	receipt := param{"key:once:id", func(_ *Env, req *Request) any { return req.Key + ":once:" + req.ID() }}
	c.keys = append(slices.Clip(c.keys), receipt)
	return c.cached()
}

func indent(source string) string {
	var indented strings.Builder
	for line := range strings.Lines(source) {
		indented.WriteString("  " + line)
	}
	return indented.String()
}
