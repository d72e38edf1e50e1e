package recipe_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/atombench/atombench/strategies/recipe"
)

func TestCouldLoop(t *testing.T) {
	for source, want := range map[string]bool{
		"return redis.call('GET', KEYS[1])":                    false,
		"#!lua flags=no-writes\nreturn 'while' -- for repeat":  false,
		"return redis.call(ARGV[1], KEYS[1])":                  false, // which gets the guard
		"while true do redis.call(ARGV[1], KEYS[1]) end":       true,
		"if ARGV[1] then repeat until false end":               true,
		"for i = 1, 2, 0 do end":                               true,
		"for k in pairs({}) do end":                            true,
		"local function f() return f() end return f()":         true,
		"return loadstring('while true do end')()":             true,
		"return _G['load' .. 'string']('while true do end')()": true,
		"return [=[ not closed":                                true,
	} {
		path := filepath.Join(t.TempDir(), "r.yaml")
		text := fmt.Sprintf("workload: counter\nops:\n  add: {lua: %q, keys: [$key], args: [$arg], value: reply}\n", source)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		strategy, err := recipe.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := recipe.CouldLoop(strategy.Scripts[0].Source); got != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}
