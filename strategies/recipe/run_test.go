package recipe

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/strategies/internal/rig"
)

// client runs a recipe on the key {k}, in an empty database.
func client(t *testing.T, srv *server.Server, text string, files ...string) *rig.Client {
	t.Helper()
	c := rig.New(t, srv, mustLoad(t, text, files...))
	c.Request.Key = "{k}"
	if _, err := srv.DeleteKeys("{k}"); err != nil {
		t.Fatal(err)
	}
	return c
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func expectStart(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("got  %s\nwant %s…", got, want)
	}
}

func TestWords(t *testing.T) {
	srv := redistest.Start(t)
	for word, want := range map[string]string{
		"007": "007", "NO": "NO", "-inf": "-inf", "$$key$": "$key$", "$key:$owner": "{k}:alice", `"${key}_a"`: "{k}_a",
		"-$arg": "5", `"-${arg + 5}"`: "0", "-$owner": "-alice", "($now_s": "(1700000000", "$now_us": "1700000000123456",
		"$lease_s": "2", "$lease_ms": "1001", "$request_id": "1", `"${now_us / 1}"`: "1700000000123456", `"${int(nil) + arg}"`: "-5",
		`"${ {a: '}'}.a }"`: "}",
	} {
		c := client(t, srv, "workload: counter\nops:\n  add:\n    command: [ECHO, "+word+"]\n    value: 0")
		c.Env.Now = func() time.Time { return time.UnixMicro(1700000000123456) }
		c.Request.Lease = 1001 * time.Millisecond
		expect(t, c.Do("add", -5), "0")
		expect(t, c.Flushes[0][0][1], want)
	}
}

func TestRepliesAndMistakesAboutThem(t *testing.T) {
	srv := redistest.Start(t)
	const call = "error: r.yaml:6: hit: EVALSHA hit.lua 0 answered "
	for _, test := range []struct{ reply, field, want string }{
		{"1", "ok: reply == 1", "ok"},
		{"0", "ok: reply == 1", "refused"},
		{"{ok='OK'}", `ok: reply == "OK"`, "ok"},
		{"0", `ok: reply == "OK"`, "refused"},
		{"nil", "ok: reply == nil", "ok"},
		{"nil", "ok: reply == null", "ok"},
		{"1", "ok: reply != NULL && True", "ok"},
		{"nil", "ok: reply != null", "refused"},
		{"-2", "ok: reply >= 0", "refused"},
		{"{1, {'a'}}", `ok: reply[0] == 1 && reply[1][0] == "a"`, "ok"},
		{"'1'", `ok: reply == 1 || reply == "1"`, "ok"},
		{"'9007199254740993'", "value: reply", "9007199254740993"},
		{"nil", "value: reply", "0"},
		{"8", "value: reply / 2", "4"},

		{"'1'", "ok: reply == 1", call + `"1", but ok: reply == 1: reply is "1", which does not equal 1; did you mean reply == "1"?`},
		{"'OK'", "ok: reply == 1", call + `"OK", but ok: reply == 1: reply is "OK", which does not equal 1`},
		{"{true}", "ok: reply[0] == true", call + "[1], but ok: reply[0] == true: reply[0] is 1, which does not equal true"},
		{"1", "ok: reply", call + "1, but ok: reply: gives 1, not true or false"},
		{"nil", "ok: reply >= 0", call + "nil, but ok: reply >= 0: invalid operation"},
		{"'\\27x'", "value: reply", call + `"\x1bx", but value: reply: gives "\x1bx", not a whole number`},
		{"7", "value: reply / 2", call + "7, but value: reply / 2: gives 3.5, not a whole number"},
		{"{1, {err='ERR inside'}}", "ok: true", "error: r.yaml:5: hit: EVALSHA hit.lua 0 answered ERR inside"},
	} {
		got := client(t, srv, hit("lua: return "+test.reply, test.field)).Do("hit", 0)
		expectStart(t, got, test.want)
	}
}

