package workloads

import (
	"slices"
	"time"
)

// Scenario is a few operations by a few clients on one fresh key.
type Scenario struct {
	// Limit is a limiter's limit.
	Limit int64 `json:"limit,omitempty"`
	// Before and After run one action at a time, with no hazard.
	Before []Action `json:"before,omitempty"`
	// Race is explored: each client does its own actions in order, and their
	// commands interleave in every way, with the hazard at every point.
	Race  []Action `json:"race,omitempty"`
	After []Action `json:"after,omitempty"`
}

// Action is an operation by a client, counted from 1, or else a wait by everyone.
type Action struct {
	Client int           `json:"client,omitempty"`
	Op     string        `json:"op,omitempty"`
	Arg    int64         `json:"arg,omitempty"`
	Wait   time.Duration `json:"wait_ns,omitempty"`
}

// Actions lists all of them.
func (s Scenario) Actions() []Action { return slices.Concat(s.Before, s.Race, s.After) }

// Waits reports whether time passes in the scenario, which makes it part of the expiry hazard.
func (s Scenario) Waits() bool {
	return slices.ContainsFunc(s.Actions(), func(a Action) bool { return a.Wait > 0 })
}

// steps makes scenario lists read as a line of actions.
func steps(actions ...Action) []Action { return actions }

func wait(d time.Duration) Action { return Action{Wait: d} }

// inTurn is a scenario with no race.
func inTurn(actions ...Action) Scenario { return Scenario{Before: actions} }
