package reporttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/results"
)

// WriteTemp makes a result file with any content, and returns its path.
func WriteTemp(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), results.FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// MustContain fails the test for each text that is missing.
func MustContain(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// HistogramOf records the values.
func HistogramOf(values ...time.Duration) *results.Histogram {
	h := results.NewHistogram()
	for _, d := range values {
		h.Record(d)
	}
	return h
}
