package strategies

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/history"
)

// ShownNamespace stands for the run's namespace where a function library is shown.
const ShownNamespace = "myapp"

// luaFamily is a workload's scripts, from which lua, eval, function and lua-once all follow.
type luaFamily struct {
	// name ends the name of the function library.
	name    string
	summary string
	calls   map[string]call
	// reads are the operations that need no script.
	reads methods
	// alsoFails lists what breaks the scripts besides a lost reply.
	alsoFails []history.Hazard
}

func (f luaFamily) strategies() []Strategy {
	claims := func() []history.Hazard { return allBut(append(slices.Clip(f.alsoFails), history.LostReply)...) }
	function := define("function", "The scripts of lua as Redis Functions", claims(), f.methods(call.function))
	function.Needs = []Need{{functions}}
	function.Scripts = []Script{f.library(ShownNamespace)}
	function.Load = func(conn redis.Conn, namespace string) error {
		_, err := conn.Do("FUNCTION", "LOAD", "REPLACE", f.library(namespace).Source)
		return err
	}
	return []Strategy{
		define("lua", f.summary, claims(), f.methods(call.cached)),
		define("eval", "The scripts of lua, sent whole each time", claims(), f.methods(call.whole)),
		function,
		define("lua-once", "The scripts of lua, remembering each reply by request id", allBut(f.alsoFails...), f.methods(call.once)),
	}
}

func (f luaFamily) methods(invoke func(call) method) methods {
	all := methods{}
	maps.Copy(all, f.reads)
	for op, c := range f.calls {
		all[op] = invoke(c)
	}
	return all
}

// library makes a function of each script. Names are server-wide, so all start with the namespace.
func (f luaFamily) library(namespace string) Script {
	var source strings.Builder
	fmt.Fprintf(&source, "#!lua name=%s_%s\n", namespace, f.name)
	for _, op := range slices.Sorted(maps.Keys(f.calls)) {
		c := f.calls[op]
		fmt.Fprintf(&source, "\nredis.register_function('%s', function(KEYS, ARGV)\n%send)\n", c.functionName(namespace), indent(c.script.Source))
	}
	return NewScript(f.name+"_library.lua", source.String())
}