func TestLuaErrorsNameTheirLine(t *testing.T) {
	srv := redistest.Start(t)
	const plain, guarded = "local k = KEYS[1]", "local k = tostring(KEYS[1])"
	for _, first := range []string{plain, guarded} {
		for _, wrong := range []string{"local n = nil + 1", "redis.call('INCRBY', k, 'x')"} {
			lines := []string{"#!lua", first, "redis.call('GET', k)", wrong, "return 1"}
			got := client(t, srv, lua(lines...)).Do("hit", 0)
			expectStart(t, got, "error: r.yaml:10: hit: EVALSHA hit.lua 2 {k} {k}:b")
			got = client(t, srv, hit("script: s.lua", "keys: [$key]"), "s.lua", strings.Join(lines, "\n")).Do("hit", 0)
			if !strings.HasPrefix(got, "error: s.lua:4: hit: EVALSHA s.lua 1 {k}") || !strings.Contains(got, "(called at r.yaml:5) answered ERR") {
				t.Error(got)
			}
		}
	}
	err := mustLoad(t, lua("local a = 1", "if a then else else end")).Load(redistest.Dial(t, srv), "")
	if err == nil || !strings.HasPrefix(err.Error(), "r.yaml:8: loading hit.lua: ERR") {
		t.Errorf("a syntax error gave %v", err)
	}
}

func TestKeysWorkedOutAtRunTimeCannotStray(t *testing.T) {
	srv := redistest.Start(t)
	for text, want := range map[string]string{
		hit(`command: [SET, "${'x' + key}", 1]`):                              `error: r.yaml:5: hit: the key "x{k}" does not start with $key`,
		hit("lua: redis.call('SET', KEYS[1], 1)", `keys: ["${'x' + owner}"]`): `the key "xalice" is outside $key`,
		lua("redis.call('SET', string.upper('x'), 1)"):                        `SET: the key "X" is outside $key`,
		lua("redis.pcall('MSET', unpack({KEYS[1], 1, 'x', 2}))"):              `MSET: the key "x" is outside $key`,
		hit("lua: redis.call('SET', KEYS[2], 1)", `keys: [$key, ""]`):         `SET: the key "" is outside $key`,
		hit("lua: redis.call('SET', KEYS[#KEYS], 1)", `keys: [$key, ""]`):     `SET: the key "" is outside $key`,
		hit(`command: [SET, "a:${owner + ''}", 1]`):                           `the key "a:alice" is outside $key`,
		lua("redis.call('SET', 'a:' .. string.upper('x'), 1)"):                `SET: the key "a:X" is outside $key`,
		lua("redis.call('SET', table.concat({'a', KEYS[1]}), 1)"):             `SET: the key "a{k}" does not start with $key`,
		hit(`command: [SORT, $key, "${'STORE'}", x]`):                         `the key "x" is outside $key`,
		hit(`command: [COPY, $key, $key:b, "${'db'}", 1]`):                    "COPY with DB is not allowed",
		lua("redis.call('SORT', KEYS[1], string.lower('STORE'), 'x')"):        `SORT: the key "x" is outside $key`,
		lua("redis.call('COPY', KEYS[1], KEYS[2], string.lower('DB'), 1)"):    "COPY with DB is not allowed",
		lua("redis.call('XREAD', 'STREAMS', string.upper('x'), 0)"):           `XREAD: the key "X" is outside $key`,
		lua("redis.call(string.lower('FLUSHALL'))"):                           "FLUSHALL is not allowed",
		lua("redis.call(string.lower('KEYS'), KEYS[1])"):                      "KEYS is not allowed",
		lua("redis.call('SET', KEYS[1] == '' and KEYS[1] or 7, 1)"):           `SET: the key "7" is outside $key`,
	} {
		if got := client(t, srv, text).Do("hit", 0); !strings.Contains(got, want) {
			t.Errorf("%sgot  %s\nwant %s", text, got, want)
		}
		if n, err := srv.KeyCount(); n != 0 || err != nil {
			t.Fatalf("%swrote %d keys (%v)", text, n, err)
		}
	}
}

