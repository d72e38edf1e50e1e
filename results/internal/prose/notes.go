package prose

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Notes are what a reader must know before trusting the group's figures, a sentence each.
func Notes(g *analysis.Group) []string {
	var notes []string
	if limited := g.Where(func(e *analysis.Entry) bool { return e.LimitedBy == results.ByGenerator }); len(limited) > 0 {
		notes = append(notes, "The load generator, not the server, was the limit for "+words.List(analysis.Names(limited))+".")
	}
	if noise := g.Noise(); noise > 0 {
		notes = append(notes, "The machine was too noisy to break ties (±"+words.Percent(noise)+"). Stop other work, or raise --repeat.")
	}
	var behind []string
	var lateness time.Duration
	for _, e := range g.Entries {
		if e.RateHeld != nil && !*e.RateHeld {
			behind = append(behind, fmt.Sprintf("%s (%s turns/s)", e.Strategy, words.Number(stats.Median(e.Sample(results.Visits)))))
		}
		if e.PacerLateness != nil {
			lateness = max(lateness, e.PacerLateness.P50)
		}
	}
	if len(behind) > 0 {
		notes = append(notes, "The rate could not be held by "+words.List(behind)+".")
	}
	if lateness > 0 {
		notes = append(notes, "The pacer's own lateness, which latency includes, was at most "+words.Duration(lateness)+" at the median.")
	}
	if outlived := g.Where(func(e *analysis.Entry) bool { return e.Outlived > 0 }); len(outlived) > 0 {
		counts := lo.Map(outlived, func(e *analysis.Entry, _ int) string {
			return fmt.Sprintf("%s %s (%s)", e.Strategy, words.Count(e.Outlived), words.Count(e.Overlapped))
		})
		notes = append(notes, "Holds that outlived their lease, and in brackets those that overlapped another hold: "+strings.Join(counts, ", ")+".")
	}
	for _, e := range g.Entries {
		if e.Safety != nil && e.Safety.Strategy.Overhead > 0 {
			notes = append(notes, fmt.Sprintf("The figures of %s include its library and the way to it, through a proxy and any driver's pipe. With one client that adds about %s to an operation.",
				e.Strategy, words.Duration(e.Safety.Strategy.Overhead)))
		}
		if e.Verdict == checker.Undecided {
			notes = append(notes, words.Because(e.Strategy+" is undecided", e.Explanation))
		}
		for _, contradiction := range analysis.Contradictions(e.Cell) {
			notes = append(notes, words.Because("The file contradicts itself for "+e.Strategy, contradiction.String()))
		}
		if len(e.Errors) > 0 && (e.Injected == 0 || e.Erred()) {
			notes = append(notes, fmt.Sprintf("%s met errors: %s.", e.Strategy, words.Tally(e.Errors)))
		}
	}
	return notes
}

// Ties is a sentence on the contenders that the repeats cannot part, or nothing.
func Ties(g *analysis.Group) []string {
	ties := lo.Map(g.Ties(), func(tie []string, _ int) string { return tie[0] + " with " + words.List(tie[1:]) })
	if len(ties) == 0 || g.RepeatsNeeded > 0 {
		return nil
	}
	return []string{"Too close to call, so a tie: " + strings.Join(ties, "; ") + "."}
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

// Damage words what the audits counted: "212 units oversold". It may be empty.
func Damage(damage []checker.Damage) string {
	parts := make([]string, len(damage))
	for i, d := range damage {
		if noun, rest, found := strings.Cut(d.What, "s "); d.Count == 1 && found && !strings.Contains(noun, " ") {
			d.What = noun + " " + rest
		}
		parts[i] = words.Count(d.Count) + " " + d.What
	}
	return strings.Join(parts, ", ")
}
