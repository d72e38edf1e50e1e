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

func TestWrongEditsOfASoundScriptAreCaughtAndSoundOnesPass(t *testing.T) {
	t.Parallel()
	for _, w := range workloads.All() {
		edits := knownOf(t, w.Name)
		for i, edit := range slices.Concat(edits.WrongEdits, edits.SoundEdits) {
			if i%oneIn(24) != 0 {
				continue
			}
			t.Run(w.Name+"/"+edit, func(t *testing.T) {
				t.Parallel()
				got := bench(t, "explore", "--depth", "1", "--hazard", "contention,expiry", "--recipe", edited(t, w, edit))
				if wrong := slices.Contains(edits.WrongEdits, edit); wrong && got.status != 1 || !wrong && got.status != 0 {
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
