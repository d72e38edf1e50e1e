package results

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	longestTracked    = time.Hour
	significantDigits = 3
)

// Histogram counts durations in nanoseconds, and drops none. It takes about
// 270 KB, and is not safe for concurrent use.
type Histogram struct {
	hdr *hdrhistogram.Histogram
	// max is kept apart, because HDR knows only the edge of its bucket.
	max time.Duration
}

// NewHistogram returns an empty histogram.
func NewHistogram() *Histogram {
	return &Histogram{hdr: hdrhistogram.New(1, int64(longestTracked), significantDigits)}
}

// Record counts one duration. One beyond an hour counts as an hour, except in the maximum.
func (h *Histogram) Record(d time.Duration) {
	h.max = max(h.max, d)
	_ = h.hdr.RecordValue(int64(min(max(d, 0), longestTracked))) // fails only out of range
}

// Merge adds everything that other has counted.
func (h *Histogram) Merge(other *Histogram) {
	h.max = max(h.max, other.max)
	h.hdr.Merge(other.hdr) // drops nothing: all histograms have one shape
}

// Reset empties the histogram.
func (h *Histogram) Reset() {
	h.max = 0
	h.hdr.Reset()
}

// Percentile returns the duration that p percent (0 to 100) do not exceed.
func (h *Histogram) Percentile(p float64) time.Duration {
	if p >= 100 {
		return h.max
	}
	return min(time.Duration(h.hdr.ValueAtPercentile(p)), h.max)
}

// Bin counts the durations from From up to To.
type Bin struct {
	From, To time.Duration
	Count    int64
}

// Bins splits low to high into n bins of equal width on a log scale. The first
// and the last also take what lies beyond them.
func (h *Histogram) Bins(low, high time.Duration, n int) []Bin {
	low = max(low, 1)
	step := math.Log(float64(max(high, low+1))/float64(low)) / float64(n)
	edge := func(i int) time.Duration { return time.Duration(math.Round(float64(low) * math.Exp(step*float64(i)))) }
	bins := make([]Bin, n)
	for i := range bins {
		bins[i] = Bin{From: edge(i), To: edge(i + 1)}
	}
	i := 0
	for _, bar := range h.hdr.Distribution() {
		for i < n-1 && time.Duration(bar.From) >= bins[i].To {
			i++
		}
		bins[i].Count += bar.Count
	}
	return bins
}

// Latency summarises the histogram, and carries all of it.
func (h *Histogram) Latency() Latency {
	if h.hdr.TotalCount() == 0 {
		return Latency{}
	}
	encoded, _ := h.hdr.EncodeV2() // writes only to memory
	return Latency{
		Count: h.hdr.TotalCount(),
		P50:   h.Percentile(50),
		P99:   h.Percentile(99),
		P999:  h.Percentile(99.9),
		Max:   h.max,
		HDR:   string(encoded),
	}
}

// Histogram restores the histogram that the summary was made from.
func (l Latency) Histogram() (*Histogram, error) {
	if l.HDR == "" {
		if l.Count > 0 {
			return nil, errors.New("the latency histogram is missing")
		}
		return NewHistogram(), nil
	}
	hdr, err := hdrhistogram.Decode([]byte(l.HDR))
	if err != nil {
		return nil, fmt.Errorf("the latency histogram is damaged: %w", err)
	}
	if hdr.LowestTrackableValue() != 1 || hdr.HighestTrackableValue() != int64(longestTracked) || hdr.SignificantFigures() != significantDigits {
		return nil, errors.New("the latency histogram has another range or precision than atombench writes")
	}
	return &Histogram{hdr: hdr, max: l.Max}, nil
}
