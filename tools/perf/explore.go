//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/strategies"
)

// scriptStrategies names those of the default workloads that do every operation in one script.
func scriptStrategies() string {
	var names []string
	for _, workload := range []string{"lock", "counter", "stock"} {
		for _, s := range strategies.For(workload) {
			if slices.Contains([]string{"lua", "eval", "function", "lua-once"}, s.Name) {
				names = append(names, workload+"/"+s.Name)
			}
		}
	}
	return strings.Join(names, ",")
}

func (l *lab) exploration() ([][]string, error) {
	subjects := [][]string{{"The default workloads"}, {"Their script strategies", "--strategy", scriptStrategies()}, {"lock/lua", "--strategy", "lock/lua"}}
	recipes, err := filepath.Glob("examples/*/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, path := range recipes {
		if filepath.Base(filepath.Dir(path)) != "kubernetes" {
			subjects = append(subjects, []string{strings.TrimPrefix(path, "examples/"), "--recipe", path})
		}
	}
	rows := [][]string{l.withOld([]string{"Explored"}, "Time", "Scenarios", "Schedules", "Schedules a second", "Operations a second")}
	for _, subject := range subjects {
		row := subject[:1:1]
		for _, b := range l.binaries() {
			figures, err := l.explore(b, subject[1:])
			if err != nil && b == l.bench {
				return nil, err
			}
			row = append(row, figures...)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// explore leaves the figures blank after an error, as when an older binary does not know a recipe's workload.
func (l *lab) explore(b binary, args []string) ([]string, error) {
	run, used, err := l.run(b, private(append([]string{"explore"}, args...)...)...)
	if err != nil {
		return make([]string, 5), err
	}
	var scenarios, schedules, operations int
	for _, e := range run.Explorations {
		if !e.Inherited {
			scenarios, schedules, operations = scenarios+e.Scenarios, schedules+e.Schedules, operations+e.Operations
		}
	}
	counted := func(n int, figure string) string {
		if n == 0 {
			return ""
		}
		return figure
	}
	rate := func(n int) string { return counted(n, words.Number(float64(n)/run.Time.Exploring.Seconds())) }
	return []string{words.Duration(used.Time), counted(scenarios, fmt.Sprint(scenarios)), fmt.Sprint(schedules), rate(schedules), rate(operations)}, nil
}
