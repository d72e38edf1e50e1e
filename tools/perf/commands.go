//go:build unix

package main

import (
	"path/filepath"
	"slices"
	"strings"
)

// everyCommand times each command on a small and on a large input. Longer runs and exploration have parts of their own.
func (l *lab) everyCommand() ([][]string, error) {
	names, err := l.commandInputs()
	if err != nil {
		return nil, err
	}
	rows := [][]string{l.withOld([]string{"Command"}, "Time", "CPU")}
	for _, command := range []string{
		"--version", "list", "list lock/lua", "init lock NEW.yaml",
		"check examples/histories/lost-update.jsonl", "check COUNTER", "check COUNTER.zst", "check LOCK", "check STOCK",
		"report SMALL", "report SWEEP", "report SWEEP --format html", "report SWEEP --format csv", "report SMALL --format markdown --charts NEW",
		"compare SMALL SMALL", "compare SWEEP SWEEP", "merge SHARD0 SHARD1 --out NEW",
		"run --strategy counter/lua -n 1000 --repeat 1 --no-explore --out NEW", "probe",
	} {
		row := []string{"`" + command + "`"}
		for _, b := range l.binaries() {
			var cpu []float64
			took, err := l.inTurn(func() (float64, error) {
				args := strings.Fields(strings.NewReplacer(append(slices.Clone(names), "NEW", l.newFolder())...).Replace(command))
				if args[0] == "run" || args[0] == "probe" {
					args = private(args...)
				}
				used, err := l.execute(b, args...)
				cpu = append(cpu, float64(used.CPU))
				return float64(used.Time), err
			})
			if err != nil {
				return nil, err
			}
			row = append(row, nanoseconds(took[0]), nanoseconds(slices.Min(cpu)))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// commandInputs makes the files that the commands read, and returns each one's placeholder and path.
// The histories have half a million operations, and the sweep has about 240 results.
func (l *lab) commandInputs() (names []string, err error) {
	for name, strategy := range map[string]string{"COUNTER": "counter/native", "LOCK": "lock/lua", "STOCK": "stock/lua"} {
		h, _, err := l.record(recording{strategy: strategy, ops: 500_000, connections: 4})
		if err != nil {
			return nil, err
		}
		path := filepath.Join(l.dir, strings.ToLower(name)+".jsonl")
		for _, suffix := range []string{"", ".zst"} {
			if err := h.WriteFile(path + suffix); err != nil {
				return nil, err
			}
		}
		names = append(names, name, path)
	}
	const few = "run --strategy counter/lua,counter/native -n 500 --no-explore "
	for name, command := range map[string]string{
		"SMALL": few, "SHARD0": few + "--shard 0/2", "SHARD1": few + "--shard 1/2",
		"SWEEP": "run -c 1,2,4 --keys 1,2,4 -n 100 --warmup 0 --no-explore",
	} {
		dir := l.newFolder()
		if _, err := l.execute(l.bench, private(append(strings.Fields(command), "--out", dir)...)...); err != nil {
			return nil, err
		}
		names = append(names, name, dir)
	}
	return names, nil
}