func TestAGuardedScriptBehavesAsItWould(t *testing.T) {
	c := client(t, redistest.Start(t), lua(
		"local r = redis",
		"r.call('MSET', unpack({KEYS[1], 'x', KEYS[2], #ARGV}))",
		"assert(r.pcall('INCR', KEYS[1]).err and r.call('TIME') and r.sha1hex(''))",
		"return r.call('INCRBY', KEYS[2], 5) -- the end")+"    value: reply\n")
	expect(t, c.Do("hit", 0), "5")
}

func TestTheGuardDefinesServerOnlyWhereTheServerDoes(t *testing.T) {
	srv := redistest.Start(t)
	_, unguarded := redistest.Dial(t, srv).Do("EVAL", "return (server or redis).call('PING')", 0)
	got := client(t, srv, lua("return (server or redis).call('PING')")).Do("hit", 0)
	if unguarded == nil {
		expect(t, got, "ok")
	} else if !strings.Contains(got, "nonexistent global variable 'server'") {
		t.Errorf("the script alone fails with %v, but guarded it gives %s", unguarded, got)
	}
}

func TestStreamsCopiesAndSortsRun(t *testing.T) {
	srv := redistest.Start(t)
	for _, first := range []string{"local k = KEYS[1]", "local k = tostring(KEYS[1])"} {
		c := client(t, srv, lua(first,
			"redis.call('XGROUP', 'CREATE', k, 'g', '$', 'MKSTREAM')",
			"redis.call('XADD', k, '*', 'job', 7)",
			"redis.call('XREADGROUP', 'GROUP', 'g', 'a', 'COUNT', 1, 'STREAMS', k, '>')",
			"local claimed = redis.call('XAUTOCLAIM', k, 'g', 'b', 0, 0)",
			"redis.call('COPY', k, k .. ':copy')",
			"local read = redis.call('XREAD', 'STREAMS', k .. ':copy', 0)",
			"redis.call('RPUSH', KEYS[2], 9, claimed[2][1][2][2], #read)",
			"return redis.call('SORT', KEYS[2])")+"    value: join(reply)\n")
		expect(t, c.Do("hit", 0), "179")
	}
}

func TestKeysNeedOnlyContainTheKey(t *testing.T) {
	srv := redistest.Start(t)
	conn := redistest.Dial(t, srv)
	for text, want := range map[string]string{
		hit("command: INCR a:$key"):                                                                                               "a:{k}",
		hit(`command: [INCR, "a:${key + ':b'}"]`):                                                                                 "a:{k}:b",
		hit("lua: redis.call('INCR', KEYS[1])", `keys: ["a:{$key}"]`):                                                             "a:{{k}}",
		hit("lua: redis.call('INCR', tostring(KEYS[1]))", "keys: a:$key"):                                                         "a:{k}",
		hit("lua: redis.call('INCR', ARGV[1] .. KEYS[1])", "keys: $key", `args: "a:"`):                                            "a:{k}",
		lua("redis.call('INCR', 'a:' .. KEYS[1])"):                                                                                "a:{k}",
		lua("redis.call('INCR', string.format('a:%s', KEYS[1]))"):                                                                 "a:{k}",
		lua("local function name(k) return 'a:' .. k end", "redis.call('INCR', name(KEYS[1]))"):                                   "a:{k}",
		lua("local function incr(k) redis.call('INCR', k) end", "incr('a:' .. KEYS[1])"):                                          "a:{k}",
		lua("local k = KEYS[1]", "k = 'a:' .. k", "redis.call('INCR', k .. ':b')"):                                                "a:{k}:b",
		lua("local function incr(k) redis.call('INCR', k) end", "incr(KEYS[1], 'a' .. KEYS[1])"):                                  "{k}",
		hit("lua: redis.call('INCR', ARGV[1] .. KEYS[1])", "keys: $key", `args: [""]`):                                            "{k}",
		hit("lua: redis.call('INCR', KEYS[1]) if KEYS[2] ~= '' then redis.call('INCR', KEYS[2] .. ':n') end", `keys: [$key, ""]`): "{k}",
	} {
		redistest.Do(t, conn, "FLUSHALL")
		expect(t, client(t, srv, text).Do("hit", 0), "ok")
		if private := mustLoad(t, text).PrivateKeys; private == strings.HasPrefix(want, "{k}") {
			t.Errorf("%sPrivateKeys is %v", text, private)
		}
		keys, err := redis.Strings(conn.Do("KEYS", "*"))
		if err != nil || !slices.Equal(keys, []string{want}) {
			t.Errorf("%swrote %q (%v), want %s", text, keys, err, want)
		}
	}
}

