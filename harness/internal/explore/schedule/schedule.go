// Package schedule is the language in which the search and the executor talk: moves and choice points.
package schedule

import (
	"slices"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Schedule is a scenario with the order of its race. Past its moves, the last
// client to move goes on for as long as it can, and then the lowest that can.
type Schedule struct {
	Scenario workloads.Scenario `json:"scenario"`
	Moves    []Move             `json:"moves"`
	// Rival, if set, is a client that does a whole operation after every step of any other.
	Rival int `json:"rival,omitempty"`
	// Failover has the replica lag during the race, and take over after it.
	Failover bool `json:"failover,omitempty"`
	// Inputs, if set, has one for each action, so that it is done just as it was in another run.
	Inputs []Input `json:"-"`
}

// Input is what an operation is given besides its arguments.
type Input struct {
	// Serial decides its request id and its token.
	Serial uint64
	// Clock is what the client's clock says, since the start, and ServerClock what TIME does.
	Clock, ServerClock       time.Duration
	HasClock, HasServerClock bool
}

// Kind is the sort of thing that a move does.
type Kind string

// The kinds of move.
const (
	// Step lets a client send its next command or transaction, which the move's hazard may strike.
	Step Kind = ""
	// Stall lets time pass between two steps.
	Stall Kind = "stall"
	// Late lets a client go as far as its next reading of the clock, and then lets time pass.
	Late Kind = "late"
)

// Move is one thing that happens in a race.
type Move struct {
	Kind   Kind `json:"kind,omitempty"`
	Client int  `json:"client,omitempty"`
	// Connection says which of the client's connections a step is on, counted from 0 as they were opened.
	Connection int            `json:"connection,omitempty"`
	Hazard     history.Hazard `json:"hazard,omitempty"`
	// By is the length of a stall or a delay, or the skew of a clock.
	By time.Duration `json:"by_ns,omitempty"`
}

// Point is a move of a schedule that has run, with what could have happened instead.
type Point struct {
	Taken Move
	// Action indexes the scenario's actions, or is -1 for a move that belongs to none.
	Action int
	// Others are the steps of other clients that could have come here. Preempts is set if taking one interrupts a client.
	Others   []Move
	Preempts bool
	// Strikes are the ways in which a hazard could have joined the move, and Stalls the time that could have passed before it.
	Strikes, Stalls []Move
	Site
}

// Site tells apart the places in a strategy's code, as far as they can be seen from outside.
type Site struct {
	Op history.Kind
	// Command is the name of the one that was sent, and Sent how many the operation had sent by then.
	Command string
	Sent    int
	// Empty is set if the reply was nil or 0, as from a transaction that was aborted.
	Empty bool
}

// Moves lists the moves that were taken at the points.
func Moves(points []Point) []Move {
	moves := make([]Move, len(points), len(points)+1)
	for i := range points {
		moves[i] = points[i].Taken
	}
	return moves
}

// Has reports whether a move of the schedule is charged to the hazard.
func (s Schedule) Has(hazard history.Hazard) bool {
	return slices.ContainsFunc(s.Moves, func(m Move) bool { return m.Hazard == hazard })
}
