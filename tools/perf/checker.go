//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/workloads"
)

const (
	samples = 5
	// patience and room are the budgets of a check that may not end.
	patience = 5 * time.Second
	room     = 8 << 30
)

// check times one check in memory, of a fresh copy.
func (l *lab) check(w *workloads.Workload, h *history.History, unaided bool) (time.Duration, checker.Verdict) {
	fresh := *h
	fresh.Ops = slices.Clone(h.Ops)
	runtime.GC()
	ctx, cancel := context.WithTimeout(l.ctx, patience)
	defer cancel()
	start := time.Now()
	result := w.Judge(ctx, &fresh, checker.Options{Unaided: unaided, Memory: room})
	return time.Since(start), result.Verdict
}

// inTurn takes samples of each measurement alternately, and returns their medians.
func (l *lab) inTurn(measurements ...func() (float64, error)) (medians []float64, err error) {
	values := make([][]float64, len(measurements))
	for range min(samples, l.runs) {
		for i, measure := range measurements {
			value, err := measure()
			if err != nil {
				return nil, err
			}
			values[i] = append(values[i], value)
		}
	}
	for _, sample := range values {
		medians = append(medians, stats.Median(sample))
	}
	return medians, nil
}

// passing measures a check in memory that must pass.
func (l *lab) passing(w *workloads.Workload, h *history.History, unaided bool) func() (float64, error) {
	return func() (float64, error) {
		took, verdict := l.check(w, h, unaided)
		if verdict != checker.Pass {
			return 0, fmt.Errorf("%s: %s", w.Name, verdict)
		}
		return float64(took), nil
	}
}

func nanoseconds(ns float64) string { return words.Duration(time.Duration(ns)) }

func (l *lab) besidePorcupine() ([][]string, error) {
	h, w, err := l.record(recording{strategy: "counter/native"})
	if err != nil {
		return nil, err
	}
	memory, err := l.inTurn(l.passing(w, h, false), l.passing(w, h, true))
	if err != nil {
		return nil, err
	}
	debug.FreeOSMemory()
	if h, _, err = l.record(recording{strategy: "counter/native", ops: 200_000}); err != nil {
		return nil, err
	}
	path := filepath.Join(l.dir, "increments.jsonl")
	if err := h.WriteFile(path); err != nil {
		return nil, err
	}
	process := func(name string) func() (float64, error) {
		return func() (float64, error) {
			used, err := l.execute(l.bench, "check", "--checker", name, path)
			return float64(used.Time), err
		}
	}
	file, err := l.inTurn(process("guided"), process("porcupine"))
	if err != nil {
		return nil, err
	}
	row := func(name string, t []float64) []string {
		return []string{name, nanoseconds(t[0]), nanoseconds(t[1]), times(t[1] / t[0])}
	}
	return [][]string{
		{"History", "Guided", "Porcupine alone", "Ratio"},
		row("100,000 increments, in memory", memory), row("200,000 increments, file to verdict", file),
	}, nil
}

func withoutValues(h *history.History) {
	for i := range h.Ops {
		if op := &h.Ops[i]; op.HasArg {
			op.Value, op.HasValue = 0, false
		}
	}
}

func (l *lab) hardCases() ([][]string, error) {
	const counter = "counter/native"
	rows := [][]string{{"100,000 operations", "Legal", "One violation near the end", "Porcupine alone, legal"}}
	for _, c := range []struct {
		name string
		recording
		valueless bool
	}{
		{name: "Increments", recording: recording{strategy: counter}},
		{name: "1% unknown, equal sizes", recording: recording{strategy: counter, hazard: history.Crash, hazardRate: 0.01}},
		{name: "1% unknown, sizes 1 to 100", recording: recording{strategy: counter, hazard: history.Crash, hazardRate: 0.01, largestAdd: 100}},
		{name: "No values, half reads", recording: recording{strategy: counter, reads: 0.5}, valueless: true},
		{name: "No values, half reads, sizes 1 to 5", recording: recording{strategy: counter, reads: 0.5, largestAdd: 5}, valueless: true},
		{name: "256 clients, half reads", recording: recording{strategy: counter, reads: 0.5, clients: 256}},
		{name: "Lock, leases that run out", recording: recording{strategy: "lock/lua", hazard: history.Expiry, hazardRate: 0.002}},
		{name: "Lock, 1% unknown", recording: recording{strategy: "lock/lua", hazard: history.Crash, hazardRate: 0.01}},
	} {
		h, w, err := l.record(c.recording)
		if err != nil {
			return nil, err
		}
		if c.valueless {
			withoutValues(h)
		}
		cell := func(unaided bool) string {
			took, verdict := l.check(w, h, unaided)
			debug.FreeOSMemory()
			return fmt.Sprintf("%s, %s", verdict, words.Duration(took))
		}
		legal, alone := cell(false), cell(true)
		historytest.BreakNearEnd(h)
		rows = append(rows, []string{c.name, legal, cell(false), alone})
	}
	return rows, nil
}

func (l *lab) everyWorkload() ([][]string, error) {
	rows := [][]string{{"Workload", "Operations checked a second"}}
	for _, w := range workloads.All() {
		limits := []int64{0}
		if w.Has(history.Limit) {
			limits = []int64{5, 1000}
		}
		for _, limit := range limits {
			h, _, err := l.record(recording{strategy: w.Name + "/lua", limit: limit})
			if err != nil {
				return nil, err
			}
			took, err := l.inTurn(l.passing(w, h, false))
			if err != nil {
				return nil, err
			}
			name := w.Name
			if w.Has(history.Limit) {
				name += fmt.Sprint(", limit ", limit)
			}
			rows = append(rows, []string{name, words.Number(float64(len(h.Ops)) / took[0] * 1e9)})
		}
	}
	return rows, nil
}

func (l *lab) scale() ([][]string, error) {
	million, _, err := l.record(recording{strategy: "counter/native", ops: 1_000_000})
	if err != nil {
		return nil, err
	}
	rows := [][]string{{"Operations", "File to verdict", "Peak memory", "Bytes an operation"}}
	for _, copies := range []int{1, 10} {
		h, path := chain(million, copies), filepath.Join(l.dir, "long.jsonl.zst")
		if err := h.WriteFile(path); err != nil {
			return nil, err
		}
		ops := int64(len(h.Ops))
		debug.FreeOSMemory()
		used, err := l.execute(l.bench, "check", path)
		if err != nil {
			return nil, err
		}
		rows = append(rows, []string{fmt.Sprint(copies, " million"), words.Duration(used.Time), megabytes(used.Bytes), fmt.Sprint(used.Bytes / ops)})
	}
	return rows, nil
}
