package recipe

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// load saves a recipe as r.yaml, with further files given as name and content, and loads it from the working folder.
func load(t *testing.T, text string, files ...string) (strategies.Strategy, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for files = append(files, "r.yaml", text); len(files) > 0; files = files[2:] {
		if err := os.WriteFile(files[0], []byte(files[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load("r.yaml")
}

func mustLoad(t *testing.T, text string, files ...string) strategies.Strategy {
	t.Helper()
	s, err := load(t, text, files...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// hit is a recipe whose one operation has these lines, the first of which is line 5. It is always ok unless they say otherwise.
func hit(lines ...string) string {
	return "workload: fixed-window\nops:\n  hit:\n    <<: {ok: true}\n    " + strings.Join(lines, "\n    ") + "\n"
}

// lua is a hit by a script, whose first line is line 7.
func lua(lines ...string) string {
	return hit("keys: [$key, $key:b]", "lua: |\n      "+strings.Join(lines, "\n      "))
}

const incr = "command: [INCR, $key]"

var badRecipes = []struct{ text, want string }{
	{"", "r.yaml: a recipe is one YAML document"},
	{hit(incr) + "---\n" + hit(incr), "this file has 2"},
	{"ops:\n\thit: {}", "r.yaml:2: YAML does not allow a tab here"},
	{"- a", "r.yaml:1: a recipe must be a mapping"},
	{"ops: {}", `r.yaml:1: the field "workload" is missing`},
	{"workload: lok\nops: {}", `r.yaml:1: unknown workload "lok"; did you mean "lock"?`},
	{"workload: lock\nopps: {}", `r.yaml:2: unknown field "opps"; did you mean "ops"?`},
	{"workload: lock\nops:\n  acquir: {}", `r.yaml:3: unknown lock operation "acquir"; did you mean "acquire"?`},
	{"workload: lock\nops:\n  acquire: {ok: true, " + incr + "}", `r.yaml:2: a lock recipe needs the operation "release"`},
	{"workload: counter\nops:\n  add: {" + incr + "}", `r.yaml:2: a counter recipe needs a "value"`},
	{hit(incr) + "claims: [crahs]", `r.yaml:6: unknown hazard "crahs"; did you mean "crash"?`},
	{hit(incr) + "claims: {crash: 1}", "r.yaml:6: claims must be text"},
	{hit(incr) + "options: {quantity: 1}", `r.yaml:6: unknown fixed-window option "quantity"`},
	{"workload: lock\noptions: {renew: adds}\nops: {}", `r.yaml:2: unknown value of renew "adds"; did you mean "add"?`},
	{hit(incr) + "name: ../x", `r.yaml:6: the name "../x" cannot be part of a file name`},
	{hit(incr) + `name: "a\e[2J"`, `it contains '\x1b'`},
	{hit(incr) + "name: Lua", "belongs to a built-in strategy"},
	{hit(incr, incr), `r.yaml:6: mapping key "command" already defined`},
	{hit(incr, "lua: return 1"), "r.yaml:3: hit needs exactly one of command, script and lua"},
	{hit(incr, "keys: [$key]"), "r.yaml:6: keys is for a script"},
	{hit(incr, "steps: []"), "r.yaml:5: command cannot stand beside steps"},
	{hit("steps: []"), "r.yaml:5: steps is empty"},
	{hit("steps: [{command: [MULTI]}]"), "r.yaml:5: MULTI has no EXEC"},
	{hit("steps: [*other]"), "r.yaml:5: unknown anchor *other"},
	{hit(incr, "Command: [GET, $key]"), "r.yaml:6: Command is given twice: command is on line 5"},
	{hit("steps:", "- <<: 1"), "r.yaml:6: << must be a mapping"},
	{hit("steps:", "- <<: {okay: true}"), `r.yaml:6: unknown field of a step "okay"`},
	{hit(`command: SET $key "a`), "r.yaml:5: command: a quote is never closed"},
	{hit(`command: SET $key "a"b`), "r.yaml:5: command: a closing quote must be followed by a space"},
	{hit("command: |", "  INCR $key", "  PEXPIRE $key 5"), "r.yaml:5: command takes one line"},
	{hit("lua: return 1", "args: $owner, $limit"), `r.yaml:6: args: the comma would be sent as part of "$owner,"`},
	{hit("lua: return 1", "args: [$owner $limit]"), "r.yaml:6: args: $owner $limit would be sent as one argument"},
	{hit("command: [SET, $key, 1, PX $window_ms]"), "r.yaml:5: command: PX $window_ms would be sent as one argument"},
	{hit("lua: >", "  local n = 1 -- it's one", "  -- or more", "  return n"), `r.yaml:5: YAML joins these lines into one, so the comment "-- or more" swallows`},
	{hit("lua: local n = '--' -- one", "  return n"), `r.yaml:5: YAML joins these lines into one, so the comment "-- one" swallows`},
	{hit(`lua: "local n = 1 -- one`, `  return n"`), "r.yaml:5: YAML joins these lines"},
	{hit("lua: return #KEYS"), "r.yaml:5: YAML reads #KEYS as a comment"},
	{lua("-- return 1"), "r.yaml:7: the script has nothing but comments"},
	{lua("local token = ARGV[1]", "return redis.call('GET', KEYS[1]) == token"), "r.yaml:8: the script compares with ARGV[1], which is nil, since args has 0"},
	{hit("command: [INCR $key]"), "r.yaml:5: command: INCR $key would be sent as one argument"},
	{hit("command: [$owner, $key]"), "r.yaml:5: command must start with a command's name"},
	{hit("command: [SET, $key, null]"), "r.yaml:5: each item of command needs a value"},
	{hit("command: [SET, $key, $onwer]"), `r.yaml:5: unknown placeholder "$onwer"; did you mean "$owner"?`},
	{hit("command: [SET, $key, $later]", "as: later"), `r.yaml:5: unknown placeholder "$later"`},
	{hit("command: [SET, $key, ${arg + 1}]"), "r.yaml:5: unquoted ${…}"},
	{hit(`command: [SET, $key, "${arg + 1"]`), "r.yaml:5: ${arg + 1 has no closing brace"},
	{hit(`command: [SET, $key, "${limt + 1}"]`), `r.yaml:5: ${…}: unknown name "limt"; did you mean "limit"?`},
	{hit("steps: [{" + incr + ", when: reply[0] == 1}]"), "put quotes around"},
	{hit(incr, "as: key"), `r.yaml:6: as: "key" already has a meaning`},
	{hit(incr, "as: not"), `r.yaml:6: as: "not" cannot be a name`},
	{hit(incr, "ok: reply <= $limit"), `r.yaml:6: ok: unknown name "$limit"; did you mean "limit"?`},
	{hit(incr, "ok: reply = 1"), "r.yaml:6: ok: unexpected token"},
	{hit(incr, "ok: 1"), `r.yaml:6: ok: "1" is not true or false`},
	{hit(incr, "ok: !(reply == 1)"), "r.yaml:6: YAML reads !(reply as a tag"},
	{"workload: fixed-window\nops:\n  hit: {" + incr + "}", "r.yaml:3: hit does not say which reply means yes"},
	{hit("command: [INCRBY, $key, $arg]"), "r.yaml:5: $arg has no value here: no fixed-window operation takes an argument"},
	{hit(incr, "ok: reply + arg <= limit"), "r.yaml:6: ok: $arg has no value here"},
	{hit(incr, "reserved: reply"), `r.yaml:6: unknown field "reserved"`},
	{hit(incr, `refused_error: ""`), "r.yaml:6: refused_error needs some text"},
	{hit(incr, "remember: {owner: reply}"), `r.yaml:6: remember: "owner" already has a meaning`},
	{hit(incr, "remember: reply"), "r.yaml:6: remember must be a mapping"},
	{hit(incr) + "terms: {lease: 30s}", `r.yaml:6: unknown fixed-window term "lease"`},
	{hit(incr) + "terms: {window: 60}", `r.yaml:6: window must be a duration with its unit`},
	{hit(incr) + "terms: {window: 1ms}", `r.yaml:6: window must be whole milliseconds, from 50ms`},
	{hit(incr) + "terms: {limit: 0}", `r.yaml:6: limit must be a whole number of 1 or more, not "0"`},
	{hit("script: gone.lua"), "r.yaml:5: script gone.lua: no such file"},
	{hit("script: return redis.call('INCR', KEYS[1])"), `r.yaml:5: script names a file`},
	{hit(incr) + strings.Repeat("#", maxFileSize), "r.yaml: the file is too large: the limit is 256 KiB"},
	{strings.Repeat("[", maxFileSize), "r.yaml: the recipe is too large"},

	{hit("command: [INCR, hits]"), `r.yaml:5: INCR: the key "hits" is outside $key…`},
	{hit("command: [INCR, hits:$owner]"), `the key "hits:$owner" is outside $key…; every key must contain $key`},
	{hit(`command: [INCR, ""]`), `the key "" is outside`},
	{hit("command: XREAD BLOCK 0 STREAMS $key 0"), "XREAD with BLOCK is not allowed: it blocks"},
	{hit("command: XREAD STREAMS $key other 0 0"), `XREAD: the key "other" is outside`},
	{hit("command: SORT $key STORE other"), `SORT: the key "other" is outside`},
	{lua("redis.call('SORT', KEYS[1], 'by', 'weight:*')"), "SORT with BY is not allowed"},
	{hit("steps: [{command: [MGET, $key:a:1, 7:b]}]"), `the key "7:b" is outside`},
	{hit("command: [INCR, $owner]"), `the key "$owner" is outside`},
	{hit("command: [MSET, $key, 1, total, 2]"), `MSET: the key "total" is outside`},
	{hit("command: [ZUNIONSTORE, $key, 2, $key:a, b]"), `ZUNIONSTORE: the key "b" is outside`},
	{hit("command: [ZUNIONSTORE, $key, $limit, $key:a, b]"), "its keys cannot be found"},
	{hit("command: [flushall]"), "r.yaml:5: FLUSHALL is not allowed: it is server-wide"},
	{hit("command: [KEYS, $key*]"), "KEYS is not allowed"},
	{hit("command: [EVAL, return 1, 0]"), `give the Lua under "script" or "lua"`},
	{hit("lua: return 1", `keys: [$key, "{product:stock}"]`), `r.yaml:6: the key "{product:stock}" is outside $key…, ` +
		`and in a different cluster slot: "{product:stock}" is in slot 6693, "$key" in slot 13907`},
	{hit("lua: return 1", `keys: ["{product:stock}", "{product:stock:lock}"]`),
		`"{product:stock}" is in slot 6693, "{product:stock:lock}" in slot 12505`},
	{lua("local n = 1", "if n > 1 then", "  redis.call('INCR', 'stats')", "end"), `r.yaml:9: INCR: the key "stats" is outside`},
	{lua("local name = 'user:' .. ARGV[1]", "redis.pcall('del', KEYS[1], name)") + "    args: $owner", `r.yaml:8: DEL: the key "user:$owner" is outside`},
	{lua("local call = redis.call", "call('SET', 'a', 1)"), `r.yaml:8: SET: the key "a" is outside`},
	{lua("#!lua", "server.call('CONFIG', 'SET', 'a', 1)"), "r.yaml:8: CONFIG is not allowed"},
	{hit("lua: redis.call('GET', ARGV[1])", "args: [other]"), `r.yaml:5: GET: the key "other" is outside`},
}

func TestBadRecipesAreRefusedWithFileLineAndCause(t *testing.T) {
	for _, bad := range badRecipes {
		if _, err := load(t, bad.text); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%.200s\ngot  %v\nwant %s", bad.text, err, bad.want)
		}
	}
}

func TestOtherWaysToWriteARecipeMeanTheSame(t *testing.T) {
	const script = "lua: return ARGV[1]"
	describe := func(text string) string {
		s := mustLoad(t, text)
		return fmt.Sprint(s.Commands, s.Scripts, s.Claims)
	}
	plain := hit(script, "keys: [$key]", `args: [a b, "${limit + 1}"]`, "ok: true") + "claims: [crash]"
	for name, text := range map[string]string{
		"single values": hit(script, "keys: $key", `args: '"a b" ${limit + 1}'`, "ok: true") + "claims: crash",
		"letter case":   strings.NewReplacer("ops", "Ops", "hit", "HIT", "keys", "KEYS", "lua", "Lua", "crash", "Crash").Replace(plain),
		"merge keys": "x-a: &a {keys: [$key], args: [wrong], ok: true}\nx-b: &b {<<: *a, lua: return 0}\nx-c: &c {" + `lua: "return ARGV[1]"}` + "\n" +
			strings.Replace(hit(`ARGS: [a b, "${limit + 1}"]`, "x-note: mine"), "{ok: true}", "[*c, *b]", 1) + "claims: [crash]",
		"a circle of merges": strings.NewReplacer("hit:", "hit: &self", "{ok: true}", "*self").Replace(plain),
	} {
		if got, want := describe(text), describe(plain); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestWhatOnlyLooksLikeAMistakeLoads(t *testing.T) {
	for _, text := range []string{
		hit("lua: return 1", `args: ["$owner $limit", a b]`, "keys:", "ok: true"),
		hit("lua: >", "  local a = '--'", "  --[[ b ]] local b = 1", "  return a -- the end", "ok: true"),
		hit("lua: >", "  -- one", "", "  return 1", "ok: true"),
		hit("lua: return 1 # one", "ok: true"),
		lua("if ARGV[1] and redis.call('GET', KEYS[1]) == ARGV[1] then return 1 end"),
		lua("local mode = ARGV[1]", "if mode == 'x' or mode ~= nil then return redis.call('GET', KEYS[1]) == mode end"),
		lua("if #ARGV > 0 then return redis.call('GET', KEYS[1]) == ARGV[1] end"),
	} {
		if _, err := load(t, text); err != nil {
			t.Errorf("%s%v", text, err)
		}
	}
}

func TestAScriptFileIsBlamedByItsOwnLines(t *testing.T) {
	for source, want := range map[string]string{
		"\nredis.call('GET', 'x')":         `s.lua:2: GET: the key "x" is outside`,
		strings.Repeat("-", maxFileSize+1): "r.yaml:5: script s.lua: the file is too large",
		"\n":                               "r.yaml:5: the script is empty",
	} {
		if _, err := load(t, hit("script: s.lua"), "s.lua", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	text := "# 限流器\nname: débit 限流\n" + hit("steps:", "  - script: s.lua", "  - lua: |", "      -- größer", "      return 1")
	const source = "-- 计数\nreturn 1\n"
	want := mustLoad(t, text, "s.lua", source)
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			s, _ = textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		if got := mustLoad(t, save(text), "s.lua", save(source)); got.Name != "débit 限流" || !reflect.DeepEqual(got.Scripts, want.Scripts) {
			t.Errorf("%s: got %q with %v", name, got.Name, got.Scripts)
		}
	}
}

func TestWhatTheHarnessMustKnowIsWorkedOut(t *testing.T) {
	traits := func(s strategies.Strategy) string {
		var all []string
		for _, trait := range []struct {
			name string
			has  bool
		}{{"seconds", s.Seconds}, {"stateful", s.Stateful}, {"replica", s.NeedsReplica}} {
			if trait.has {
				all = append(all, trait.name)
			}
		}
		return strings.Join(all, " ")
	}
	for text, want := range map[string]string{
		hit("command: [PEXPIRE, $key, $window_ms]"):                               "",
		hit(`command: [EXPIRE, $key, "${window_s + 0}"]`):                         "seconds",
		hit("command: [WATCH, $key]"):                                             "stateful",
		hit("command: [WAIT, 1, 10]"):                                             "stateful replica",
		hit("steps: [{command: [MULTI]}, {command: [EXEC]}]"):                     "",
		hit("steps: [{command: [MULTI]}, {command: [EXEC], when: reply != nil}]"): "stateful",
	} {
		if got := traits(mustLoad(t, text)); got != want {
			t.Errorf("%sgot %q, want %q", text, got, want)
		}
	}
}

func TestDefaultsAndOptions(t *testing.T) {
	if s := mustLoad(t, hit(incr)); s.Name != "r" || !reflect.DeepEqual(s.Claims, history.Essential()) || s.Recipe.Text != hit(incr) {
		t.Errorf("got %+v", s)
	}
	s := mustLoad(t, fmt.Sprintf("workload: Lock\nclaims: []\noptions: {reacquire: OK, renew: add}\nops: {acquire: &op {%s}, release: *op}", incr+", ok: true"))
	if len(s.Claims) != 0 || !slices.Equal(s.Variants, history.Variants{workloads.Reacquire, workloads.RenewAdds}) || s.Workload != "lock" || s.Ops["renew"] != nil {
		t.Errorf("got %+v", s)
	}
}

func TestTerms(t *testing.T) {
	if got := mustLoad(t, hit(incr)+"terms: {Window: 1m30s, limit: 100}").Terms; got != (history.Terms{Window: 90 * time.Second, Limit: 100}) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAScriptWithUnreadableKeysIsGuarded(t *testing.T) {
	for source, guarded := range map[string]bool{
		"return redis.call('MGET', KEYS[1], KEYS[#KEYS])":                    false,
		"local k = KEYS[1] .. ':' .. ARGV[1]; return redis.call('GET', k)":   false,
		"redis.log(redis.LOG_DEBUG, 'x'); redis.call('SADD', KEYS[1], f())":  false,
		"local k = KEYS[1]; k = ARGV[1]; return redis.call('GET', k)":        true,
		"local function get(k) return redis.call('GET', k) end":              true,
		"KEYS[1] = ARGV[1]; return redis.call('GET', KEYS[1])":               true,
		"table.insert(KEYS, 1, 'x'); return redis.call('GET', KEYS[1])":      true,
		"return redis.call('DEL', KEYS[1], unpack(ARGV))":                    true,
		"return redis.call('MSET', KEYS[1], unpack(ARGV))":                   true,
		"return redis.call(ARGV[1], KEYS[1])":                                true,
		"return pcall(redis.call, 'GET', 'x')":                               true,
		"local a, b = b, a; return redis.call('GET', a)":                     true,
		"return redis.call('GET', string.format('%s:%d', KEYS[1], ARGV[1]))": true,
	} {
		if got := mustLoad(t, lua(source)).Scripts[0].Source != source+"\n"; got != guarded {
			t.Errorf("%s: guarded = %v", source, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, bad := range badRecipes {
		f.Add(bad.text[:min(len(bad.text), 1000)])
	}
	for _, w := range workloads.All() {
		text, err := Starter(w)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	watchLoop, err := os.ReadFile("../../examples/recipes/watch-loop.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(watchLoop))
	path := filepath.Join(f.TempDir(), "r.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/") && strings.Contains(text, "script:") {
			t.Skip("it might name a file outside the test's folder")
		}
		r, err := parse(path, text)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, filepath.Dir(path)) || strings.ContainsFunc(message, unicode.IsControl) {
				t.Fatalf("the error is not one line that names the file: %q", message)
			}
		} else if s := r.strategy(); len(s.Ops) == 0 || filepath.Base(s.Name) != s.Name {
			t.Fatalf("accepted %+v", s)
		}
	})
}
