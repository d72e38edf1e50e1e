package folder_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func TestRunsAtOnceNeverShareAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	const runs = 8
	for out, want := range map[string]int{"": runs, "named": 1} {
		var mu sync.Mutex
		var wg sync.WaitGroup
		granted := map[string]int{}
		for range runs {
			wg.Go(func() {
				if dir, err := folder.Create(out); err == nil {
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
		if _, err := folder.Create(dir); err != nil {
			t.Fatal(err)
		}
		folder.Release(dir)
	}
	if err := new(results.Run).Save(dir); err != nil {
		t.Fatal(err)
	}
	if _, err := folder.Create(dir); err == nil || !strings.Contains(err.Error(), "never overwritten") {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != results.FileName {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := reporttest.WriteTemp(t, "old")
	full := errors.New("no space left")
	err := folder.WriteFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, full)
	})
	kept, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, full) || string(kept) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, folder %v", err, kept, entries)
	}
}
