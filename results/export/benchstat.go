package export

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// WriteBenchstat writes a line in Go's benchmark format for each repeat of each cell.
func WriteBenchstat(w io.Writer, run *results.Run) error {
	writer := benchfmt.NewWriter(w)
	for _, unit := range []string{"goodput/s", "ops/s"} {
		if err := writer.Write(&benchfmt.UnitMetadata{UnitMetadataKey: benchfmt.UnitMetadataKey{Unit: unit, Key: "better"}, OrigUnit: unit, Value: "higher"}); err != nil {
			return err
		}
	}
	var config []benchfmt.Config
	for _, f := range []field{{"goos", run.Machine.OS}, {"goarch", run.Machine.Arch}, {"cpu", run.Machine.CPU}, {"server", run.ServerLabel()}} {
		config = append(config, benchfmt.Config{Key: f.name, Value: []byte(words.Printable(f.value)), File: true})
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		name := cellName(cell)
		for _, repeat := range cell.Repeats {
			err := writer.Write(&benchfmt.Result{
				Config: config,
				Name:   benchfmt.Name(strings.ToUpper(name[:1]) + name[1:]),
				Iters:  max(1, int(cell.Ops)/len(cell.Repeats)),
				Values: []benchfmt.Value{
					{Value: repeat.Goodput, Unit: "goodput/s"},
					{Value: repeat.OpsPerSec, Unit: "ops/s"},
					{Value: float64(repeat.P50), Unit: "p50-ns"},
					{Value: float64(repeat.P99), Unit: "p99-ns"},
				},
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

var notNameSafe = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// cellName tells a run's cells apart in one word, which both benchstat and HdrHistogram's tags accept.
func cellName(c *results.Cell) string {
	name := fmt.Sprintf("%s/strategy=%s/hazard=%s/clients=%d/keys=%d/rtt=%dus/rate=%d",
		nameSafe(c.Workload), nameSafe(c.Strategy), nameSafe(string(c.Hazard)), c.Clients, c.Keys, c.RTT.Microseconds(), c.Rate)
	if c.Server != "" {
		name += "/server=" + nameSafe(strings.ReplaceAll(c.Server, " ", "-"))
	}
	return name
}

// nameSafe escapes as URLs do, so that different names stay different.
func nameSafe(name string) string {
	return notNameSafe.ReplaceAllStringFunc(name, func(char string) string { return fmt.Sprintf("%%%X", char) })
}
