package results_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

var durations = rapid.SliceOfN(rapid.Map(rapid.Int64Range(0, int64(20*time.Microsecond)), func(n int64) time.Duration { return time.Duration(n) }), 1, 50)

func TestHistogramsJoinExactlyThroughTheirSavedForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := durations.Draw(t, "a"), durations.Draw(t, "b")
		joined, err := reporttest.HistogramOf(a...).Latency().Histogram()
		if err != nil {
			t.Fatal(err)
		}
		joined.Merge(reporttest.HistogramOf(b...))
		all := slices.Concat(a, b)
		got := joined.Latency()
		if got != reporttest.HistogramOf(all...).Latency() || got.Count != int64(len(all)) || got.Max != slices.Max(all) {
			t.Fatalf("joined to %+v", got)
		}
	})
}

func TestNothingOutOfRangeIsDropped(t *testing.T) {
	h := reporttest.HistogramOf(-1, 5, 50, 50, 3*time.Hour+1)
	if l := h.Latency(); l.Count != 5 || l.Max != 3*time.Hour+1 {
		t.Errorf("got %+v", l)
	}
	want := []results.Bin{{From: 1, To: 10, Count: 2}, {From: 10, To: 100, Count: 2}, {From: 100, To: 1000, Count: 1}}
	if got := h.Bins(1, 1000, 3); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPercentilesRunFromZeroToAHundred(t *testing.T) {
	h := results.NewHistogram()
	for d := range time.Duration(1000) {
		h.Record(d + 1)
	}
	if l := h.Latency(); l.P50 != 500 || l.P99 != 990 || l.P999 != 999 || l.Max != 1000 {
		t.Errorf("got %+v", l)
	}
	if h.Reset(); h.Latency() != (results.Latency{}) || h.Percentile(100) != 0 {
		t.Errorf("after a reset: %+v", h.Latency())
	}
}

func TestLostHistogramsAreErrors(t *testing.T) {
	for want, latency := range map[string]results.Latency{"missing": {Count: 3}, "damaged": {Count: 3, HDR: "HISTFAAA"}} {
		if _, err := latency.Histogram(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
