package analysis

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Axis is a setting that a run can sweep.
type Axis string

// The axes, by the names that label them.
const (
	Clients Axis = "clients"
	Keys    Axis = "keys"
	RTT     Axis = "round trip"
	Rate    Axis = "rate"
	// Server has names for places, so Of and Label do not apply to it.
	Server Axis = "server"
)

// Axes lists every axis.
func Axes() []Axis { return []Axis{Server, Clients, Keys, RTT, Rate} }

// Of is a setting's place on the axis. A round trip is in nanoseconds.
func (a Axis) Of(s results.Setting) int64 {
	switch a {
	case Clients:
		return int64(s.Clients)
	case Keys:
		return int64(s.Keys)
	case RTT:
		return int64(s.RTT)
	}
	return int64(s.Rate)
}

// Label words a place on the axis: "64 clients".
func (a Axis) Label(value int64) string {
	switch {
	case a == Clients:
		return words.Plural(value, "client")
	case a == Keys:
		return words.Plural(value, "key")
	case a == RTT && value == 0:
		return "no added round trip"
	case a == RTT:
		return words.Duration(time.Duration(value)) + " round trip"
	case value == 0:
		return "full speed"
	}
	return words.Count(value) + " turns/s"
}

func (a Axis) place(s results.Setting) string {
	if a == Server {
		return s.Server
	}
	return a.Label(a.Of(s))
}

func (a Axis) differs(s, t results.Setting) bool {
	if a == Server {
		return s.Server != t.Server
	}
	return a.Of(s) != a.Of(t)
}

// Along words the group's place on some axes: "64 clients, 1 key".
func (g *Group) Along(axes []Axis) string {
	return strings.Join(lo.Map(axes, func(axis Axis, _ int) string { return axis.place(g.Setting) }), ", ")
}

// Point keeps what rivals have in common. The rest can be fitted to a
// strategy, as a lease is rounded for one that counts in seconds.
func Point(s results.Setting) results.Setting {
	return results.Setting{Server: s.Server, Clients: s.Clients, Connections: s.Connections, Keys: s.Keys, RTT: s.RTT, Rate: s.Rate}
}

// longLease is too long to run out in a strategy that locks only for the length of an operation.
const longLease = 10 * time.Second

// Load words the group's whole setting: "64 clients, 1 key, 10% reads, lease 10 s".
func (g *Group) Load() string {
	s := g.Setting
	parts := []string{s.Label()}
	if s.Reads > 0 {
		parts = append(parts, words.Percent(s.Reads)+" reads")
	}
	if s.Lease > 0 && (s.Lease < longLease || slices.ContainsFunc(g.Entries, func(e *Entry) bool { return e.Wait != nil })) {
		parts = append(parts, "lease "+words.Duration(s.Lease))
	}
	if s.Hold > 0 {
		parts = append(parts, "held for "+words.Duration(s.Hold))
	}
	if s.Limit > 0 {
		parts = append(parts, fmt.Sprintf("limit %s in %s", words.Count(s.Limit), words.Duration(s.Window)))
	}
	if s.HazardRate > 0 {
		parts = append(parts, "striking "+words.Percent(s.HazardRate)+" of round trips")
	}
	return strings.Join(parts, ", ")
}
