package probe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/atombench/atombench/internal/words"
)

// A line of a transcript is an indent, a client, what was sent and the reply.
const (
	pageWidth  = 100
	sentWidth  = 49
	replyWidth = pageWidth - len("  A  ") - sentWidth - len("  ")
	proseWidth = pageWidth - len("  => ")
)

// WriteTable writes the report for a terminal 100 columns wide.
func (r *Report) WriteTable(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n", r.title())
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "\n%s/%s: %s\n", f.Topic, f.Name, f.Question)
		for _, line := range transcript(f.Steps) {
			fmt.Fprintf(&b, "  %s\n", line)
		}
		fmt.Fprintf(&b, "  => %s\n", strings.Join(wrap(f.verdict(), proseWidth), "\n     "))
	}
	fmt.Fprintf(&b, "\n%s\n", r.summary())
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteMarkdown writes the report as Markdown. Replies appear only inside code blocks.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n%s\n", r.title(), r.summary())
	topic := ""
	for _, f := range r.Findings {
		if f.Topic != topic {
			topic = f.Topic
			fmt.Fprintf(&b, "\n## %s\n", topic)
		}
		fmt.Fprintf(&b, "\n### %s\n\n", f.Question)
		// No line can close the fence: each starts with a client, a dash or a deep indent.
		if len(f.Steps) > 0 {
			fmt.Fprintf(&b, "```text\n%s\n```\n\n", strings.Join(transcript(f.Steps), "\n"))
		}
		fmt.Fprintf(&b, "%s\n", f.verdict())
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteJSON writes the report as JSON.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// notInName is whatever, in a server's own account of its name, could be markup or steer a terminal.
var notInName = regexp.MustCompile(`[^A-Za-z0-9 .+-]`)

func (r *Report) title() string {
	name := notInName.ReplaceAllString(strings.TrimSpace(r.Server.Name+" "+r.Server.Version), "?")
	title := "Probes of " + cmp.Or(name, "a server that does not give its name")
	if r.Server.Primaries > 0 {
		title += fmt.Sprintf(", a cluster of %d", r.Server.Primaries)
	}
	if r.Server.Private {
		title += " (private)"
	}
	return title
}

func (r *Report) summary() string {
	return fmt.Sprintf("%d observed, %d unexpected, %d skipped. Keys are shown without their prefix.",
		r.Count(Observed), r.Count(Unexpected), r.Count(Skipped))
}

func (o Outcome) verdict() string {
	if o.Status == Observed {
		return o.Conclusion
	}
	return strings.ToUpper(string(o.Status)) + ". " + o.Conclusion
}

func transcript(steps []Step) []string {
	var lines []string
	for _, step := range steps {
		if step.Note != "" {
			for _, line := range wrap(step.Note, proseWidth) {
				lines = append(lines, "-- "+line)
			}
			continue
		}
		sent, answer := wrap(step.Sent, sentWidth), wrap(step.Reply, replyWidth)
		for i, client := 0, step.Client; i < max(len(sent), len(answer)); i, client = i+1, "" {
			line := fmt.Sprintf("%-3s%-*s  %s", client, sentWidth, lineAt(sent, i), lineAt(answer, i))
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	return lines
}

func wrap(text string, width int) []string {
	return strings.Split(wordwrap.WrapString(words.Printable(text), uint(width)), "\n")
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}
