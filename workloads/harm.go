package workloads

import "slices"

// The harms that several workloads name their violations by.
const (
	lostUpdate   = "lost update"
	countedTwice = "counted twice"
	unitsLost    = "units lost"
	stuck        = "stuck"
	lostLock     = "lost lock"
	turnedAway   = "turned away"
	wrongReply   = "wrong reply"
)

// The harms that exploration names by itself.
const (
	// FalseRefusal is that of an operation that took effect and was answered with a no.
	FalseRefusal = "false refusal"
	// Unavailable is that of a strategy that cannot go on without one node.
	Unavailable = "unavailable"
	TurnedAway  = turnedAway
	WrongReply  = wrongReply
)

// milder lists the harms that deny or misreport something, from the mildest up.
// Any other gives away what must not be given, or loses what must be kept.
var milder = []string{wrongReply, Unavailable, turnedAway, lostLock, FalseRefusal, unitsLost, stuck, NotAtomic}

// Gravest is the Gravity of a harm that nothing outweighs.
var Gravest = len(milder)

// Gravity ranks a harm, so that the worst one found is shown.
func Gravity(harm string) int {
	if rank := slices.Index(milder, harm); rank >= 0 {
		return rank
	}
	return Gravest
}
