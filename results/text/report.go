// Package text renders a run for a terminal, and as Markdown.
package text

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/evidence"
	"github.com/atombench/atombench/results/internal/layout"
	"github.com/atombench/atombench/results/internal/prose"
)

// Image is a chart for the Markdown report to link.
type Image struct {
	// Workload is the section that it belongs in.
	Workload       string
	Title, Caption string
	Path           string
}

// detail is how much a report shows.
type detail int

const (
	// short has one table for each setting, and the schedules of the strategies in question.
	short detail = iota
	// article adds the costs, the matrix, and what makes each unsafe strategy so.
	article
	// verbose adds every other failing schedule.
	verbose
)

// report sets a run's parts into a document.
type report struct {
	layout.Document
	run    *results.Run
	detail detail
	// dir is the run's folder, which printed commands need.
	dir    string
	images []Image
	// legend explains the words that the tables so far have used.
	legend []string
	// hazards are those that the tables have named with no word on what they are.
	hazards []history.Hazard
	// omitted counts the failures that were not shown.
	omitted int
}

// WriteTerminal writes the short report for 100 columns. It ends with the
// recommendation, which is what stays on the screen. dir is the run's folder.
func WriteTerminal(w io.Writer, run *results.Run, dir string) error {
	return (&report{Document: layout.Terminal(w), run: run, dir: dir}).answerLast()
}

// WriteVerbose is WriteTerminal with every table and every failing schedule.
func WriteVerbose(w io.Writer, run *results.Run, dir string) error {
	return (&report{Document: layout.Terminal(w), run: run, dir: dir, detail: verbose}).answerLast()
}

// WriteMarkdown writes the report with the answer first and the method last. dir is the run's folder.
func WriteMarkdown(w io.Writer, run *results.Run, dir string, images ...Image) error {
	return (&report{Document: layout.Markdown(w), run: run, dir: dir, detail: article, images: images}).answerFirst()
}

func (r *report) answerLast() error {
	analyses := analysis.Of(r.run)
	if r.run.Replayed {
		return r.replay(analyses[0])
	}
	r.title()
	r.findings(analyses)
	r.Paragraph(r.more())
	r.claims()
	r.recommendations(analyses)
	return r.Flush()
}

func (r *report) answerFirst() error {
	analyses := analysis.Of(r.run)
	if r.run.Replayed {
		return r.replay(analyses[0])
	}
	r.title()
	r.recommendations(analyses)
	r.claims()
	r.findings(analyses)
	r.Heading(2, "Method")
	r.List(prose.Method(r.run))
	r.Commands(shellescape.QuoteCommand(r.run.Command))
	return r.Flush()
}

// replay is the whole report of a run that replayed one schedule.
func (r *report) replay(a *analysis.Analysis) error {
	r.Heading(1, "One schedule, replayed on "+r.run.ServerLabel())
	evidence.Failure(r, analysis.Failure{Finding: a.Matrix[0].Findings[0]}, r.dir)
	r.Paragraph(a.Recommendation.Headline)
	standing := r.run.Standing()
	r.List(slices.Concat(a.Recommendation.Details, standing.Broken, standing.Undecided, prose.Caveats(r.run.Caveats)))
	return r.Flush()
}

func (r *report) title() {
	title := "atombench on " + r.run.ServerLabel()
	counts, schedules := prose.Totals(r.run)
	var done []string
	if counts.Ops > 0 {
		done = append(done, "checked "+known(counts.CheckedOps != counts.Ops, words.Count(counts.CheckedOps)+" of ")+words.Plural(counts.Ops, "timed operation"))
	}
	if schedules > 0 {
		done = append(done, "explored "+words.Plural(schedules, "schedule"))
	}
	work := cmp.Or(words.List(done), "tested nothing")
	if r.run.Merged > 0 {
		work += ", from " + words.Plural(r.run.Merged, "load generator") + ", each at the settings shown"
	}
	if r.detail == short {
		r.Heading(1, title+" "+work+".")
		return
	}
	r.Heading(1, title)
	r.Paragraph("This run " + work + ", on " + r.run.Machine.Label() + ".")
}

func (r *report) findings(analyses []*analysis.Analysis) {
	for _, a := range analyses {
		if r.detail > short {
			r.Heading(2, strings.Join(lo.Compact([]string{a.Workload.Name, a.Workload.Summary}), ": "))
		}
		for _, image := range r.images {
			if image.Workload == a.Workload.Name {
				r.Image(image.Title, image.Path)
				r.Paragraph(image.Caption)
			}
		}
		r.load(a)
		r.safety(a)
		r.failures(a)
	}
	for _, h := range lo.Without(history.AllHazards(), history.Contention, history.Crash) { // whose names say it
		if slices.Contains(r.hazards, h) {
			r.explain("Under " + string(h) + ", " + h.Meaning() + ".")
		}
	}
	r.section("Legend", "Legend: ", lo.Uniq(r.legend))
	r.caveats(analyses)
	r.section("Not tested", "Not tested. ", prose.NotTested(r.run))
}

// section sets sentences as a list under a heading, or in the short report as one paragraph after a lead.
func (r *report) section(heading, lead string, sentences []string) {
	switch {
	case len(sentences) == 0:
	case r.detail == short:
		r.Paragraph(lead + strings.Join(sentences, " "))
	default:
		r.Heading(2, heading)
		r.List(sentences)
	}
}

func (r *report) explain(sentences ...string) { r.legend = append(r.legend, sentences...) }

// more says where the rest is to be found.
func (r *report) more() string {
	var sentences []string
	if r.dir != "" {
		sentences = append(sentences, "Saved in "+r.dir+", with report.html.")
	}
	if r.dir != "" && r.detail == short && (r.omitted > 0 || len(r.run.Cells) > 0) {
		rest := lo.Compact([]string{known(r.omitted > 0, words.Plural(r.omitted, "more failure")), known(len(r.run.Cells) > 0, "every table")})
		sentences = append(sentences, "For "+words.List(rest)+", add --verbose.")
	}
	return strings.Join(sentences, " ")
}

func (r *report) claims() {
	standing := r.run.Standing()
	if r.detail > short {
		r.Heading(2, "Claims")
	}
	r.Paragraph(standing.Summary())
	r.List(append(standing.Broken, standing.Undecided...))
}

func (r *report) recommendations(analyses []*analysis.Analysis) {
	if len(analyses) > 0 && (r.detail > short || len(r.run.Cells) > 0) {
		r.Heading(lo.Ternary(r.detail == short, 3, 2), "Recommendation")
	}
	var answers []string
	for _, a := range analyses {
		answers = append(answers, a.Workload.Name+": "+strings.Join(append([]string{a.Recommendation.Headline}, a.Recommendation.Details...), " "))
	}
	r.List(answers)
}

func toneOf(verdict checker.Verdict) layout.Tone {
	return map[checker.Verdict]layout.Tone{checker.Pass: layout.Good, checker.Undecided: layout.Doubtful, checker.Violation: layout.Bad}[verdict]
}