func TestStepsShareAFlushOnlyWhereRedisClientsDo(t *testing.T) {
	srv := redistest.Start(t)
	const watch, get, multi, exec = "{command: [WATCH, $key]}", "{command: [GET, $key], as: old}", "{command: [MULTI]}", "{command: [EXEC]}"
	never := func(step string) string { return strings.Replace(step, "]", "], when: false", 1) }
	for want, steps := range map[string][]string{
		"GET | GET":                  {get, get},
		"WATCH GET | MULTI SET EXEC": {watch, get, multi, `{command: [SET, $key, "${int(old) + 1}"]}`, exec},
		"WATCH GET | UNWATCH":        {watch, get, never(multi), never(exec)},
		"WATCH | UNWATCH":            {watch},
		"WATCH | ECHO | UNWATCH":     {watch, "{command: [ECHO, $reply]}", "{command: [UNWATCH]}"},
		"MULTI GET | ECHO EXEC":      {multi, get, "{command: [ECHO, $old]}", exec},
		"MULTI GET | DISCARD":        {multi, get, never(exec)},
		"MULTI EVAL EXEC":            {multi, "{lua: return 1}", exec},
	} {
		c := client(t, srv, hit("steps: ["+strings.Join(steps, ", ")+"]"))
		expect(t, c.Do("hit", 0), "ok")
		expect(t, c.Sent(), want)
	}
}

func TestAnErrorInATransactionNamesItsStepAndLeavesNothingOpen(t *testing.T) {
	srv := redistest.Start(t)
	for step, want := range map[string]string{
		"[INCRBY, $key, x]":            "error: r.yaml:8: hit: INCRBY {k} x answered ERR value is not an integer",
		"[INCRBY, $key]":               "error: r.yaml:8: hit: INCRBY {k} answered ERR wrong number",
		`[INCRBY, $key, "${[limit]}"]`: "error: r.yaml:8: hit: ",
	} {
		c := client(t, srv, hit("steps:", "- command: [WATCH, $key]", "- command: [MULTI]", "- command: "+step, "- command: [EXEC]"))
		expectStart(t, c.Do("hit", 0), want)
		reply, err := c.Env.Conn.Do("PING")
		expect(t, fmt.Sprint(reply, err), "PONG<nil>")
	}
}

func TestAnErrorReplyCanBeARefusal(t *testing.T) {
	srv := redistest.Start(t)
	const busy = `{lua: "return redis.error_reply('BUSYKEY taken')"}`
	for steps, want := range map[string]string{
		busy + ", {command: INCR $key}":                      "refused",
		"{command: WATCH $key}, " + busy:                     "refused",
		"{command: MULTI}, " + busy + ", {command: EXEC}":    "refused",
		`{lua: "error('it is taken')"}`:                      "refused",
		`{lua: "return 'taken'"}`:                            "ok",
		`{lua: "return redis.error_reply('OTHER')"}`:         "error: r.yaml:5: hit: EVALSHA hit.lua 0 answered",
		`{lua: "redis.call('INCR', string.lower('TAKEN'))"}`: "error: r.yaml:5: hit: EVALSHA hit.lua 0 {k} answered",
	} {
		c := client(t, srv, hit("steps: ["+steps+"]", "refused_error: taken"))
		expectStart(t, c.Do("hit", 0), want)
		// A WATCH that was left open would abort this transaction, and a later step would have made the key.
		redistest.Do(t, c.Env.Conn, "APPEND", "{k}", "")
		redistest.Do(t, c.Env.Conn, "MULTI")
		redistest.Do(t, c.Env.Conn, "STRLEN", "{k}")
		expect(t, fmt.Sprint(redistest.Do(t, c.Env.Conn, "EXEC")), "[0]")
	}
}

