package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

func TestInitWritesARecipeThatLoadsAndNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, w := range workloads.Names() {
		path := "my-" + w + ".yaml"
		if status := execute(t.Context(), []string{"init", w}, io.Discard, io.Discard); status != exitHeld {
			t.Fatalf("init %s: exit %d", w, status)
		}
		if s, err := recipe.Load(path); err != nil || s.Workload != w {
			t.Errorf("%s: workload %q, error %v", path, s.Workload, err)
		}
		if err := os.WriteFile(path, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		status := execute(t.Context(), []string{"init", w}, io.Discard, io.Discard)
		if text, _ := os.ReadFile(path); status != exitUsage || string(text) != "mine" {
			t.Errorf("a second init %s: exit %d, and the file holds %.20q", w, status, text)
		}
	}
}

func TestInitStartsFromTheUsersOwnScripts(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const source = "local token = ARGV[2] -- a: [b]\nif redis.call('GET', KEYS[1]) == token then return 1 end\n"
	write("lock_release.lua", source)
	write("mine.lua", source)
	for line, wants := range map[string][]string{
		"init fixed-window mine.lua": {"my-fixed-window.yaml", "  hit:\n", "$window_ms"},
		"init lock mine.lua a.yaml":  {"a.yaml", "  FILL_IN:", "one of acquire, renew, release"},
		"init lock lock_release.lua": {"my-lock.yaml", "  release:\n", "  acquire:\n", "KEYS[1], line 2", "ARGV[1], which the script does not name", "ARGV[2], line 1"},
	} {
		if status, _, stderr := invoke(t, line); status != exitHeld {
			t.Fatalf("%s: exit %d, %s", line, status, stderr)
		}
		text, _ := os.ReadFile(wants[0])
		for _, want := range wants[1:] {
			if !strings.Contains(string(text), want) {
				t.Errorf("%s: no %q in\n%s", line, want, text)
			}
		}
		if status, _, stderr := invoke(t, "explore --recipe "+wants[0]); status != exitUsage || !strings.Contains(stderr, "replace every FILL_IN") {
			t.Errorf("%s, not filled in: exit %d, %s", line, status, stderr)
		}
	}

	draft, _ := os.ReadFile("my-lock.yaml")
	write("my-lock.yaml", strings.NewReplacer(
		"FILL_IN   # KEYS", "$key # ", "FILL_IN   # ARGV", "$owner # ", "ok: FILL_IN", "ok: reply == 1", "command: FILL_IN", "command: SETNX $key $owner",
	).Replace(string(draft)))
	if s, err := recipe.Load("my-lock.yaml"); err != nil || s.Scripts[0].Source != source {
		t.Errorf("filled in, it has the scripts %v (%v)", s.Scripts, err)
	}
	if status, _, stderr := invoke(t, "init lock gone.lua b.yaml"); status != exitUsage || !strings.Contains(stderr, "gone.lua: no such file") {
		t.Errorf("a missing script: exit %d, %s", status, stderr)
	}
}
