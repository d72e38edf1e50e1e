//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/compare"
)

// steadiness repeats the default run, and shows how far its answers move.
func (l *lab) steadiness() ([][]string, error) {
	rows := [][]string{l.withOld([]string{"Of " + words.Plural(l.runs, "default run")}, "Result")}
	found := map[binary]map[string]string{}
	runs := map[binary][]*results.Run{}
	for range l.runs {
		for _, b := range l.binaries() {
			run, _, err := l.run(b, private("run")...)
			if err != nil {
				return nil, err
			}
			runs[b] = append(runs[b], run)
		}
	}
	for _, b := range l.binaries() {
		found[b] = lo.Assign(durations(runs[b]), advice(runs[b]), ratios(runs[b]))
	}
	for _, name := range slices.Sorted(maps.Keys(found[l.bench])) {
		rows = append(rows, append([]string{name}, lo.Map(l.binaries(), func(b binary, _ int) string { return found[b][name] })...))
	}
	return rows, nil
}

func durations(runs []*results.Run) map[string]string {
	longest := func(of func(*results.Run, int) time.Duration) string {
		return words.Duration(slices.Max(lo.Map(runs, of)))
	}
	return map[string]string{
		"Longest run":  longest(func(r *results.Run, _ int) time.Duration { return r.Time.Total }),
		"Longest load": longest(func(r *results.Run, _ int) time.Duration { return r.Time.Total - r.Time.Exploring }),
	}
}

// advice counts how often each choice was made.
func advice(runs []*results.Run) map[string]string {
	counts := map[string]map[string]int64{}
	for _, run := range runs {
		for _, r := range run.Recommendations {
			name := "Advice for " + r.Workload
			if counts[name] == nil {
				counts[name] = map[string]int64{}
			}
			counts[name][r.Strategy+lo.Ternary(r.WithRetries == "", "", " or "+r.WithRetries)+lo.Ternary(r.Noisy, " (noisy)", "")]++
		}
	}
	return lo.MapValues(counts, func(choices map[string]int64, _ string) string { return words.Tally(choices) })
}

// ratios has each one-trip strategy's median ratio to lua, and the furthest that any run strayed from it.
func ratios(runs []*results.Run) map[string]string {
	all := map[string][]float64{}
	for _, run := range runs {
		for _, a := range analysis.Of(run) {
			g := a.Groups[0]
			for _, e := range g.Where(func(e *analysis.Entry) bool { return e.Contender && e.RoundTripsPerOp < 1.01 && e.Strategy != "lua" }) {
				ratio, _ := analysis.Relative(e.Cell, g.Entry("lua").Cell)
				name := "Ratio of " + e.Name() + " to lua"
				all[name] = append(all[name], ratio)
			}
		}
	}
	return lo.MapValues(all, func(ratios []float64, _ string) string {
		median := stats.Median(ratios)
		return fmt.Sprintf("%.2f ±%.1f%%", median, 100*max(slices.Max(ratios)/median-1, 1-slices.Min(ratios)/median))
	})
}

// gate compares a recipe with itself, and with one that takes a tenth more of the server's CPU.
func (l *lab) gate() ([][]string, error) {
	const wanted, firstGuess = 0.1, 400
	// The cost of a loop depends on the server, so it is measured, and then measured again nearer the mark.
	loops := firstGuess
	for range 2 {
		trial, _, err := l.compareLoops(loops)
		if err != nil {
			return nil, err
		}
		loops = int(math.Ceil(float64(loops) * wanted / max(trial.Cells[0].ServerCPU.Slowdown, wanted/10)))
	}
	rows := [][]string{{"The new recipe", "Server CPU, median", "Failed", "Longest"}}
	for _, extra := range []int{0, loops} {
		var changes []float64
		var failed int
		var longest time.Duration
		for range l.runs {
			report, took, err := l.compareLoops(extra)
			if err != nil {
				return nil, err
			}
			changes = append(changes, report.Cells[0].ServerCPU.Slowdown)
			longest = max(longest, took)
			failed += lo.Ternary(report.Verdict == compare.Pass, 0, 1)
		}
		rows = append(rows, []string{
			lo.Ternary(extra == 0, "The same", fmt.Sprint("Loops ", extra, " times more")),
			fmt.Sprintf("%+.1f%%", 100*stats.Median(changes)), fmt.Sprint(failed, " of ", l.runs), words.Duration(longest),
		})
	}
	return rows, nil
}

// compareLoops runs the gate on a counter whose new script spins for that many turns, and sends no more commands.
func (l *lab) compareLoops(loops int) (*compare.Report, time.Duration, error) {
	const recipe = `name: mine
workload: counter
ops:
  add:
    lua: local x = 0 for i = 1, %d do x = x + i end return redis.call('INCRBY', KEYS[1], ARGV[1])
    keys: [$key]
    args: [$arg]
    value: reply
`
	paths := []string{filepath.Join(l.dir, "old.yaml"), filepath.Join(l.dir, "new.yaml")}
	for i, path := range paths {
		if err := os.WriteFile(path, fmt.Appendf(nil, recipe, i*loops), 0o600); err != nil {
			return nil, 0, err
		}
	}
	used, err := l.execute(l.bench, private("compare", paths[0], paths[1], "--format", "json", "--out", l.newFolder())...)
	if err != nil {
		return nil, 0, err
	}
	var report compare.Report
	if err := json.Unmarshal([]byte(used.Output), &report); err != nil {
		return nil, 0, err
	}
	if len(report.Cells) == 0 || report.Cells[0].ServerCPU == nil {
		return nil, 0, fmt.Errorf("server CPU was not compared: %s", used.Output)
	}
	return &report, used.Time, nil
}