func TestAClientRemembersWhatItsSuccessesSaw(t *testing.T) {
	srv := redistest.Start(t)
	const text = `
workload: lock
ops:
  acquire:
    command: INCR $key
    as: ticket
    ok: ticket < 3
    remember: {ticket: ticket, asText: string(ticket), nothing: nil}
  release:
    command: ECHO $ticket:$asText:$nothing
    ok: reply == "2:2:" && asText == "2" && nothing == nil
    value: ticket + 10
`
	first, second := client(t, srv, text), client(t, srv, text)
	expect(t, first.Do("release", 0), "refused")
	expect(t, first.Flushes[0][0][1], "::")
	expect(t, first.Do("acquire", 0), "ok")
	expect(t, second.Do("acquire", 0), "ok")
	expect(t, second.Do("acquire", 0), "refused")
	expect(t, second.Do("release", 0), "12")
	expect(t, first.Do("release", 0), "refused")
	expect(t, first.Flushes[0][0][1], "1:1:")
}

func TestAnOperationIsSilentIfNothingCouldRefuseIt(t *testing.T) {
	srv := redistest.Start(t)
	for result, silent := range map[string]bool{"value: reply": true, "ok: true": false, "retry: false": true, "refused_error: NO": false} {
		text := "workload: lock\nops:\n  acquire: {command: PING, ok: true}\n  release: {command: DEL $key, " + result + "}"
		c := client(t, srv, text)
		if reply, err := mustLoad(t, text).Ops["release"](&c.Env, &c.Request); err != nil || reply.Silent != silent {
			t.Errorf("with %s: %+v, %v", result, reply, err)
		}
	}
}

func TestRetry(t *testing.T) {
	srv := redistest.Start(t)
	s, err := Load("../../examples/recipes/watch-loop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, s.Commands["reserve"], "WATCH $key; GET $key\n"+
		"MULTI; SET $key ${int(left) - arg}; INCRBY $key:reserved $arg; EXEC  # when int(left) >= arg")
	c, rival := rig.New(t, srv, s), rig.New(t, srv, s)
	conflicts := 1
	c.BeforeFlush = func(name string) {
		if name == "MULTI" && conflicts > 0 {
			conflicts--
			rival.Do("reserve", 1)
		}
	}
	expect(t, c.Do("init", 10), "ok")
	expect(t, c.Do("reserve", 2), "7 3")
	conflicts = rig.Attempts
	expect(t, c.Do("reserve", 2), "error: gave up")
	expect(t, c.Do("read", 0), "4 6")

	c = client(t, srv, hit("steps: [{"+incr+", retry: reply < 2}, {command: [GET, $key]}]", "value: reply"))
	expect(t, c.Do("hit", 0), "2")
	expect(t, c.Sent(), "INCR | INCR | GET")
}

// The server knows best where each command has its keys.
func TestKeyLayoutsAgreeWithTheServer(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	names, err := redis.Strings(conn.Do("COMMAND", "LIST"))
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, name := range names {
		for _, args := range [][]string{{"a", "b", "c", "d", "e", "f"}, {"a", "b"}, {"2", "b", "c", "d", "e"}, {"a", "2", "c", "d"}} {
			words := append(strings.Split(strings.ToUpper(name), "|"), args...)
			theirs, err := redis.Strings(conn.Do("COMMAND", redis.Args{"GETKEYS"}.AddFlat(words)...))
			c := call{name: words[0]}
			if err != nil || c.check() != nil {
				continue
			}
			for _, word := range words[1:] {
				c.args = append(c.args, constantShape(word))
			}
			ours, known := c.keys()
			for _, key := range theirs {
				if known && !slices.Contains(ours, constantShape(key)) {
					t.Errorf("%v: the key %s would not be checked", words, key)
				}
				compared++
			}
		}
	}
	if compared < 200 {
		t.Errorf("compared only %d keys", compared)
	}
}
