package main

import (
	"io"
	"os"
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
