// Package prose has the sentences that the terminal, Markdown and HTML reports share.
package prose

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Totals adds up the counts of every cell, and the schedules of every exploration.
func Totals(r *results.Run) (counts results.Counts, schedules int) {
	for i := range r.Cells {
		counts.Add(r.Cells[i].Counts)
	}
	for i := range r.Explorations {
		if !r.Explorations[i].Inherited {
			schedules += r.Explorations[i].Schedules
		}
	}
	return counts, schedules
}

// Method says how the run was made, in a few sentences a subject.
func Method(r *results.Run) []string {
	where := "which the user named"
	if r.Server.Private {
		where = "started for the run on the same machine, without persistence"
	}
	method := []string{fmt.Sprintf("The run was on %s, %s. Load came from %s.", r.ServerLabel(), where, r.Machine.Label())}
	switch {
	case r.Shard != nil:
		method = append(method, fmt.Sprintf("This is shard %d of %d load generators, each on keys of its own.", r.Shard.Index, r.Shard.Count))
	case r.Merged > 0:
		method = append(method, fmt.Sprintf("The results join %s, each on keys of its own. Clients, keys and rates are those of one generator; operations and goodput are sums.", words.Plural(r.Merged, "load generator")))
	}
	counts, schedules := Totals(r)
	if counts.Ops > 0 {
		method = append(method, loadMethod(r, counts)...)
	}
	if r.Bounds != nil && len(r.Explorations) > 0 {
		depth := lo.Ternary(r.Bounds.Depth > 0, fmt.Sprintf(" at depth %d", r.Bounds.Depth), "")
		method = append(method, fmt.Sprintf("Exploration ran %s against the server%s, one command at a time, with up to %s in a schedule and at most %s for one strategy and hazard. A pass holds for what was tried.",
			words.Plural(schedules, "schedule"), depth, words.Plural(r.Bounds.Preemptions, "preemption"), words.Plural(r.Bounds.Schedules, "schedule")))
	}
	if !r.StartedAt.IsZero() {
		method = append(method, fmt.Sprintf("atombench %s made the run on %s with seed %d, in %s.", r.Version, r.StartedAt.UTC().Format("2 January 2006"), r.Seed, words.Duration(r.Time.Total)))
	}
	return method
}

func loadMethod(r *results.Run, counts results.Counts) []string {
	fullest := slices.MaxFunc(r.Cells, func(a, b results.Cell) int { return len(a.Repeats) - len(b.Repeats) })
	speed := "Each strategy was timed once at each setting, so its goodput has no interval."
	if interval := fullest.GoodputInterval; interval != nil && len(fullest.Repeats) > 0 {
		test := "a Mann-Whitney U test"
		if len(fullest.Repeats[0].Slices) > 0 {
			test = "a paired test of the slices in which they alternated"
		}
		speed = fmt.Sprintf("Goodput is the median of %d repeats, interleaved with those of rivals, and its interval holds the true median with %s confidence. "+
			"Two strategies are tied unless they differ by over %s and %s, corrected for the number of rivals, tells them apart.",
			len(fullest.Repeats), words.Percent(interval.Confidence), words.Percent(analysis.TieMargin), test)
	}
	rules := "the workload's model"
	if slices.ContainsFunc(r.Strategies, func(s results.Strategy) bool { return s.InvariantsOnly }) {
		rules += " or, where it has none, only by the invariants after their round"
	}
	latency := "Latency covers a whole operation, retries included."
	if slices.ContainsFunc(r.Cells, func(c results.Cell) bool { return c.Rate > 0 }) {
		latency += " At a fixed rate it runs from the scheduled start."
	}
	return []string{
		fmt.Sprintf("%s were timed, and %s of them were checked against %s. Goodput leaves out refusals, aborts and errors, except where the workload counts decisions.",
			words.Plural(counts.Ops, "operation"), words.Count(counts.CheckedOps), rules),
		speed, latency,
	}
}

