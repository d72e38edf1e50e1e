package export

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/atombench/atombench/results"
)

// WriteHDR writes an HdrHistogram log in nanoseconds, with a tagged interval
// for each cell and for each kind of operation in it.
func WriteHDR(w io.Writer, run *results.Run) error {
	log := hdrhistogram.NewHistogramLogWriter(w)
	start := max(run.StartedAt.Unix(), 0) * 1000 // the log's header keeps whole seconds only
	log.SetBaseTime(start)
	if err := errors.Join(log.OutputLogFormatVersion(), log.OutputStartTime(start), log.OutputBaseTime(start), log.OutputLegend()); err != nil {
		return err
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		tagged := map[string]results.Latency{cellName(cell): cell.Latency}
		for op, latency := range cell.LatencyByOp {
			tagged[cellName(cell)+"/op="+nameSafe(op)] = latency
		}
		for _, tag := range slices.Sorted(maps.Keys(tagged)) {
			if tagged[tag].HDR == "" {
				continue
			}
			histogram, err := hdrhistogram.Decode([]byte(tagged[tag].HDR))
			if err != nil {
				return fmt.Errorf("the histogram of %s is damaged: %w", tag, err)
			}
			histogram.SetTag(tag)
			histogram.SetStartTimeMs(start)
			histogram.SetEndTimeMs(start + cell.Busy.Milliseconds())
			if err := log.OutputIntervalHistogram(histogram); err != nil {
				return err
			}
		}
	}
	return nil
}
