package execute

import (
	"slices"

	"github.com/atombench/atombench/history"
)

// Path tells apart the ways through an operation's code, as far as they show from outside.
type Path struct {
	Op          history.Kind
	Outcome     history.Outcome
	Trips, Sent int
}

// PathTaken is the first operation of a walk to take a path.
type PathTaken struct {
	Path
	// Action indexes the scenario's actions, and Repeat counts its Times. Earlier is how many operations came before.
	Action, Repeat, Earlier int
}

// notePath is for the operation that has just ended. Only a path of several round trips can be interrupted.
func (a *actor) notePath(op *history.Op) {
	// Code that sends a command for each unit has a path for each amount.
	const most = 50
	s, path := a.session, Path{Op: op.Kind, Outcome: op.Outcome, Trips: a.calls, Sent: a.sent}
	if path.Trips < 2 || len(s.Schedule.Scenario.Race) > 0 || len(s.Paths) == most {
		return
	}
	if !slices.ContainsFunc(s.Paths, func(taken PathTaken) bool { return taken.Path == path }) {
		s.Paths = append(s.Paths, PathTaken{Path: path, Action: a.todo[0].action, Repeat: a.todo[0].repeat, Earlier: len(s.Ops)})
	}
}
