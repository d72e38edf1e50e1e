package acceptance_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

// An edit changes a workload's starter recipe. It is a list of "old → new", a
// line each, where "op: " in front keeps a change to that operation and those after it.
// The sound ones include those that make a harmless variant, or earn only a caveat.
type edits struct{ wrong, sound []string }

var editsByWorkload = map[string]edits{
	"counter": {
		wrong: []string{
			"'INCRBY', KEYS[1], ARGV[1] → 'INCR', KEYS[1]",
			"'INCRBY' → 'DECRBY'",
			"'INCRBY' → 'SET'",
			"KEYS[1], ARGV[1]) → KEYS[1], ARGV[1] + 1)",
			"KEYS[1], ARGV[1]) → KEYS[1], (ARGV[1]:gsub('-', '')))",
			"redis.call('INCRBY' → local old = redis.call('GET', KEYS[1]); redis.call('INCRBY'\nreturn redis.call('GET', KEYS[1]) → return old",
			"return redis → if redis.call('SETNX', KEYS[1] .. ':' .. ARGV[1], 1) == 0 then redis.call('DECRBY', KEYS[1], ARGV[1]) end return redis",
			"read: [GET, $key] → [GET, $key:other]",
			"read: [GET, $key] → [INCR, $key]",
			"read: [GET, $key] → [GETDEL, $key]",
		},
		sound: []string{
			"redis.call('INCRBY' → return redis.call('INCRBY'\nreturn redis.call('GET', KEYS[1]) → ",
			"return redis → redis.call('PEXPIRE', KEYS[1], 60000); return redis",
			"'INCRBY', KEYS[1], ARGV[1] → 'SET', KEYS[1], (redis.call('GET', KEYS[1]) or 0) + ARGV[1]",
			"value: reply → ",
			"'INCRBY', KEYS[1] → 'HINCRBY', KEYS[1], 'n'\n'GET', KEYS[1] → 'HGET', KEYS[1], 'n'\n[GET, $key] → [HGET, $key, n]",
			"'INCRBY' → 'DECRBY'\n[$arg] → [-$arg]\n[GET, $key] → [INCRBY, $key, 0]",
		},
	},
	"lock": {
		wrong: []string{
			"'NX', → ",
			"'NX' → 'XX'",
			", 'PX', ARGV[2] → ",
			"'PX' → 'EX'",
			"'PX', ARGV[2] → 'PX', ARGV[2] / 1000",
			"'PX', ARGV[2] → 'PX', ARGV[2] * 2",
			"'PX', ARGV[2] → 'PX', ARGV[2] * 0.99",
			"'PX', ARGV[2] → 'PX', 30000",
			"if redis.call('SET' → if not redis.call('SET'",
			"return 0 → return 1",
			"return 0 → redis.call('PEXPIRE', KEYS[1], ARGV[2]); return 0",
			"[$owner, $lease_ms] → [me, $lease_ms]\n[$owner, $lease_ms] → [me, $lease_ms]\n[$owner] → [me]",
			"renew: == ARGV[1] → ~= ARGV[1]",
			"renew: == ARGV[1] → ",
			"renew: 'PEXPIRE' → 'EXPIRE'",
			"renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → 1",
			"renew: 'PEXPIRE', KEYS[1], ARGV[2] → 'PERSIST', KEYS[1]",
			"renew: ARGV[2]) → ARGV[2] / 2)",
			"renew: ARGV[2]) → 30000)",
			"renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → redis.call('SET', KEYS[1], ARGV[1]) and 1",
			"renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → redis.call('SET', KEYS[1], 'x', 'PX', ARGV[2]) and 1",
			"renew: return 0 → return 1",
			"renew: return 0 → redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]); return 0",
			"renew: return 0 → redis.call('DEL', KEYS[1]); return 0",
			"release: == ARGV[1] → ~= ARGV[1]",
			"release: == ARGV[1] → ",
			"release: redis.call('DEL', KEYS[1]) → 1",
			"release: 'DEL', KEYS[1] → 'PEXPIRE', KEYS[1], 1000",
			"release: return 0 → redis.call('DEL', KEYS[1]); return 0",
		},
		sound: []string{
			"'PX', ARGV[2] → 'PX', ARGV[2] + 1000",
			"if redis.call('SET' → if redis.call('GET', KEYS[1]) == ARGV[1] or redis.call('SET'",
			"renew: ARGV[2]) → ARGV[2] + redis.call('PTTL', KEYS[1]))",
			"release: return 0 → return 1 - redis.call('EXISTS', KEYS[1])",
			"release: return 0 → return 1",
			"redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then → redis.call('SETNX', KEYS[1], ARGV[1]) == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2])",
			"'PX' → 'EX'\n'PEXPIRE' → 'EXPIRE'\n$lease_ms] → $lease_s]\n$lease_ms] → $lease_s]",
			"'PX', ARGV[2] → 'EX', math.ceil(ARGV[2] / 1000)",
			"'DEL' → 'UNLINK'",
			"return 1 → redis.call('INCR', KEYS[1] .. ':fence'); return 1",
			"# options: → options: {renew: add}\nrenew: ARGV[2]) → ARGV[2] + redis.call('PTTL', KEYS[1]))",
			"# options: → options: {reacquire: ok}\nif redis.call('SET' → if redis.call('GET', KEYS[1]) == ARGV[1] or redis.call('SET'",
			"[$key] → [$key:l]\n[$key] → [$key:l]\n[$key] → [$key:l]",
		},
	},
	"reentrant-lock": {
		wrong: []string{
			"== 1 and → == 0 and",
			"== 1 and → == 1 or",
			"ARGV[1]) == 0 then → ARGV[1]) == 1 then",
			"and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 → ",
			"ARGV[1], 1) → ARGV[1], 2)",
			"'HINCRBY' → 'HSET'",
			"redis.call('PEXPIRE', KEYS[1], ARGV[2]) → ",
			"'PEXPIRE' → 'EXPIRE'",
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] / 2)",
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] * redis.call('HGET', KEYS[1], ARGV[1]))",
			"return 0 → redis.call('PEXPIRE', KEYS[1], ARGV[2]); return 0",
			"renew: 'HEXISTS', KEYS[1], ARGV[1] → 'EXISTS', KEYS[1]",
			"renew: ARGV[1]) == 1 → ARGV[1])",
			"renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → 1",
			"renew: return redis → redis.call('HSET', KEYS[1], ARGV[1], 1); return redis",
			"renew: return redis → redis.call('HINCRBY', KEYS[1], ARGV[1], 1); return redis",
			"release: 'HGET', KEYS[1], ARGV[1]) → 'HVALS', KEYS[1])[1]",
			"release: depth == '1' → depth == 1",
			"release: depth == '1' → depth ~= '1'",
			"release: depth == '1' → depth <= '2'",
			"release: depth == '1' → true",
			"release: -1 → 1",
			"release: 'HINCRBY', KEYS[1], ARGV[1], -1 → 'HSET', KEYS[1], ARGV[1], 1",
			"release: -1) → -1); redis.call('PERSIST', KEYS[1])",
			"release: -1) → -1); redis.call('PEXPIRE', KEYS[1], 30000)",
			"release: -1) → -1); redis.call('EXPIRE', KEYS[1], 3600000)",
		},
		sound: []string{
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2], 'NX')",
			"release: return 0 → return 1",
			"release: 'DEL', KEYS[1] → 'HDEL', KEYS[1], ARGV[1]",
			"release: -1) → -1); redis.call('PEXPIRE', KEYS[1], ARGV[2])\nrelease: [$owner] → [$owner, $lease_ms]",
			"# options: → options: {renew: add}\nrenew: ARGV[2]) → ARGV[2] + redis.call('PTTL', KEYS[1]))",
		},
	},
	"stock": {
		wrong: []string{
			"KEYS[2], 0) → KEYS[2], 1)",
			"ARGV[1], KEYS[2], 0) → ARGV[1] + 1, KEYS[2], 0)",
			"return redis.call('MSETNX', KEYS[1], ARGV[1], KEYS[2], 0) → redis.call('SET', KEYS[2], 0); return redis.call('SETNX', KEYS[1], ARGV[1])",
			"return redis.call('MSETNX' → if redis.call('GET', KEYS[1]) == '0' then redis.call('DEL', KEYS[1], KEYS[2]) end return redis.call('MSETNX'",
			"available < → available <=",
			"available < → available >",
			"available < → available + 1 <",
			"available < tonumber(ARGV[1]) → available <= 0",
			"available < tonumber(ARGV[1]) → available < 0",
			"available < tonumber(ARGV[1]) → available == 0",
			"available < tonumber(ARGV[1]) → tostring(available) < ARGV[1]",
			"available < tonumber(ARGV[1]) → available - redis.call('GET', KEYS[2]) < tonumber(ARGV[1])",
			" or available < tonumber(ARGV[1]) → ",
			"not available or → available and",
			"'GET', KEYS[1] → 'GET', KEYS[2]",
			"'DECRBY', KEYS[1], ARGV[1] → 'DECR', KEYS[1]",
			"'DECRBY' → 'INCRBY'",
			"'INCRBY', KEYS[2], ARGV[1] → 'INCR', KEYS[2]",
			"redis.call('INCRBY', KEYS[2], ARGV[1]) → redis.call('SET', KEYS[2], ARGV[1]) and ARGV[1]",
			"redis.call('DECRBY', KEYS[1], ARGV[1]) → redis.call('DECRBY', KEYS[1], ARGV[1]) + ARGV[1]",
			"reserve: return 0 → redis.call('INCRBY', KEYS[2], ARGV[1]); return 0",
			"reserve: return 0 → redis.call('SET', KEYS[1], 0, 'XX'); return 0",
			"read: $key, $key:reserved → $key:reserved, $key",
			"# options: → options: {quantity: 1}\navailable < tonumber(ARGV[1]) → available <= 1",
			"# options: → options: {quantity: 1}\navailable < tonumber(ARGV[1]) → available < 0",
		},
		sound: []string{
			"'MSETNX', KEYS[1], ARGV[1], KEYS[2], 0) → 'MSET', KEYS[1], ARGV[1], KEYS[2], 0) and 1",
			"reserve: return 0 → redis.call('SETNX', KEYS[1], 0); return 0",
			"available < tonumber(ARGV[1]) → available - ARGV[1] <= -1",
			"value: reply[0] → \nreserved: reply[1] → ",
			", KEYS[2], 0) → )",
			"# options: → options: {quantity: 1}\navailable < tonumber(ARGV[1]) → available == 0",
		},
	},
	"sliding-window": {
		wrong: []string{
			">= limit → > limit",
			">= limit → >= limit - 1",
			">= limit → < limit",
			"redis.call('ZCARD', KEYS[1]) >= limit → false",
			"redis.call('ZCARD', KEYS[1]) >= limit → tostring(redis.call('ZCARD', KEYS[1])) >= ARGV[1]",
			"redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window) → ",
			"now - window → now",
			"now - window → now + window",
			"now - window → now - window * 1000",
			"now - window → now - window / 1000",
			"now - window → now - window * 2",
			"now - window → now - window / 2",
			"now - window → now - now % window",
			"'-inf', now - window → now - window, '+inf'",
			"redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window) → local first = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2]; " +
				"if first and first + window <= now then redis.call('DEL', KEYS[1]) end",
			"now, ARGV[3]) → now, now)",
			"now, ARGV[3]) → now, 'hit')",
			"now, ARGV[3]) → now, redis.call('ZCARD', KEYS[1]))",
			"now, ARGV[3]) → now + window, ARGV[3])",
			"$now_ms] → $now_us]",
			"$now_ms] → $now_s]",
			"KEYS[1], window) → KEYS[1], window / 1000)",
			"KEYS[1], window) → KEYS[1], window / 2)",
			"KEYS[1], window) → KEYS[1], window, 'NX')",
			"return 0 → redis.call('ZADD', KEYS[1], now, ARGV[3]); redis.call('PEXPIRE', KEYS[1], window); return 0",
		},
		sound: []string{
			"redis.call('PEXPIRE', KEYS[1], window) → ",
			">= limit → == limit",
			"now - window → '(' .. (now - window)",
			"KEYS[1], window) → KEYS[1], window * 2)",
			"$window_ms, $request_id, $now_ms → $window_s, $request_id, $now_s\n'PEXPIRE' → 'EXPIRE'",
			"$now_ms] → $now_us]\nnow - window → now - window * 1000",
			"now, ARGV[3]) → now, now .. '-' .. redis.call('ZCOUNT', KEYS[1], now, now))",
			"now, ARGV[3]) → now, redis.call('INCR', KEYS[1] .. ':serial'))",
			"now, ARGV[3]) → now, now .. math.random())",
		},
	},
	"fixed-window": {
		wrong: []string{
			"hits > → hits >=",
			"hits > → hits - 1 >",
			"hits > → hits <",
			"hits > tonumber(ARGV[1]) → hits == ARGV[1] + 1",
			"hits > tonumber(ARGV[1]) → tostring(hits) > ARGV[1]",
			"hits > tonumber(ARGV[1]) → false",
			"'INCR', KEYS[1] → 'INCRBY', KEYS[1], 2",
			"hits == 1 → hits == 0",
			"hits == 1 → hits == 2",
			"hits == 1 → hits <= 2",
			"hits == 1 → hits ~= 1",
			"hits == 1 → true",
			"hits == 1 → hits <= tonumber(ARGV[1])",
			"hits == 1 → hits == 1 or hits > tonumber(ARGV[1])",
			"'PEXPIRE' → 'EXPIRE'",
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] / 1000)",
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] * 2)",
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] * 0.99)",
			"$limit, $window_ms → $limit, $window_s",
			"return 0 → redis.call('SET', KEYS[1], ARGV[1]); return 0",
			"return 0 → redis.call('DEL', KEYS[1]); return 0",
		},
		sound: []string{
			"KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] + 1000)",
			"hits == 1 → redis.call('PTTL', KEYS[1]) < 0",
			"hits == 1 → true\nKEYS[1], ARGV[2]) → KEYS[1], ARGV[2], 'NX')",
			"'PEXPIRE' → 'EXPIRE'\n$limit, $window_ms → $limit, $window_s",
			"return 0 → redis.call('DECR', KEYS[1]); return 0",
			"return 0 → return hits\nreturn 1 → return hits\nok: reply == 1 → ok: reply <= limit",
		},
	},
	"first-visit": {
		wrong: []string{
			"if redis → if not redis",
			"KEYS[1]) then → KEYS[1]) == 1 then",
			"KEYS[1]) then → KEYS[1]) == nil then",
			"'GET' → 'EXISTS'",
			"'GET' → 'GETDEL'",
			"redis.call('SET', KEYS[1], 1) → ",
			"KEYS[1], 1) → KEYS[1], 1, 'XX')",
			"redis.call('GET', KEYS[1]) → redis.call('INCR', KEYS[1]) > 2",
			"[$key] → [$key:$request_id]",
			"[$key] → [$key:$now_s]",
		},
		sound: []string{
			"KEYS[1], 1) → KEYS[1], 1, 'PX', 1000)",
			"redis.call('GET', KEYS[1]) → redis.call('EXISTS', KEYS[1]) == 1",
			"redis.call('GET', KEYS[1]) → redis.call('INCR', KEYS[1]) > 1",
			"KEYS[1], 1) → KEYS[1], 1, 'EX', 86400)",
		},
	},
}

