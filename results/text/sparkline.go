package text

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

const sparklineBins = 22

// bars run from nothing to the fullest bin. The first is for a bin with a mere trace.
var bars = []rune("·▁▂▃▄▅▆▇█")

// sparklines draws each entry's latency histogram in a line, all on the log scale that it names.
func sparklines(entries []*analysis.Entry) (scale string, drawings []string) {
	histograms := make([]*results.Histogram, len(entries))
	low, high := time.Duration(math.MaxInt64), time.Duration(0)
	for i, e := range entries {
		if h, err := e.Headline().Histogram(); err == nil && e.Headline().Count > 0 {
			histograms[i] = h
			low, high = min(low, h.Percentile(1)), max(high, e.Headline().P999)
		}
	}
	drawings = make([]string, len(entries))
	for i, h := range histograms {
		if h != nil {
			drawings[i] = sparkline(h.Bins(low, high, sparklineBins))
		}
	}
	from, to := words.Brief(low), words.Brief(high)
	return from + " " + strings.Repeat("·", max(1, sparklineBins-2-len([]rune(from+to)))) + " " + to, drawings
}

func sparkline(bins []results.Bin) string {
	fullest := slices.MaxFunc(bins, func(a, b results.Bin) int { return int(a.Count - b.Count) }).Count
	line := make([]rune, len(bins))
	for i, bin := range bins {
		line[i] = ' '
		if bin.Count > 0 {
			// Heights follow the square root, or a tail would never show.
			line[i] = bars[int(math.Round(math.Sqrt(float64(bin.Count)/float64(fullest))*float64(len(bars)-1)))]
		}
	}
	return string(line)
}
