package probe

import (
	"encoding/json"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/atombench/atombench/results"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// unruly is from a server whose name and replies hold markup and control characters.
var unruly = &Report{
	Server: results.Server{Name: "<b>redis", Version: "7\x1b[2J"},
	Findings: []Finding{
		{Topic: "scripts", Name: "one", Question: "First?", Outcome: unexpected, Steps: []Step{
			{Client: "A", Sent: "GET k", Reply: "(error) \x1b[2J\n```\n<i>"},
			{Note: "Time passes."},
		}},
		{Topic: "scripts", Name: "two", Question: "Second?", Outcome: skipped("It would hurt.")},
	},
}

func TestTable(t *testing.T) {
	want := `Probes of ?b?redis 7??2J

scripts/one: First?
  A  GET k                                              (error) \x1b[2J\n` + "```" + `\n<i>
  -- Time passes.
  => UNEXPECTED. These replies fit no behaviour that this probe knows, so it draws no conclusion.

scripts/two: Second?
  => SKIPPED. It would hurt.

0 observed, 1 unexpected, 1 skipped. Keys are shown without their prefix.
`
	if got := written(t, unruly.WriteTable); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestMarkdownKeepsRepliesInCodeBlocks(t *testing.T) {
	parts := strings.Split(written(t, unruly.WriteMarkdown), "\n```")
	if len(parts) != 3 || !strings.Contains(parts[1], "<i>") || strings.ContainsAny(parts[0]+parts[2], "<\x1b") {
		t.Errorf("got %q", parts)
	}
}

func TestJSONLosesNothing(t *testing.T) {
	var back Report
	if err := json.Unmarshal([]byte(written(t, unruly.WriteJSON)), &back); err != nil || !reflect.DeepEqual(&back, unruly) {
		t.Errorf("got %+v, error %v", back, err)
	}
}

func TestDocsListEveryProbe(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/probes.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range selected(t) {
		_, rest, listed := strings.Cut(string(page), "| `"+p.topic+"/"+p.name+"` | "+p.question+" |")
		row, _, _ := strings.Cut(rest, "\n")
		if !listed || strings.Contains(row, "private") != (p.disturbs != "") {
			t.Errorf("%s/%s: the row is missing, or wrong about where it runs: %q", p.topic, p.name, row)
		}
	}
}