func TestWrongEditsOfASoundScriptAreCaughtAndSoundOnesPass(t *testing.T) {
	t.Parallel()
	for name, edits := range editsByWorkload {
		w, err := workloads.Find(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, edit := range slices.Concat(edits.wrong, edits.sound) {
			if i%oneIn(24) != 0 {
				continue
			}
			t.Run(name+"/"+edit, func(t *testing.T) {
				t.Parallel()
				got := bench(t, "explore", "--depth", "1", "--hazard", "contention,expiry", "--recipe", edited(t, w, edit))
				if wrong := slices.Contains(edits.wrong, edit); wrong && got.status != 1 || !wrong && got.status != 0 {
					t.Errorf("exit %d: %s", got.status, got.printed)
				}
			})
		}
	}
}

// edited writes the starter with the edit made.
func edited(t *testing.T, w *workloads.Workload, edit string) (path string) {
	t.Helper()
	text, err := recipe.Starter(w)
	if err != nil {
		t.Fatal(err)
	}
	for change := range strings.Lines(edit) {
		from := strings.Index(text, "\nclaims:") // The comments above have code in them.
		if op, rest, found := strings.Cut(change, ": "); found && strings.Contains(text, "\n  "+op+":\n") {
			from, change = strings.Index(text, "\n  "+op+":\n"), rest
		}
		old, replacement, _ := strings.Cut(strings.TrimSuffix(change, "\n"), " → ")
		if !strings.Contains(text[from:], old) {
			t.Fatalf("the starter has no %q", old)
		}
		text = text[:from] + strings.Replace(text[from:], old, replacement, 1)
	}
	path = filepath.Join(t.TempDir(), "edited.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
