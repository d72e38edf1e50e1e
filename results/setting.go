package results

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/words"
)

// Label words the load: "64 clients on 4 connections, 1 key, 1 ms round trip".
func (s Setting) Label() string {
	label := words.Plural(s.Clients, "client")
	if s.Server != "" {
		label = s.Server + ", " + label
	}
	if s.Connections > 0 && s.Connections < s.Clients {
		label += " on " + words.Plural(s.Connections, "connection")
	}
	label += ", " + words.Plural(s.Keys, "key")
	if s.Keys > 1 && s.Distribution != "" {
		label += " (" + s.Distribution + ")"
	}
	if s.RTT > 0 {
		label += ", " + words.Duration(s.RTT) + " round trip"
	}
	if s.Rate > 0 {
		label += ", " + words.Count(s.Rate) + " turns/s"
	}
	return label
}

// flags words each setting as the flag that sets it.
func (s Setting) flags() []string {
	return []string{
		fmt.Sprint("--clients ", s.Clients), fmt.Sprint("--connections ", s.Connections), fmt.Sprint("--keys ", s.Keys),
		fmt.Sprint("--rtt ", s.RTT), fmt.Sprint("--rate ", s.Rate), "--distribution " + s.Distribution, fmt.Sprint("--reads ", s.Reads),
		fmt.Sprint("--lease ", s.Lease), fmt.Sprint("--hold ", s.Hold), fmt.Sprint("--limit ", s.Limit), fmt.Sprint("--window ", s.Window),
		fmt.Sprint("--hazard-rate ", s.HazardRate), cmp.Or(s.Server, "a single server"),
	}
}

// CellsByKey indexes the run's cells.
func (r *Run) CellsByKey() map[CellKey]*Cell { return lo.KeyBy(lo.ToSlicePtr(r.Cells), (*Cell).Key) }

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
