package strategies

import (
	"maps"
	"slices"

	"github.com/atombench/atombench/history"
)

var catalogue = map[string]func() []Strategy{
	"counter":        counterStrategies,
	"lock":           lockStrategies,
	"stock":          stockStrategies,
	"reentrant-lock": reentrantLockStrategies,
	"sliding-window": slidingWindowStrategies,
	"fixed-window":   fixedWindowStrategies,
	"first-visit":    firstVisitStrategies,
	"token-bucket":   tokenBucketStrategies,
	"semaphore":      semaphoreStrategies,
	"queue":          queueStrategies,
}

// For returns a workload's built-in strategies in the order that reports show
// them, or none if the workload is not built in. The caller may change them.
func For(workload string) []Strategy {
	build, ok := catalogue[workload]
	if !ok {
		return nil
	}
	all := build()
	for i := range all {
		all[i].Workload, all[i].BuiltIn = workload, true
	}
	return all
}

// method is one way to do one operation, with all that follows from choosing it.
type method struct {
	do Op
	// sends is its entry in Strategy.Commands.
	sends    string
	scripts  []Script
	needs    []Need
	stateful bool
}

// methods are a strategy's methods by operation.
type methods map[string]method

// define puts a strategy together from its methods.
func define(name, summary string, claims []history.Hazard, ops methods) Strategy {
	s := Strategy{Name: name, Summary: summary, Claims: claims, Ops: Ops{}, Commands: map[string]string{}}
	for _, op := range slices.Sorted(maps.Keys(ops)) {
		m := ops[op]
		s.Ops[op], s.Commands[op] = m.do, m.sends
		s.Scripts = append(s.Scripts, m.scripts...)
		s.Needs = append(s.Needs, m.needs...)
		s.Stateful = s.Stateful || m.stateful
	}
	s.Load = loadAll(s.Scripts)
	return s
}

// claimsNothing is for a strategy that contention alone breaks.
var claimsNothing []history.Hazard

// allBut claims every hazard except these and failover, which nothing on the primary alone survives.
// What cannot tell a repeated operation from a new one cannot tell a resent flush either.
func allBut(fails ...history.Hazard) []history.Hazard {
	if slices.Contains(fails, history.LostReply) {
		fails = append(slices.Clip(fails), history.Resend)
	}
	return slices.DeleteFunc(history.Hazards(), func(h history.Hazard) bool {
		return h == history.Failover || slices.Contains(fails, h)
	})
}
