package results_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/reporttest"
)

func TestSavedRunLoadsUnchanged(t *testing.T) {
	run, dir := reporttest.Run(reporttest.Rivals(), reporttest.Load(4)), t.TempDir()
	if err := run.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, filepath.Join(dir, results.FileName)} {
		loaded, err := results.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(run, loaded); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEmptyRunHasListsAndNoPass(t *testing.T) {
	var out strings.Builder
	if err := new(results.Run).WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	mustContain(t, out.String(), `"format": 1`, `"cells": []`, `"explorations": []`, `"verdict": "undecided"`)
}

func TestRunsAtOnceNeverShareAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	const runs = 8
	for out, want := range map[string]int{"": runs, "named": 1} {
		var mu sync.Mutex
		var wg sync.WaitGroup
		granted := map[string]int{}
		for range runs {
			wg.Go(func() {
				if dir, err := results.CreateFolder(out); err == nil {
					mu.Lock()
					defer mu.Unlock()
					granted[dir]++
				}
			})
		}
		wg.Wait()
		for dir, n := range granted {
			if n > 1 {
				t.Errorf("%d runs got %s", n, dir)
			}
		}
		if len(granted) != want {
			t.Errorf("--out %q gave %d folders, want %d", out, len(granted), want)
		}
	}
}

func TestFolderIsFreeUntilSomethingIsSaved(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		if _, err := results.CreateFolder(dir); err != nil {
			t.Fatal(err)
		}
		results.ReleaseFolder(dir)
	}
	if err := new(results.Run).Save(dir); err != nil {
		t.Fatal(err)
	}
	results.ReleaseFolder(dir)
	if _, err := results.CreateFolder(dir); err == nil || !strings.Contains(err.Error(), "never overwritten") {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != results.FileName {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := writeTemp(t, "old")
	full := errors.New("no space left")
	err := results.WriteFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, full)
	})
	kept, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, full) || string(kept) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, folder %v", err, kept, entries)
	}
}

func writeTemp(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), results.FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustContain(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
