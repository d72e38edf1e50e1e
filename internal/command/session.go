package command

import "strings"

// Session follows what commands leave open on one connection. The zero value has nothing open.
type Session struct {
	watching, inTransaction bool
}

// Track notes that a command, named in any letter case, was sent.
func (s *Session) Track(name string) {
	if s.inTransaction {
		// Anything else is queued or refused, UNWATCH and WATCH too.
		if EndsTransaction(name) {
			*s = Session{}
		}
		return
	}
	switch {
	case strings.EqualFold(name, "MULTI"):
		s.inTransaction = true
	case strings.EqualFold(name, "WATCH"):
		s.watching = true
	case strings.EqualFold(name, "UNWATCH"):
		s.watching = false
	}
}

// Watching reports whether a WATCH is in force.
func (s Session) Watching() bool { return s.watching }

// InTransaction reports whether a MULTI awaits its EXEC or DISCARD.
func (s Session) InTransaction() bool { return s.inTransaction }

// Open reports whether the connection holds anything that a reconnect would lose.
func (s Session) Open() bool { return s.watching || s.inTransaction }

// EndsTransaction reports whether the command is EXEC or DISCARD, in any letter case.
func EndsTransaction(name string) bool {
	return strings.EqualFold(name, "EXEC") || strings.EqualFold(name, "DISCARD")
}
