package results

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Axis is a setting that a run can sweep.
type Axis string

// The axes, by the names that label them.
const (
	Clients Axis = "clients"
	Keys    Axis = "keys"
	RTT     Axis = "round trip"
	Rate    Axis = "rate"
)

// Axes lists every axis.
func Axes() []Axis { return []Axis{Clients, Keys, RTT, Rate} }

// Of is a setting's place on the axis. A round trip is in nanoseconds.
func (a Axis) Of(s Setting) int64 {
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
		return Plural(value, "client")
	case a == Keys:
		return Plural(value, "key")
	case a == RTT && value == 0:
		return "no added round trip"
	case a == RTT:
		return FormatDuration(time.Duration(value)) + " round trip"
	case value == 0:
		return "full speed"
	}
	return FormatCount(value) + " visits/s"
}

// Along words the setting's place on some axes: "64 clients, 1 key".
func (s Setting) Along(axes []Axis) string {
	labels := make([]string, len(axes))
	for i, axis := range axes {
		labels[i] = axis.Label(axis.Of(s))
	}
	return strings.Join(labels, ", ")
}

// Label words the load: "64 clients on 4 connections, 1 key, 1 ms round trip".
func (s Setting) Label() string {
	label := Clients.Label(int64(s.Clients))
	if s.Connections > 0 && s.Connections < s.Clients {
		label += " on " + Plural(s.Connections, "connection")
	}
	label += ", " + Keys.Label(int64(s.Keys))
	if s.Keys > 1 && s.Distribution != "" {
		label += " (" + s.Distribution + ")"
	}
	if set := slices.DeleteFunc([]Axis{RTT, Rate}, func(axis Axis) bool { return axis.Of(s) == 0 }); len(set) > 0 {
		label += ", " + s.Along(set)
	}
	return label
}

// longLease is too long to run out in a strategy that locks only for the length of an operation.
const longLease = 10 * time.Second

// Traffic words what the setting's Label leaves out: "10% reads, lease 10 s". It may be empty.
func (g *Group) Traffic() string {
	s := g.Setting
	var parts []string
	if s.Reads > 0 {
		parts = append(parts, FormatPercent(s.Reads)+" reads")
	}
	if s.Lease > 0 && (s.Lease < longLease || slices.ContainsFunc(g.Entries, func(e *Entry) bool { return e.Wait != nil })) {
		parts = append(parts, "lease "+FormatDuration(s.Lease))
	}
	if s.Hold > 0 {
		parts = append(parts, "held for "+FormatDuration(s.Hold))
	}
	if s.Limit > 0 {
		parts = append(parts, fmt.Sprintf("limit %s in %s", FormatCount(s.Limit), FormatDuration(s.Window)))
	}
	if s.HazardRate > 0 {
		parts = append(parts, "striking "+FormatPercent(s.HazardRate)+" of round trips")
	}
	return strings.Join(parts, ", ")
}

// point keeps what rivals have in common. The rest can be fitted to a
// strategy, as a lease is rounded for one that counts in seconds.
func (s Setting) point() Setting {
	return Setting{Clients: s.Clients, Connections: s.Connections, Keys: s.Keys, RTT: s.RTT, Rate: s.Rate}
}

// flags words each setting as the flag that sets it.
func (s Setting) flags() []string {
	return []string{
		fmt.Sprint("--clients ", s.Clients), fmt.Sprint("--connections ", s.Connections), fmt.Sprint("--keys ", s.Keys),
		fmt.Sprint("--rtt ", s.RTT), fmt.Sprint("--rate ", s.Rate), "--distribution " + s.Distribution, fmt.Sprint("--reads ", s.Reads),
		fmt.Sprint("--lease ", s.Lease), fmt.Sprint("--hold ", s.Hold), fmt.Sprint("--limit ", s.Limit), fmt.Sprint("--window ", s.Window),
		fmt.Sprint("--hazard-rate ", s.HazardRate),
	}
}

// CellsByKey indexes the run's cells.
func (r *Run) CellsByKey() map[CellKey]*Cell {
	cells := make(map[CellKey]*Cell, len(r.Cells))
	for i := range r.Cells {
		cells[r.Cells[i].Key()] = &r.Cells[i]
	}
	return cells
}

// SettingDifference says why a cell of another run has no match in this one:
// "--clients 64 against --clients 16". It is empty if this run never timed its subject.
func (r *Run) SettingDifference(cell *Cell) string {
	i := slices.IndexFunc(r.Cells, func(c Cell) bool { return c.Subject == cell.Subject })
	if i < 0 {
		return ""
	}
	theirs, ours := cell.flags(), r.Cells[i].flags()
	for j := range ours {
		if theirs[j] != ours[j] {
			return theirs[j] + " against " + ours[j]
		}
	}
	return ""
}
