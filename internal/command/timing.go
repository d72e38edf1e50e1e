package command

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// TimeUse is the way in which a command involves the server's clock.
type TimeUse string

// The ways. A place counts the arguments after the command's name, from 0.
const (
	// SetsExpiry has a time at its place.
	SetsExpiry TimeUse = "expiry"
	// SetsValue is SETEX, which has one between its key and its value.
	SetsValue TimeUse = "value"
	// TakesOption may have one of ExpiryOptions, from its place on.
	TakesOption TimeUse = "option"
	// TakesOptionLast has them after as many pairs as its first argument says.
	TakesOptionLast TimeUse = "last"
	// ReadsExpiry answers with the time left.
	ReadsExpiry TimeUse = "left"
	// ReadsClock is TIME.
	ReadsClock TimeUse = "clock"
	// MakesID turns a * into an id that starts with the time.
	MakesID TimeUse = "id"
	// ComparesIdle may have, at its place, the least time for which a stream's entry has been pending.
	ComparesIdle TimeUse = "idle"
	// KeepsOwnTime depends on the real clock in a way that no rewriting reaches.
	KeepsOwnTime TimeUse = "own"
)

// Timing says how a command names a time.
type Timing struct {
	Use   TimeUse
	Place int
	// Unit is the milliseconds in one of its units, and Absolute means that it counts from 1970.
	Unit     int64
	Absolute bool
	// Exact is the command or option that does the same in absolute milliseconds.
	Exact string
	// Rounding is how many milliseconds are added to the time left before it is cut to whole units.
	Rounding int64
	// After, if set, is the word without which the place holds something else.
	After string
	// Fields marks a command about the fields of a hash.
	Fields bool
}

var timings = map[string]Timing{
	"EXPIRE":     {Use: SetsExpiry, Place: 1, Unit: 1000, Exact: "PEXPIREAT"},
	"PEXPIRE":    {Use: SetsExpiry, Place: 1, Unit: 1, Exact: "PEXPIREAT"},
	"EXPIREAT":   {Use: SetsExpiry, Place: 1, Unit: 1000, Absolute: true, Exact: "PEXPIREAT"},
	"PEXPIREAT":  {Use: SetsExpiry, Place: 1, Unit: 1, Absolute: true, Exact: "PEXPIREAT"},
	"HEXPIRE":    {Use: SetsExpiry, Place: 1, Unit: 1000, Exact: "HPEXPIREAT", Fields: true},
	"HPEXPIRE":   {Use: SetsExpiry, Place: 1, Unit: 1, Exact: "HPEXPIREAT", Fields: true},
	"HEXPIREAT":  {Use: SetsExpiry, Place: 1, Unit: 1000, Absolute: true, Exact: "HPEXPIREAT", Fields: true},
	"HPEXPIREAT": {Use: SetsExpiry, Place: 1, Unit: 1, Absolute: true, Exact: "HPEXPIREAT", Fields: true},

	"SETEX":  {Use: SetsValue, Place: 1, Unit: 1000, Exact: "SET"},
	"PSETEX": {Use: SetsValue, Place: 1, Unit: 1, Exact: "SET"},

	"SET":    {Use: TakesOption, Place: 2},
	"GETEX":  {Use: TakesOption, Place: 1},
	"INCREX": {Use: TakesOption, Place: 1},
	"HGETEX": {Use: TakesOption, Place: 1, Fields: true},
	"HSETEX": {Use: TakesOption, Place: 1, Fields: true},
	"MSETEX": {Use: TakesOptionLast},

	"TTL":   {Use: ReadsExpiry, Unit: 1000, Rounding: 500, Exact: "PEXPIRETIME"},
	"PTTL":  {Use: ReadsExpiry, Unit: 1, Exact: "PEXPIRETIME"},
	"HTTL":  {Use: ReadsExpiry, Unit: 1000, Rounding: 999, Exact: "HPEXPIRETIME"},
	"HPTTL": {Use: ReadsExpiry, Unit: 1, Exact: "HPEXPIRETIME"},

	"TIME": {Use: ReadsClock},
	"XADD": {Use: MakesID},

	"XAUTOCLAIM": {Use: ComparesIdle, Place: 3},
	"XCLAIM":     {Use: ComparesIdle, Place: 3},
	"XPENDING":   {Use: ComparesIdle, Place: 3, After: "IDLE"},
	"XREADGROUP": {Use: ComparesIdle},

	"RESTORE":     {Use: KeepsOwnTime},
	"CL.THROTTLE": {Use: KeepsOwnTime},
}

var expiryOptions = map[string]Timing{
	"EX":   {Use: SetsExpiry, Unit: 1000, Exact: "PXAT"},
	"PX":   {Use: SetsExpiry, Unit: 1, Exact: "PXAT"},
	"EXAT": {Use: SetsExpiry, Unit: 1000, Absolute: true, Exact: "PXAT"},
	"PXAT": {Use: SetsExpiry, Unit: 1, Absolute: true, Exact: "PXAT"},
}

// IdleOptions set or compare an idle time after a command's place, where no rewriting reaches them.
const IdleOptions = " IDLE TIME CLAIM "

// IsIdleOption reports whether a word is one of them.
func IsIdleOption(word string) bool {
	return strings.Contains(IdleOptions, " "+strings.ToUpper(word)+" ")
}

// TimingOf describes a command, named in any letter case. Its Use is empty if time plays no part in it.
func TimingOf(name string) Timing { return timings[strings.ToUpper(name)] }

// ExpiryOption describes an option such as EX, in the same way.
func ExpiryOption(word string) Timing {
	if len(word) > len("PXAT") {
		return Timing{}
	}
	return expiryOptions[strings.ToUpper(word)]
}

// Timings yields the commands in which time plays a part, in order of name.
func Timings() iter.Seq2[string, Timing] { return inOrder(timings) }

// ExpiryOptions yields the options that name an expiry, in order of name.
func ExpiryOptions() iter.Seq2[string, Timing] { return inOrder(expiryOptions) }

func inOrder(table map[string]Timing) iter.Seq2[string, Timing] {
	return func(yield func(string, Timing) bool) {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if !yield(name, table[name]) {
				return
			}
		}
	}
}
