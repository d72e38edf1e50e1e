package harness_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies/recipe"
)

// Each recipe needs one particular scenario, or rule of the explorer, to get the right verdict.
func TestSubtleRecipes(t *testing.T) {
	const (
		acquire = `acquire: {command: [SET, $key, $owner, NX, PX, $lease_ms], ok: reply == "OK"}`
		release = `release: {lua: "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0", keys: [$key], args: [$owner], ok: reply == 1}`
	)
	mutexAdd := func(expiry, unlock string) string {
		return `add: {retry: got == nil, value: "int(old) + arg", steps: [{command: [SET, "$key:m", $owner, NX` + expiry + `], as: got},
    {command: [GET, $key], as: old, when: got != nil}, {command: [SET, $key, "${int(old) + arg}"], when: got != nil}` + unlock + `]}`
	}
	const unlock = `, {command: [DEL, "$key:m"], when: got != nil}`
	for _, test := range []struct {
		name, head string
		ops        []string
		hazard     history.Hazard
		// want is a harm, or another verdict.
		want string
	}{
		{"a mutex that is never freed", "workload: counter", []string{mutexAdd(", PX, $lease_ms", "")}, history.Contention, "undecided"},
		{"a mutex with no expiry", "workload: counter", []string{mutexAdd("", unlock)}, history.Crash, "undecided"},
		{"a mutex with a lease", "workload: counter", []string{mutexAdd(", PX, $lease_ms", unlock)}, history.Crash, "pass"},
		{"an acquire that waits", "workload: lock", []string{strings.Replace(acquire, `ok: reply == "OK"`, "retry: reply == nil", 1), release}, history.Crash, "pass"},
		{"renewal in two steps", "workload: lock", []string{acquire, release,
			`renew: {steps: [{command: [GET, $key], as: holder}, {command: [PEXPIRE, $key, $lease_ms], when: holder == owner}], ok: holder == owner && reply == 1}`,
		}, history.Expiry, "two holders"},
		{"a second acquire in the wrong unit", "workload: lock\noptions: {reacquire: ok}", []string{release,
			`acquire: {keys: [$key], args: [$owner, $lease_ms], ok: reply != nil, lua: "if redis.call('GET', KEYS[1]) == ARGV[1] then
      return redis.call('EXPIRE', KEYS[1], ARGV[2]) end return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])"}`,
		}, history.Expiry, "stuck"},
		{"an expiry that any other caller would set", "workload: fixed-window", []string{
			`hit: {steps: [{command: [INCR, "$key:n"], as: n}, {command: [PEXPIRE, "$key:n", $window_ms, NX]}], ok: n <= limit}`,
		}, history.Crash, "pass"},
		{"a fencing counter needs no expiry", "workload: lock", []string{strings.ReplaceAll(release, "[$key]", `["$key:l"]`),
			`acquire: {keys: [$key, "$key:l"], args: [$owner, NX, PX, $lease_ms], ok: reply != nil,
      lua: "return redis.call('SET', KEYS[2], unpack(ARGV)) and redis.call('INCR', KEYS[1])"}`,
		}, history.Crash, "pass"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "mine.yaml")
			if err := os.WriteFile(path, []byte(test.head+"\nops:\n  "+strings.Join(test.ops, "\n  ")), 0o600); err != nil {
				t.Fatal(err)
			}
			mine, err := recipe.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			config := exploring(t, mine)
			config.Explore.Hazards = []history.Hazard{test.hazard}
			found := mustRun(t, config).Explorations
			if got := found[0]; len(found) != 1 || cmp.Or(got.Harm, string(got.Verdict)) != test.want {
				t.Errorf("got %+v", found)
			}
		})
	}
}
