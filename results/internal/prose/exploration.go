package prose

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Tried says how much of some strategies was explored. It is empty if none was.
func Tried(rows ...*analysis.Safety) string {
	var scenarios, schedules []int
	var sampled bool
	for _, s := range rows {
		if inScenarios, inSchedules := s.Tried(); inSchedules > 0 {
			scenarios = append(scenarios, inScenarios)
			schedules = append(schedules, inSchedules)
		}
		sampled = sampled || slices.ContainsFunc(s.Findings, func(f results.Finding) bool { return f.Explored() && f.Exploration.Sampled })
	}
	if len(schedules) == 0 {
		return ""
	}
	tried := lo.Ternary(len(rows) == 1, "It", "Each strategy") + " was explored in " + span(schedules, "schedule")
	if slices.Min(scenarios) > 0 {
		tried += ", from " + span(scenarios, "scenario")
	}
	return tried + lo.Ternary(sampled, ". The deepest schedules were a seeded sample.", ".")
}

func span(counts []int, noun string) string {
	low, high := slices.Min(counts), slices.Max(counts)
	return lo.Ternary(low < high, words.Count(low)+" to ", "") + words.Plural(high, noun)
}

// Why has the sentences that explain a finding: the harm, its cause, and what would mend or accept it.
func Why(f results.Finding) []string {
	d := f.Diagnosis()
	sentences := []string{f.Explanation, d.Cause}
	if d.OneAtATime {
		sentences = append(sentences, "No race is needed: it happens with one client at a time")
	}
	sentences = append(sentences, d.Hint)
	return lo.Map(lo.Compact(sentences), func(s string, _ int) string { return words.Sentence(s) })
}

// Survivor names a built-in strategy to learn from. It may be empty.
func Survivor(f results.Finding) string {
	if f.Diagnosis().Survivor == "" {
		return ""
	}
	name := f.Workload + "/" + strings.TrimPrefix(f.Diagnosis().Survivor, f.Workload+"/")
	return fmt.Sprintf("%s gets this right, and `bench list %s` shows its code.", name, shellescape.Quote(name))
}

// Caveats has a sentence for each thing that they say, naming all the strategies that it is said of.
func Caveats(caveats []results.Caveat) []string {
	return lo.Map(lo.PartitionBy(caveats, func(c results.Caveat) string { return string(c.Kind) + c.Text }), func(alike []results.Caveat, _ int) string {
		return fmt.Sprintf("%s (%s): %s", Named(alike), alike[0].Kind, words.Sentence(alike[0].Text))
	})
}

// Named lists the caveats' strategies, with each workload said once: "counter/lua, eval; stock/lua".
func Named(caveats []results.Caveat) string {
	return strings.Join(lo.Map(lo.PartitionBy(caveats, func(c results.Caveat) string { return c.Workload }), func(own []results.Caveat, _ int) string {
		return own[0].Workload + "/" + strings.Join(lo.Uniq(lo.Map(own, func(c results.Caveat, _ int) string { return c.Strategy })), ", ")
	}), "; ")
}

// Schedule is a transcript as plain lines, each starting with its client.
func Schedule(t *results.Transcript) []string {
	return lo.Map(lo.FromPtr(t).Events, func(event results.Event, _ int) string {
		line := event.String()
		if event.Client != results.Everyone {
			line = t.Clients[event.Client] + ": " + line
		}
		if event.Change != "" {
			line += " [" + event.Change + "]"
		}
		return line + lo.Ternary(event.Harmful, " <- "+Harmful, "")
	})
}

// Harmful marks the step of a schedule that did the harm.
const Harmful = "this does the harm"
