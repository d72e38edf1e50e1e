//go:build unix

package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// recording describes a history to record from the server.
type recording struct {
	strategy                  string
	ops, clients, connections int
	reads                     float64
	limit                     int64
	// largestAdd mixes the sizes of a counter's adds.
	largestAdd int64
	hazard     history.Hazard
	hazardRate float64
}

func builtIn(name string) strategies.Strategy {
	workload, short, _ := strings.Cut(name, "/")
	all := strategies.For(workload)
	return all[slices.IndexFunc(all, func(s strategies.Strategy) bool { return s.Name == short })]
}

// record runs the load, and returns its history.
func (l *lab) record(r recording) (*history.History, *workloads.Workload, error) {
	config := harness.NewConfig(builtIn(r.strategy))
	w, err := workloads.Find(config.Strategies[0].Workload)
	if err != nil {
		return nil, nil, err
	}
	if r.largestAdd > 0 {
		w.Traffic = func(c workloads.Client, p workloads.Params) {
			if c.Rand().Float64() < p.Reads {
				c.Do(c.Pick(), workloads.CounterRead, 0)
			} else {
				c.Do(c.Pick(), workloads.CounterAdd, 1+c.Rand().Int64N(r.largestAdd))
			}
		}
	}
	config.Workloads, config.Server.Address, config.Dir, config.Explore = []*workloads.Workload{w}, &l.server.Address, l.newFolder(), nil
	config.OwnsProcess = true
	load := config.Load
	load.Requests, load.Repeat, load.KeepHistories = cmp.Or(r.ops, 100_000), 1, true
	load.Clients, load.Reads, load.Limit = []int{cmp.Or(r.clients, 64)}, r.reads, cmp.Or(r.limit, load.Limit)
	load.Connections = r.connections
	if r.hazard != "" {
		load.Hazards, load.HazardRate, load.Lease = []history.Hazard{r.hazard}, r.hazardRate, 50*time.Millisecond
	}
	run, err := harness.Run(l.ctx, config)
	if err != nil {
		return nil, nil, err
	}
	h, err := history.ReadFile(filepath.Join(config.Dir, run.Cells[len(run.Cells)-1].Histories[0]), workloads.SchemaFor)
	return h, w, err
}

// chain lays copies of a counter's history end to end, each going on from the last one's total.
func chain(h *history.History, copies int) *history.History {
	end := slices.MaxFunc(h.Ops, func(a, b history.Op) int { return cmp.Compare(a.Return, b.Return) })
	long := *h
	long.Ops = make([]history.Op, 0, copies*len(h.Ops))
	for n := range int64(copies) {
		for _, op := range h.Ops {
			op.Call, op.Return, op.Value = op.Call+n*(end.Return+1), op.Return+n*(end.Return+1), op.Value+n*end.Value
			long.Ops = append(long.Ops, op)
		}
	}
	return &long
}
