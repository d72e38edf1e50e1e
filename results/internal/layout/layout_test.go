package layout_test

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results/internal/layout"
)

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", "1", " ", "在庫", "\n", "\t", "\x1b[2J", "\u202e", "<b>", "&amp;", "*", "_", "`", "```", "|", `\`, "[x](y)", "!", "#", "-", "+", ".", ")", "~~", "=",
	"http://example.test", "www.example.test", "a@example.test", strings.Repeat("w", 70),
}), 1, 8), func(parts []string) string { return strings.Join(parts, "") }).Filter(func(s string) bool { return strings.TrimSpace(s) == s })

func everywhere(t *rapid.T, style layout.Style, text string) string {
	var out strings.Builder
	doc := style(&out)
	doc.Heading(2, text)
	doc.Paragraph(text)
	doc.List([]string{text})
	doc.Table(layout.Table{
		Columns: layout.Columns(layout.Words, "first", "unused", "last"),
		Rows:    [][]layout.Cell{layout.Cells(text, "", text)},
	})
	if err := doc.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	tag := regexp.MustCompile(`<(/?\w+|!--)[^>]*>`)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		var page strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(everywhere(t, layout.Markdown, text)), &page); err != nil {
			t.Fatal(err)
		}
		shown := words.Printable(text)
		got := strings.FieldsFunc(html.UnescapeString(tag.ReplaceAllString(page.String(), "\n")), func(r rune) bool { return r == '\n' })
		if !slices.Equal(got, []string{shown, shown, shown, "first", "last", shown, shown}) || strings.Contains(page.String(), "<a ") {
			t.Fatalf("rendered as:\n%s", &page)
		}
	})
}

func TestTerminalKeepsToItsWidthAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		out := everywhere(t, layout.Terminal, text)
		for line := range strings.SplitSeq(out, "\n") {
			if runewidth.StringWidth(line) > 100 || words.Printable(line) != line {
				t.Fatalf("bad line %q", line)
			}
		}
		if strings.Count(out, "w") != 5*strings.Count(text, "w") || strings.Contains(out, "unused") {
			t.Fatalf("got:\n%s", out)
		}
	})
}

func TestCommandsCannotEndTheirFence(t *testing.T) {
	var out strings.Builder
	doc := layout.Markdown(&out)
	doc.Commands("```", "a\n<b>")
	if err := doc.Flush(); err != nil {
		t.Fatal(err)
	}
	if want := "``````shell\n```\na\\n<b>\n``````\n"; out.String() != want {
		t.Errorf("got %q", &out)
	}
}
