package results_test

import (
	"strings"
	"testing"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

const (
	leastCell = `{"workload": "counter", "strategy": "lua", "hazard": "contention", "verdict": "pass", "ops": 5}`
	leastRun  = "{\"format\": 1,\n\"cells\": [" + leastCell + "],\n\"explorations\": []}\n"
)

func TestLoadNamesTheCause(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(leastRun, old, replacement, 1) }
	for _, c := range []struct{ content, want string }{
		{" \n", "empty"},
		{leastRun[:40], "truncated: its JSON breaks off at line 2"},
		{"<!doctype html>", "not an atombench result: line 1 is not JSON"},
		{`[1, 2]`, `as its "format"`},
		{`{"name": "package.json"}`, `as its "format"`},
		{`{"format": "csv", "cells": []}`, `as its "format"`},
		{`{"format": 1, "workload": "stock"}` + "\n" + `{"client": 0}`, `no "cells" or "explorations"`},
		{`{"format": 2, "cells": "moved"}`, "format 2 is newer"},
		{leastRun + leastRun, "more text follows"},
		{with(`"ops": 5`, `"ops": "five"`), "line 2: cells."},
		{with(`"ops": 5`, `"ops": 5.5`), "cannot be a JSON number 5.5"},
		{with(`"cells"`, `"started_at": "today", "cells"`), "started_at is not a time"},
		{with(`"pass"`, `"passed"`), `cells[0]: unknown verdict "passed"`},
		{with(`, "verdict": "pass"`, ""), `unknown verdict ""`},
		{with(`"contention"`, `"flood"`), `unknown hazard "flood"`},
		{with(`"lua"`, `""`), "no strategy"},
		{with(leastCell, leastCell+","+leastCell), "there twice"},
		{with(`"ops": 5`, `"latency_ns": {"hdr": "AAAA"}`), "histogram is damaged"},
		{with(`"cells"`, `"shard": {"index": 3, "count": 3}, "cells"`), "no shard 3 of 3"},
		{with("[]", "["+strings.Replace(leastCell, `"ops": 5`, `"transcript": {"events": [{"client": 2}]}`, 1)+"]"), "no client 2"},
	} {
		path := reporttest.WriteTemp(t, c.content)
		if _, err := results.Load(path); err == nil {
			t.Errorf("loaded %s", c.content)
		} else {
			reporttest.MustContain(t, err.Error(), path, c.want)
		}
	}
	if _, err := results.Load(t.TempDir()); err == nil || !strings.Contains(err.Error(), results.FileName) {
		t.Errorf("a folder without a run: %v", err)
	}
}

func TestLoadTakesFilesAsPeopleSaveThem(t *testing.T) {
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(leastRun)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"BOM": "\ufeff" + leastRun, "CRLF": strings.ReplaceAll(leastRun, "\n", "\r\n\r\n"), "UTF-16": powerShell,
		"decimals":      strings.Replace(leastRun, `"ops": 5`, `"ops": 5.0, "latency_ns": {"p99": 2854910.0, "p50": 1.5, "max": 3e6}`, 1),
		"a later field": strings.Replace(leastRun, `"ops"`, `"later": [1], "ops"`, 1),
	} {
		if run, err := results.Load(reporttest.WriteTemp(t, content)); err != nil || run.Cells[0].Ops != 5 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The file was saved by a real run. Never regenerate it: every later version must open it.
func TestFormatOneStillOpens(t *testing.T) {
	run, err := results.Load("testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	if counts, schedules := prose.Totals(run); counts.Ops < 4800 || counts.CheckedOps != counts.Ops || schedules == 0 || run.Standing().Verdict != checker.Pass {
		t.Errorf("%+v, %d schedules, %+v", counts, schedules, run.Standing())
	}
	lock := analysis.Of(run)[0]
	if lock.Recommendation.Strategy != "lua" || lock.Safety("naive").Under(history.Crash).Exploration.Transcript == nil {
		t.Errorf("got %+v", lock.Recommendation)
	}
	for _, cell := range run.Cells {
		histogram, err := cell.Latency.Histogram()
		if err != nil || histogram.Percentile(99) != cell.Latency.P99 || len(cell.Repeats) != 6 || cell.Repeats[0].Calibration == nil || cell.Requests == 0 || lo.Sum(lo.Values(cell.Outcomes)) != cell.OK+cell.Refused || len(analysis.Contradictions(&cell)) > 0 {
			t.Errorf("%s: %v", cell.Name(), err)
		}
	}
}
