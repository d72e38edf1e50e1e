package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/perf/benchfmt"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/export"
)

const formula = `=HYPERLINK("x", "y"),` + "\n"

// awkwardRun has seven strategies, of which the last two have awkward names.
func awkwardRun() *results.Run {
	return reporttest.Run(append(reporttest.Rivals(),
		reporttest.Contestant{Name: reporttest.Hostile, Goodput: 10, Fails: history.Crash},
		reporttest.Contestant{Name: formula, Goodput: 10}), reporttest.Load(8))
}

func written(t *testing.T, write func(io.Writer, *results.Run) error, run *results.Run) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, run); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(out.String(), "\x1b\x00\u202e") {
		t.Error("control characters got through")
	}
	return &out
}

func TestCSV(t *testing.T) {
	run := awkwardRun()
	run.Cells[1] = results.Cell{Subject: run.Cells[1].Subject, Result: checker.Result{Verdict: checker.Skipped}}
	rows, err := csv.NewReader(written(t, export.WriteCSV, run)).ReadAll()
	if err != nil || len(rows) != 1+len(run.Cells) {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for _, c := range []struct {
		cell         int
		column, want string
	}{
		{0, "verdict", "violation"},
		{1, "goodput", ""},
		{2, "goodput", strconv.FormatFloat(run.Cells[2].Goodput, 'f', -1, 64)},
		{2, "under_lost_reply", "violation"},
		{2, "server_cpu_per_op_ns", ""},
		{5, "safety", "unsafe"},
		{6, "strategy", `'=HYPERLINK("x", "y"),\n`},
	} {
		if got := rows[1+c.cell][slices.Index(rows[0], c.column)]; got != c.want {
			t.Errorf("%s of cell %d is %q, want %q", c.column, c.cell, got, c.want)
		}
	}
	run.Cells = nil
	if rows, err := csv.NewReader(written(t, export.WriteCSV, run)).ReadAll(); err != nil || len(rows) != 1+len(run.Explorations) {
		t.Errorf("without cells: %d rows, %v", len(rows), err)
	}
}

func TestJUnitFollowsTheExitStatus(t *testing.T) {
	for name, c := range map[string]struct {
		change           func(*results.Run)
		failures, errors int
	}{
		"nothing claimed": {func(*results.Run) {}, 0, 0},
		"a broken claim":  {func(r *results.Run) { r.Strategies[5].Claims = history.Essential() }, 1, 0},
		"an undecided claim": {func(r *results.Run) {
			r.Strategies[2].Claims, r.Cells[2].Verdict = history.Essential(), checker.Undecided
		}, 0, 1},
		"stopped": {func(r *results.Run) { r.Stopped = "interrupted" }, 0, 1},
	} {
		run := awkwardRun()
		c.change(run)
		var report struct {
			Tests    int        `xml:"tests,attr"`
			Failed   int        `xml:"failures,attr"`
			Unlisted *int       `xml:"skipped,attr"` // not in Jenkins's schema
			Failures []string   `xml:"testsuite>testcase>failure"`
			Errors   []string   `xml:"testsuite>testcase>error"`
			Skipped  []struct{} `xml:"testsuite>testcase>skipped"`
		}
		if err := xml.Unmarshal(written(t, export.WriteJUnit, run).Bytes(), &report); err != nil {
			t.Fatal(err)
		}
		const violations = 9
		if report.Unlisted != nil || report.Failed != c.failures || len(report.Failures) != c.failures || len(report.Errors) != c.errors ||
			len(report.Skipped) != violations-c.failures || report.Tests < len(run.Cells)+len(run.Explorations) {
			t.Errorf("%s: got %+v", name, report)
		}
		if c.failures > 0 && !strings.Contains(report.Failures[0], "B: GET </script>") {
			t.Errorf("the failure lacks its schedule: %s", report.Failures[0])
		}
	}
}

func TestBenchstatsReaderGetsEveryRepeat(t *testing.T) {
	run := awkwardRun()
	reader := benchfmt.NewReader(written(t, export.WriteBenchstat, run), "run")
	goodputs := map[string][]float64{}
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			goodput, _ := record.Value("goodput/s")
			goodputs[record.Name.String()] = append(goodputs[record.Name.String()], goodput)
		}
	}
	lua := goodputs["Counter/strategy=lua/hazard=contention/clients=8/keys=1/rtt=0us/rate=0"]
	if len(goodputs) != len(run.Cells) || !slices.Equal(lua, run.Cells[2].Sample(results.Goodput)) || reader.Units().GetBetter("goodput/s") != 1 {
		t.Errorf("got %v", goodputs)
	}
}

func TestHDRLogReadsBack(t *testing.T) {
	run := awkwardRun()
	run.Cells[0].LatencyByOp = map[string]results.Latency{"add": run.Cells[0].Latency}
	reader := hdrhistogram.NewHistogramLogReader(written(t, export.WriteHDR, run))
	var tags []string
	for {
		histogram, err := reader.NextIntervalHistogram()
		if err != nil {
			t.Fatal(err)
		}
		if histogram == nil {
			break
		}
		if tags = append(tags, histogram.Tag()); histogram.TotalCount() != run.Cells[0].Ops {
			t.Errorf("%s counts %d", histogram.Tag(), histogram.TotalCount())
		}
	}
	if len(tags) != len(run.Cells)+1 || tags[1] != tags[0]+"/op=add" {
		t.Errorf("got %q", tags)
	}
}

func TestCaveatsAndDiagnosesAreExported(t *testing.T) {
	run := reporttest.Diagnosed("")
	reporttest.MustContain(t, written(t, export.WriteCSV, run).String(), ",140,true,false,", "The lease ended before GET.", "Its lease is 30s", "leak: Its key never expires.")
	reporttest.MustContain(t, written(t, export.WriteJUnit, run).String(), `failures="1"`, "not applicable", "this does the harm", "counter/lua", `<skipped message="counter/mine (leak)`)
	run.Strict = true
	reporttest.MustContain(t, written(t, export.WriteJUnit, run).String(), `failures="2"`, `<failure message="counter/mine (leak)`)
}
