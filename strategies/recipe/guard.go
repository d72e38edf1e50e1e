package recipe

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/strategies"
)

//go:embed guard.lua
var guardTemplate string

// objectionMark ends the guard's own errors, which are never the script's answer.
const objectionMark = " (stopped by atombench)"

// IsObjection reports whether an error reply is the guard's.
func IsObjection(answer redis.Error) bool { return strings.Contains(string(answer), objectionMark) }

// guard wraps the script, line for line, in one that checks each command before
// it runs. That one takes Request.Key as a further, last argument.
func (s *script) guard(prefixedKeys bool) {
	shebang, body := splitShebang(s.Source)
	s.Script = strategies.NewScript(s.Name, shebang+"local function script(redis, server) "+strings.TrimSuffix(body, "\n")+"\nend\n\n"+guardSource(prefixedKeys))
}

func guardSource(prefixedKeys bool) string {
	refused := command.Names(func(c command.Spec) bool { return c.Refusal != "" })
	keyless := command.Names(func(c command.Spec) bool { return c.Refusal == "" && c.Keys == command.NoKeys })
	others := command.Names(func(c command.Spec) bool { return c.Refusal == "" && hasUnusualKeys(c) })
	var refusedOptions []string
	for _, name := range others {
		for _, option := range slices.Sorted(maps.Keys(command.Lookup(name).RefusedOptions)) {
			refusedOptions = append(refusedOptions, name+":"+option)
		}
	}
	return strings.NewReplacer(
		"@refused@", strings.Join(refused, " "),
		"@keyless@", strings.Join(keyless, " "),
		"@others@", strings.Join(others, " "),
		"@refusedOptions@", strings.Join(refusedOptions, " "),
		"@prefixedKeys@", strconv.FormatBool(prefixedKeys),
		"@objection@", objectionMark,
		"@keyRule@", keyRule,
		"@prefixRule@", prefixRule,
	).Replace(guardTemplate)
}

// hasUnusualKeys reports whether a command has keys other than its first argument.
func hasUnusualKeys(spec command.Spec) bool {
	return spec.Keys != command.NoKeys && spec.Keys != command.FirstArgument
}
