package workloads

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/history"
)

// Scenario is a few operations by a few clients on one fresh key.
type Scenario struct {
	// Limit is the limit, and Period the lease or window, that the strategy is given. Without a period it gets the usual one.
	Limit  int64         `json:"limit,omitempty"`
	Period time.Duration `json:"period_ns,omitempty"`
	// Before and After run one action at a time, with no hazard.
	Before []Action `json:"before,omitempty"`
	// Race is explored: each client does its own actions in order, and their
	// commands interleave in every way, with the hazard at every point.
	Race  []Action `json:"race,omitempty"`
	After []Action `json:"after,omitempty"`
}

// Action is an operation by a client, counted from 1, or else a wait by everyone.
type Action struct {
	Client int    `json:"client,omitempty"`
	Op     string `json:"op,omitempty"`
	Arg    int64  `json:"arg,omitempty"`
	Arg2   int64  `json:"arg2,omitempty"`
	// Times, if it is more than 1, repeats the operation.
	Times int           `json:"times,omitempty"`
	Wait  time.Duration `json:"wait_ns,omitempty"`
}

// Limits of a scenario.
const (
	MaxActions = 100_000
	MaxTimes   = 50_000
)

// Actions lists all of them.
func (s Scenario) Actions() []Action { return slices.Concat(s.Before, s.Race, s.After) }

// Waits reports whether time passes in the scenario, which makes it part of the expiry hazard.
func (s Scenario) Waits() bool {
	waits := func(a Action) bool { return a.Wait > 0 }
	return slices.ContainsFunc(s.Before, waits) || slices.ContainsFunc(s.Race, waits) || slices.ContainsFunc(s.After, waits)
}

// Lead is how long it waits before its first operation. That only sets the clock, since there is no state yet to forget.
func (s Scenario) Lead() (lead time.Duration) {
	for _, a := range s.Before {
		if a.Op != "" {
			break
		}
		lead += a.Wait
	}
	return lead
}

// Size is how many operations it has.
func (s Scenario) Size() (ops int) {
	for _, part := range [...][]Action{s.Before, s.Race, s.After} {
		for _, action := range part {
			if action.Op != "" {
				ops += max(action.Times, 1)
			}
		}
	}
	return ops
}

// ValidScenario finds mistakes in a scenario that was written by hand or read from a file.
func (w *Workload) ValidScenario(s Scenario) error {
	switch {
	case s.Size() == 0:
		return errors.New("it has no operation")
	case len(s.Actions()) > MaxActions || s.Size() > 10*MaxTimes:
		return fmt.Errorf("it has more than %d actions, or %d operations", MaxActions, 10*MaxTimes)
	case w.Has(history.Limit) && s.Limit < 1:
		return errors.New("it needs a limit of 1 or more")
	case s.Period < 0 || s.Period > MaxDuration:
		return fmt.Errorf("its period of %s is out of range", s.Period)
	case Scenario{Race: s.Race}.Waits():
		return errors.New("it has a wait in its race, where only a stall passes time")
	}
	for _, action := range s.Actions() {
		if err := w.validAction(action); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workload) validAction(action Action) error {
	switch {
	case action.Wait < 0 || action.Wait > MaxDuration:
		return fmt.Errorf("a wait of %s is out of range", action.Wait)
	case action.Wait > 0 && action.Op != "":
		return fmt.Errorf("an action is an operation or a wait, and %s is both", action.Op)
	case action.Wait > 0:
		return nil
	case action.Times < 0 || action.Times > MaxTimes:
		return fmt.Errorf("%s is repeated %d times, and the most is %d", action.Op, action.Times, MaxTimes)
	case action.Client < 0:
		return fmt.Errorf("clients are counted from 1, and %s has client %d", action.Op, action.Client)
	}
	kind, err := w.Kind(action.Op)
	if err != nil {
		return err
	}
	return w.Validate(&history.Op{Kind: kind, Arg: action.Arg, Arg2: action.Arg2, HasArg: true})
}
