package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Label names the server: "Redis 8.8.0, a cluster of 3 primaries".
func (s Server) Label() string {
	label := cmp.Or(strings.TrimSpace(capitalized(s.Name)+" "+s.Version), "a server that did not give its name")
	if s.Primaries > 0 {
		label += fmt.Sprintf(", a cluster of %d primaries", s.Primaries)
	}
	return label
}

// Label names the machine: "2 cores of Intel Xeon, linux/amd64".
func (m Machine) Label() string {
	if m.Cores == 0 {
		return "an unrecorded machine"
	}
	return fmt.Sprintf("%s of %s, %s/%s", Plural(m.Cores, "core"), cmp.Or(m.CPU, "an unnamed CPU"), m.OS, m.Arch)
}

// Reproduce is the run's command, fit to paste into a shell.
func (r *Run) Reproduce() string { return ShellCommand(r.Command...) }

// Totals adds up the counts of every cell, and the schedules of every exploration.
func (r *Run) Totals() (counts Counts, schedules int) {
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
func (r *Run) Method() []string {
	where := "which the user named"
	if r.Server.Private {
		where = "started for the run on the same machine, without persistence"
	}
	method := []string{fmt.Sprintf("The server was %s, %s. Load came from %s.", r.Server.Label(), where, r.Machine.Label())}
	switch {
	case r.Shard != nil:
		method = append(method, fmt.Sprintf("This is shard %d of %d load generators, each on keys of its own.", r.Shard.Index, r.Shard.Count))
	case r.Merged > 0:
		method = append(method, fmt.Sprintf("The results join %s, each on keys of its own. Clients, keys and rates are those of one generator; operations and goodput are sums.", Plural(r.Merged, "load generator")))
	}
	counts, schedules := r.Totals()
	if counts.Ops > 0 {
		method = append(method, r.loadMethod(counts)...)
	}
	if r.Bounds != nil && len(r.Explorations) > 0 {
		method = append(method, fmt.Sprintf("Exploration ran %s against the server, one command at a time: every order with up to %s, of which a hazard is one, and at most %s for one strategy and hazard. A pass holds within those bounds.",
			Plural(schedules, "schedule"), Plural(r.Bounds.Preemptions, "preemption"), Plural(r.Bounds.Schedules, "schedule")))
	}
	if !r.StartedAt.IsZero() {
		method = append(method, fmt.Sprintf("atombench %s made the run on %s with seed %d, in %s.", r.Version, r.StartedAt.UTC().Format("2 January 2006"), r.Seed, FormatDuration(r.Time.Total)))
	}
	return method
}

func (r *Run) loadMethod(counts Counts) []string {
	fullest := slices.MaxFunc(r.Cells, func(a, b Cell) int { return len(a.Repeats) - len(b.Repeats) })
	speed := "Each strategy was timed once at each setting, so its goodput has no interval."
	if interval := fullest.GoodputInterval; interval != nil {
		speed = fmt.Sprintf("Goodput is the median of %d repeats, interleaved with those of rivals, and its interval holds the true median with %s confidence. "+
			"Two strategies are tied unless they differ by over %s and a Mann-Whitney U test, corrected for the number of rivals, tells them apart.",
			len(fullest.Repeats), FormatPercent(interval.Confidence), FormatPercent(tieMargin))
	}
	latency := "Latency covers a whole operation, retries included."
	if slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Rate > 0 }) {
		latency += " At a fixed rate it runs from the scheduled start."
	}
	return []string{
		fmt.Sprintf("%s were timed, and %s of them were checked against the workload's model. Goodput leaves out refusals, aborts and errors, except where the workload counts decisions.",
			Plural(counts.Ops, "operation"), FormatCount(counts.CheckedOps)),
		speed, latency,
	}
}

// NotTested lists what the run says nothing about, a sentence each.
func (r *Run) NotTested() []string {
	if r.Replay() != nil {
		return []string{"Every other schedule and hazard, and speed: this run replayed one schedule."}
	}
	var sentences []string
	if r.Stopped != "" {
		sentences = append(sentences, because("Whatever was left when the run stopped", r.Stopped))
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
	safeties := r.safeties()
	unfaced := slices.DeleteFunc(history.Hazards(), func(h history.Hazard) bool {
		return slices.ContainsFunc(safeties, func(s *Safety) bool { return s.Under(h).Verdict != "" })
	})
	if len(unfaced) > 0 {
		sentences = append(sentences, "Hazards left out: "+FormatList(unfaced)+".")
	}
	sentences = append(sentences, r.skipped(safeties)...)
	for _, s := range safeties {
		if len(s.Strategy.NotChecked) > 0 {
			sentences = append(sentences, fmt.Sprintf("Not checked in %s/%s, which leaves it out: %s.", s.Strategy.Workload, s.Strategy.Name, FormatList(s.Strategy.NotChecked)))
		}
	}
	return sentences
}

// skipped has a sentence for each reason to skip, naming all that it applied to.
func (r *Run) skipped(safeties []*Safety) []string {
	var reasons []string
	subjects := map[string][]Subject{}
	note := func(subject Subject, result checker.Result) {
		if result.Verdict == checker.Skipped {
			reasons = appendNew(reasons, result.Explanation)
			subjects[result.Explanation] = append(subjects[result.Explanation], subject)
		}
	}
	for i := range r.Cells {
		note(r.Cells[i].Subject, r.Cells[i].Result)
	}
	for i := range r.Explorations {
		note(r.Explorations[i].Subject, r.Explorations[i].Result)
	}
	sentences := make([]string, len(reasons))
	for i, reason := range reasons {
		var names []string
		var hazards []history.Hazard
		for _, subject := range subjects[reason] {
			names, hazards = appendNew(names, subject.Name()), appendNew(hazards, subject.Hazard)
		}
		what := FormatList(names)
		// Where contention was skipped, the strategy was; otherwise only some hazards were.
		if !slices.Contains(hazards, history.Contention) {
			if len(names) > len(safeties)/2 && len(names) > 3 {
				what = fmt.Sprintf("%d strategies", len(names))
			}
			what = FormatList(hazards) + " for " + what
		}
		sentences[i] = because("Skipped "+what, reason)
	}
	return sentences
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
