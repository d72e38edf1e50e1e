package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/atombench/atombench/checker"
)

// Notes are what a reader must know before trusting the group's figures, a sentence each.
func (g *Group) Notes() []string {
	var notes []string
	if ties := g.Ties(); len(ties) > 0 {
		runs := make([]string, len(ties))
		for i, tie := range ties {
			runs[i] = tie[0] + " with " + FormatList(tie[1:])
		}
		notes = append(notes, "Too close to call, so a tie: "+strings.Join(runs, "; ")+".")
	}
	if limited := g.where(func(e *Entry) bool { return e.LimitedBy == ByGenerator }); len(limited) > 0 {
		notes = append(notes, "The load generator, not the server, was the limit for "+FormatList(strategyNames(limited))+".")
	}
	var behind []string
	var lateness time.Duration
	for _, e := range g.Entries {
		if e.RateHeld != nil && !*e.RateHeld {
			behind = append(behind, fmt.Sprintf("%s (%s visits/s)", e.Strategy, FormatNumber(e.visitsPerSec())))
		}
		if e.PacerLateness != nil {
			lateness = max(lateness, e.PacerLateness.P50)
		}
	}
	if len(behind) > 0 {
		notes = append(notes, "The rate could not be held by "+FormatList(behind)+".")
	}
	if lateness > 0 {
		notes = append(notes, "The pacer's own lateness, which latency includes, was at most "+FormatDuration(lateness)+" at the median.")
	}
	for _, e := range g.Entries {
		if e.Verdict == checker.Undecided {
			notes = append(notes, because(e.Strategy+" is undecided", e.Explanation))
		}
		for _, contradiction := range e.Contradictions() {
			notes = append(notes, because("The file contradicts itself for "+e.Strategy, contradiction.String()))
		}
		if len(e.Errors) > 0 && (e.Injected == 0 || e.Erred()) {
			notes = append(notes, fmt.Sprintf("%s met errors: %s.", e.Strategy, FormatErrors(e.Errors)))
		}
	}
	return notes
}

// Effect words what came of an operation of a counterexample: as a rule, the state that it left. It may be empty.
func Effect(op checker.Shown) string {
	switch {
	case op.Culprit:
		return "no order explains this"
	case op.Pending:
		return "in flight, and helps in no place"
	case op.Unknown && op.After != "":
		return op.After + ", if it took effect"
	case op.Unknown:
		return "may or may not have taken effect"
	}
	return op.After
}

// FormatErrors words errors by kind: "3 OOM, 12 timeout".
func FormatErrors(errors map[string]int64) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(errors)) {
		parts = append(parts, FormatCount(errors[kind])+" "+kind)
	}
	return strings.Join(parts, ", ")
}

// FormatDamage words what the audits counted: "212 units oversold". It may be empty.
func FormatDamage(damage []checker.Damage) string {
	parts := make([]string, len(damage))
	for i, d := range damage {
		if noun, rest, found := strings.Cut(d.What, "s "); d.Count == 1 && found && !strings.Contains(noun, " ") {
			d.What = noun + " " + rest
		}
		parts[i] = FormatCount(d.Count) + " " + d.What
	}
	return strings.Join(parts, ", ")
}
