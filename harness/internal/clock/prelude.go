package clock

import (
	"cmp"
	_ "embed"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/atombench/atombench/internal/command"
)

var (
	//go:embed prelude.lua
	preludeTemplate string
	//go:embed library.lua
	libraryEnd string
)

const (
	// clockedSuffix ends the names of a library's clocked copy and of its functions.
	clockedSuffix = "_clocked"
	loopMessage   = "the script loops: it was stopped after"
)

// deadlineBefore7 is PEXPIRETIME for a server without it. It tries again if the millisecond turns meanwhile.
const deadlineBefore7 = `local function deadline_of(key)
  local function real_ms() local t = redis.call('TIME') return t[1] * 1000 + math.floor(t[2] / 1000) end
  while true do
    local before, left = real_ms(), redis.pcall('PTTL', key)
    if type(left) ~= 'number' or left < 0 then return left end
    if real_ms() == before then return before + left end
  end
end
`

const deadlineScript = deadlineBefore7 + "return deadline_of(KEYS[1])"

func prelude(before7 bool) string {
	shim := "local deadline_of\n"
	if before7 {
		shim = deadlineBefore7
	}
	return shim + strings.NewReplacer(
		"@timings@", lookup(command.Timings()), "@options@", lookup(command.ExpiryOptions()),
		"@farthest@", fmt.Sprint(int64(farthest)), "@loops@", loopMessage, "@most_traced@", fmt.Sprint(MostTraced),
		"@idle_scale@", fmt.Sprint(idleScale), "@longest_idle@", fmt.Sprint(longestIdle), "@idle_options@", command.IdleOptions,
	).Replace(preludeTemplate)
}

// lookup writes a table of timings as comparisons. A Lua table would be built anew for every call of the script.
func lookup(table iter.Seq2[string, command.Timing]) string {
	var cases []string
	for name, t := range table {
		cases = append(cases, fmt.Sprintf("if word == %q then use, unit, absolute, exact, place, rounding, fields = %q, %d, %t, %q, %d, %d, %t\n",
			name, t.Use, t.Unit, t.Absolute, cmp.Or(t.Exact, t.After), t.Place+1, t.Rounding, t.Fields))
	}
	return strings.Join(cases, "else") + "end"
}

// asFunction makes Lua the body of a function, in which the API has other meanings. It keeps
// the lines' numbers, and never reads the Lua, so it serves whatever the server accepts.
func asFunction(source, name string) (shebang, function string) {
	if strings.HasPrefix(source, "#!") {
		shebang, source, _ = strings.Cut(source, "\n")
		shebang += "\n"
	}
	return shebang, "local function " + name + "(redis, server, ...) " + source + "\nend\n"
}

func clockedScript(source string, before7 bool) string {
	shebang, function := asFunction(source, "script")
	return shebang + function + prelude(before7) + "local api = {call = false, pcall = false, __index = false}\nreturn run(api, KEYS, ARGV, script, api, rawget(_G, 'server') and api)\n"
}

var libraryName = regexp.MustCompile(`^#!\S+ .*\bname=\w+`)

func isLibrary(source string) bool { return libraryName.MatchString(source) }

func clockedLibrary(source string) string {
	shebang, function := asFunction(source, "library")
	return libraryName.ReplaceAllString(shebang, "${0}"+clockedSuffix) + function + prelude(false) + strings.ReplaceAll(libraryEnd, "@suffix@", clockedSuffix)
}
