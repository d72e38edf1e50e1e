package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

const formatOneRun = "../../results/testdata/format-1.json"

// expectFrom runs the command, requires its exit status and some of its output, and returns its standard output.
func expectFrom(t *testing.T, status int, says string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := execute(t.Context(), args, &stdout, &stderr); got != status || !strings.Contains(stdout.String()+stderr.String(), says) {
		t.Errorf("%q: status %d, want %d and %q in:\n%s%s", args, got, status, says, &stdout, &stderr)
	}
	return stdout.String()
}

// savedVariant saves the format-1 run with a change, and returns its folder.
func savedVariant(t *testing.T, change func(*results.Run)) string {
	t.Helper()
	run, err := results.Load(formatOneRun)
	if err != nil {
		t.Fatal(err)
	}
	change(run)
	dir := t.TempDir()
	if err := run.Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func breakLua(run *results.Run) {
	run.Cells[slices.IndexFunc(run.Cells, func(c results.Cell) bool { return c.Strategy == "lua" })].Verdict = checker.Violation
}

func TestReportRendersEveryFormat(t *testing.T) {
	says := map[string]string{
		"table": "what breaks it", "markdown": "## Method", "json": `"cells"`, "csv": "workload,strategy", "benchstat": "BenchmarkLock/",
		"junit": "<testsuites", "html": "</html>", "hdr": "Tag=lock/",
	}
	for _, format := range runFormats {
		if says[format] == "" {
			t.Errorf("%s has no test", format)
		}
		expectFrom(t, exitHeld, says[format], "report", formatOneRun, "--format", format)
	}
	expectFrom(t, exitHeld, "lock/lua claims to survive contention", "report", savedVariant(t, breakLua))
	expectFrom(t, exitUsage, `did you mean "json"`, "report", formatOneRun, "--format", "jsno")
	expectFrom(t, exitUsage, "no saved run", "report", t.TempDir())
	expectFrom(t, exitUsage, "takes one run", "report")
}

func TestMarkdownLinksTheChartsThatItWrote(t *testing.T) {
	run := savedVariant(t, func(r *results.Run) { r.Cells = r.Cells[:1] })
	t.Chdir(t.TempDir())
	markdown := expectFrom(t, exitHeld, "![", "report", run, "--format", "markdown", "--charts", "images")
	for _, link := range regexp.MustCompile(`!\[.*\]\((.*)\)`).FindAllStringSubmatch(markdown, -1) {
		if _, err := os.Stat(link[1]); err != nil {
			t.Error(err)
		}
	}
}

func TestCompareExitStatuses(t *testing.T) {
	slower := savedVariant(t, func(r *results.Run) {
		for i := range r.Cells[1].Repeats {
			r.Cells[1].Repeats[i].Goodput /= 100
		}
		r.Cells[1].Derive()
	})
	expectFrom(t, exitHeld, "No regression", "compare", formatOneRun, formatOneRun)
	expectFrom(t, exitBroken, "from pass to violation", "compare", formatOneRun, savedVariant(t, breakLua), "--format", "markdown")
	expectFrom(t, exitBroken, `"kind": "goodput"`, "compare", formatOneRun, slower, "--format", "json")
	expectFrom(t, exitHeld, "No regression", "compare", formatOneRun, slower, "--max-slowdown", "20000%")
	expectFrom(t, exitUndecided, "Too few repeats", "compare", formatOneRun, savedVariant(t, func(r *results.Run) { r.Cells[1].Repeats = nil }))
	expectFrom(t, exitUsage, "cannot be compared", "compare", formatOneRun, savedVariant(t, func(r *results.Run) { r.Merged = 2 }))
	for _, bad := range []string{"0.2", "-5%", "NaN%", "much"} {
		expectFrom(t, exitUsage, "such as 20%", "compare", formatOneRun, formatOneRun, "--max-slowdown", bad)
	}
}

func TestFileWithOnlyTheMainFields(t *testing.T) {
	written := func(watchTrips string) string {
		const cell = `{"workload": "counter", "strategy": %q, "hazard": "contention", "verdict": "pass", "clients": 4, "connections": 4, "keys": 1,
			"ops": 900, "checked_ops": 900, "ops_per_sec": %[2]d, "goodput": %[2]d, "round_trips_per_op": %s, "latency_ns": {"p50": 2e5, "p99": 2854910.0, "max": 5000089}}`
		path := filepath.Join(t.TempDir(), results.FileName)
		if err := os.WriteFile(path, fmt.Appendf(nil, `{"format": 1, "cells": [%s, %s]}`, fmt.Sprintf(cell, "lua", 29400, "1"), fmt.Sprintf(cell, "watch", 5570, watchTrips)), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	least := written("3.75")
	full := savedVariant(t, func(r *results.Run) {
		r.Explorations, r.Cells = nil, slices.DeleteFunc(r.Cells, func(c results.Cell) bool { return c.Name() != "counter/lua" })
	})
	for _, out := range []string{
		expectFrom(t, exitUndecided, "29,400", "compare", least, written("4.2")),
		expectFrom(t, exitUndecided, "Too few repeats", "compare", full, least),
		expectFrom(t, exitHeld, "2.85ms", "report", least),
	} {
		if absent := regexp.MustCompile(`\b0ns|\btie|0\.00`).FindString(out); absent != "" {
			t.Errorf("%q in:\n%s", absent, out)
		}
	}
}

func TestMergeSavesARunOfItsOwn(t *testing.T) {
	first := savedVariant(t, func(r *results.Run) { r.Shard = &results.Shard{Index: 0, Count: 2} })
	second := savedVariant(t, func(r *results.Run) { r.Shard = &results.Shard{Index: 1, Count: 2}; breakLua(r) })
	out := filepath.Join(t.TempDir(), "all")
	expectFrom(t, exitUsage, "shard 1/2 is missing", "merge", first, "--out", out)
	if _, err := os.Stat(out); err == nil {
		t.Error("a failed merge left its folder")
	}
	expectFrom(t, exitBroken, "--replay "+filepath.Join(first, "schedules"), "merge", second, first, "--out", out)
	expectFrom(t, exitHeld, "from 2 load", "report", out)
	expectFrom(t, exitUsage, "never overwritten", "merge", first, second, "--out", out)
	if _, err := os.Stat(filepath.Join(out, "report.html")); err != nil {
		t.Error(err)
	}
}
