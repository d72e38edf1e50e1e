// Package text renders a run for a terminal, and as Markdown.
package text

import (
	"cmp"
	"fmt"
	"io"

	"al.essio.dev/pkg/shellescape"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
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

// report sets a run's parts into a document.
type report struct {
	layout.Document
	run *results.Run
	// dir is the run's folder, which printed commands need.
	dir    string
	images []Image
	// explained holds the legends that have been shown.
	explained map[string]bool
}

// WriteTerminal writes the report for 100 columns. It ends with the
// recommendation, which is what stays on the screen. dir is the run's folder.
func WriteTerminal(w io.Writer, run *results.Run, dir string) error {
	r := report{Document: layout.Terminal(w), run: run, dir: dir, explained: map[string]bool{}}
	analyses := analysis.Of(run)
	if run.Replayed {
		r.replay(&run.Explorations[0], analyses[0].Recommendation)
		return r.Flush()
	}
	r.title()
	for _, a := range analyses {
		r.workload(a)
	}
	r.notTested()
	r.claims()
	if dir != "" {
		r.Paragraph(fmt.Sprintf("The run is saved in %s. Its HTML report adds charts, code and every failing schedule.", dir))
	}
	r.recommendations(analyses)
	return r.Flush()
}

// WriteMarkdown writes the report with the answer first and the method last. dir is the run's folder.
func WriteMarkdown(w io.Writer, run *results.Run, dir string, images ...Image) error {
	r := report{Document: layout.Markdown(w), run: run, dir: dir, images: images, explained: map[string]bool{}}
	analyses := analysis.Of(run)
	if run.Replayed {
		r.replay(&run.Explorations[0], analyses[0].Recommendation)
		return r.Flush()
	}
	r.title()
	r.recommendations(analyses)
	r.claims()
	for _, a := range analyses {
		r.workload(a)
	}
	r.notTested()
	r.Heading(2, "Method")
	r.List(prose.Method(run))
	r.Commands(shellescape.QuoteCommand(run.Command))
	return r.Flush()
}

func (r report) title() {
	r.Heading(1, "atombench on "+r.run.Server.Label())
	counts, schedules := prose.Totals(r.run)
	var done []string
	if counts.Ops > 0 {
		done = append(done, "checked "+words.Count(counts.CheckedOps)+" of "+words.Plural(counts.Ops, "timed operation"))
	}
	if schedules > 0 {
		done = append(done, "explored "+words.Plural(schedules, "schedule"))
	}
	by := "This run"
	if r.run.Merged > 0 {
		by = "This run of " + words.Plural(r.run.Merged, "load generator") + ", each at the settings shown,"
	}
	r.Paragraph(by + " " + cmp.Or(words.List(done), "tested nothing") + ", on " + r.run.Machine.Label() + ".")
}

func (r report) workload(a *analysis.Analysis) {
	heading := a.Workload.Name
	if a.Workload.Summary != "" {
		heading += ": " + a.Workload.Summary
	}
	r.Heading(2, heading)
	for _, image := range r.images {
		if image.Workload == a.Workload.Name {
			r.Image(image.Title, image.Path)
			r.Paragraph(image.Caption)
		}
	}
	r.load(a)
	r.clashes(a)
	if len(r.run.Explorations) > 0 || len(a.Hazards) > 1 {
		r.matrix(a)
	}
	r.transcripts(a)
}

func (r report) notTested() {
	if sentences := prose.NotTested(r.run); len(sentences) > 0 {
		r.Heading(2, "Not tested")
		r.List(sentences)
	}
}

func (r report) claims() {
	standing := r.run.Standing()
	r.Heading(2, "Claims")
	r.Paragraph(standing.Summary())
	r.List(append(standing.Broken, standing.Undecided...))
}

func (r report) recommendations(analyses []*analysis.Analysis) {
	if len(analyses) > 0 {
		r.Heading(2, "Recommendation")
	}
	for _, a := range analyses {
		r.Paragraph(a.Workload.Name + ": " + a.Recommendation.Headline)
		r.List(a.Recommendation.Details)
	}
}

// legend explains a table, the first time that one of its kind is shown.
func (r report) legend(text string) {
	if !r.explained[text] {
		r.explained[text] = true
		r.Paragraph(text)
	}
}

func toneOf(verdict checker.Verdict) layout.Tone {
	return map[checker.Verdict]layout.Tone{checker.Pass: layout.Good, checker.Undecided: layout.Doubtful, checker.Violation: layout.Bad}[verdict]
}