// NotTested lists what the run says nothing about, a sentence each.
func NotTested(r *results.Run) []string {
	if r.Replayed {
		return []string{"Every other schedule and hazard, and speed: this run replayed one schedule."}
	}
	var sentences []string
	if r.Stopped != "" {
		sentences = append(sentences, words.Because("Whatever was left when the run stopped", r.Stopped))
	}
	if r.ShardsApart {
		sentences = append(sentences, "All shards at once: some had ended before others began, so the server never carried the summed goodput. --start-at starts them together.")
	}
	if len(r.Cells) == 0 {
		sentences = append(sentences, "Speed: nothing was run under load.")
	}
	if len(r.Explorations) == 0 {
		sentences = append(sentences, "Exploration: load alone misses races that are rare, or that need a hazard.")
	}
	safeties := analysis.Safeties(r)
	if unfaced := lo.Without(history.Hazards(), analysis.Faced(safeties)...); len(unfaced) > 0 {
		sentences = append(sentences, "Hazards left out: "+words.List(unfaced)+".")
	}
	sentences = slices.Concat(sentences, skipped(r, len(safeties)), uncheckedResults(r))
	for _, s := range safeties {
		if len(s.Strategy.NotChecked) > 0 {
			sentences = append(sentences, fmt.Sprintf("Not checked in %s/%s, which leaves it out: %s.", s.Strategy.Workload, s.Strategy.Name, words.List(s.Strategy.NotChecked)))
		}
	}
	return sentences
}

// uncheckedResults names the strategies for which load has no model.
func uncheckedResults(r *results.Run) []string {
	strategies := lo.Filter(r.Strategies, func(s results.Strategy, _ int) bool { return s.InvariantsOnly && len(r.Cells) > 0 })
	return lo.Map(lo.PartitionBy(strategies, func(s results.Strategy) bool { return s.Invariants == 0 }), func(alike []results.Strategy, _ int) string {
		names := lo.Map(alike, func(s results.Strategy, _ int) string { return s.Workload + "/" + s.Name })
		checked := lo.Ternary(alike[0].Invariants == 0, "with no invariants, nothing was checked there", "only the invariants were checked, after each round")
		return fmt.Sprintf("The results of %s under load: %s.", words.List(names), checked)
	})
}

// skipped has a sentence for each reason to skip, naming all that it applied to.
func skipped(r *results.Run, strategies int) []string {
	all := lo.Map(r.Cells, func(c results.Cell, _ int) results.Finding {
		return results.Finding{Subject: c.Subject, Result: c.Result}
	})
	for _, e := range r.Explorations {
		all = append(all, results.Finding{Subject: e.Subject, Result: e.Result})
	}
	all = slices.DeleteFunc(all, func(f results.Finding) bool { return f.Verdict != checker.Skipped })
	return lo.Map(lo.PartitionBy(all, func(f results.Finding) string { return f.Explanation }), func(alike []results.Finding, _ int) string {
		names := lo.Uniq(lo.Map(alike, func(f results.Finding, _ int) string { return f.Name() }))
		hazards := lo.Uniq(lo.Map(alike, func(f results.Finding, _ int) history.Hazard { return f.Hazard }))
		what := words.List(names)
		// Where contention was skipped, the strategy was; otherwise only some hazards were.
		if !slices.Contains(hazards, history.Contention) {
			if len(names) > strategies/2 && len(names) > 3 {
				what = fmt.Sprintf("%d strategies", len(names))
			}
			what = words.List(hazards) + " for " + what
		}
		return words.Because("Skipped "+what+skippedOn(r, alike[0].Explanation), alike[0].Explanation)
	})
}

// skippedOn names the servers on which load was skipped for a reason, in a run that has several.
func skippedOn(r *results.Run, reason string) string {
	servers := lo.Uniq(lo.FilterMap(r.Cells, func(c results.Cell, _ int) (string, bool) {
		return c.Server, c.Server != "" && c.Verdict == checker.Skipped && c.Explanation == reason
	}))
	return lo.Ternary(len(servers) == 0, "", " on "+words.List(servers))
}

// Source is the footnote of a chart that stands alone.
func Source(r *results.Run) string {
	return fmt.Sprintf("Measured by atombench on %s, from %s.", r.ServerLabel(), r.Machine.Label())
}
