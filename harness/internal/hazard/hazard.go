// Package hazard defines each hazard once, for load and for exploration: where
// it can strike, what it does there, and what it needs.
package hazard

import (
	"time"

	"github.com/atombench/atombench/history"
)

// Hazard is one kind of trouble.
type Hazard struct {
	Name history.Hazard
	// Private means that it would disturb a server that others use.
	Private bool
	// Scripted means that it is one fixed schedule on servers of its own, and has no Strike.
	Scripted bool
	// Delays means that its strike takes a delay before the client tries again.
	Delays bool
	// Matters reports whether a strike at that place can change what the client or anyone else sees.
	Matters func(Place) bool
	// Strike does the hazard to commands that are about to be sent. by is a delay or a skew.
	// It returns a Struck, unless the client has no way to tell.
	Strike func(target Target, by time.Duration) error
}

// Place is a command, or a transaction, that a client is about to send.
type Place struct {
	// First and Last say where in its flush it is.
	First, Last bool
	// Open means that the connection has a WATCH or MULTI on it.
	Open bool
	// BySHA means that it runs a script from the server's cache.
	BySHA bool
	// Nodes means that the run has several independent servers.
	Nodes bool
}

// Target is the client that a hazard strikes, as load and exploration each provide it.
type Target interface {
	// Send has the server apply the commands, and keeps their replies.
	Send() error
	// Drop ends the connection, with all that is open on it.
	Drop()
	// Wait holds the client up.
	Wait(d time.Duration)
	FlushScripts() error
	// StrikeNode does one of history.NodeHazards to the node that the commands are for.
	StrikeNode(name history.Hazard)
	// SeesCuts reports whether the client has a library of its own, which notices a dropped connection and decides what to do.
	SeesCuts() bool
}

// Struck is the error that tells a client of the hazard that struck its round trip.
type Struck history.Hazard

func (s Struck) Error() string { return history.Hazard(s).Meaning() }

// LongestDelay is how long after a lost reply a client may try again.
const LongestDelay = 10 * time.Second

var hazards = []Hazard{
	{Name: history.Contention},
	{
		Name: history.Crash, Matters: func(Place) bool { return true },
		Strike: func(t Target, _ time.Duration) error { return loseReply(t, 0, history.Crash) },
	},
	{
		// A stall can come between any two commands, so exploration offers it apart from any of them.
		Name: history.Expiry,
		Strike: func(t Target, by time.Duration) error {
			t.Wait(by)
			return t.Send()
		},
	},
	{
		Name: history.LostReply, Delays: true, Matters: func(p Place) bool { return p.Last },
		Strike: func(t Target, by time.Duration) error { return loseReply(t, by, history.LostReply) },
	},
	{
		Name: history.Resend, Delays: true, Matters: func(p Place) bool { return p.Last },
		Strike: func(t Target, by time.Duration) error { return loseReply(t, by, history.Resend) },
	},
	{
		Name: history.Reconnect, Matters: func(p Place) bool { return p.First && p.Open },
		Strike: func(t Target, _ time.Duration) error {
			t.Drop()
			if t.SeesCuts() {
				return Struck(history.Reconnect)
			}
			if err := t.Send(); err != nil {
				return err
			}
			return Struck(history.Reconnect)
		},
	},
	{
		Name: history.ScriptFlush, Private: true, Matters: func(p Place) bool { return p.BySHA },
		Strike: func(t Target, _ time.Duration) error {
			if err := t.FlushScripts(); err != nil {
				return err
			}
			return t.Send()
		},
	},
	{
		// A skewed clock is read, not sent: see Skews.
		Name:   history.ClockSkew,
		Strike: func(t Target, _ time.Duration) error { return t.Send() },
	},
	{Name: history.Failover, Private: true, Scripted: true},
	toNode(history.NodeCut), toNode(history.NodeRestart), toNode(history.NodeExpiry),
}

// toNode is a hazard that strikes a node right after it has answered.
func toNode(name history.Hazard) Hazard {
	return Hazard{
		Name: name, Private: true, Matters: func(p Place) bool { return p.Nodes && p.Last },
		Strike: func(t Target, _ time.Duration) error {
			if err := t.Send(); err != nil {
				return err
			}
			t.StrikeNode(name)
			return nil
		},
	}
}

func loseReply(t Target, delay time.Duration, name history.Hazard) error {
	if err := t.Send(); err != nil {
		return err
	}
	t.Drop()
	t.Wait(delay)
	return Struck(name)
}

// Skews are how far off a skewed clock is, ahead and behind: by more than the lease or window.
func Skews(period time.Duration) [2]time.Duration {
	return [2]time.Duration{period * 3 / 2, -period * 3 / 2}
}

// All lists the hazards. The caller must not change them.
func All() []Hazard { return hazards }

// Named finds one. A name that is none gives a hazard that never strikes.
func Named(name history.Hazard) *Hazard {
	for i := range hazards {
		if hazards[i].Name == name {
			return &hazards[i]
		}
	}
	return &hazards[0]
}
