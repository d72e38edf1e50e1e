package layout

import (
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/words"
)

var (
	// markup is what GitHub's Markdown acts on anywhere in a line, bare links and mathematics included.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]")
	links  = strings.NewReplacer("://", `\://`, "www.", `www\.`)
	// listMarker is what would start a list or a rule, at the start of a block.
	listMarker = regexp.MustCompile(`^(\d*)([-+.)])`)
	rules      = map[Kind]string{Words: ":--", Figures: "--:", Drawing: ":--"}
)

type markdown struct {
	w      io.Writer
	blocks []string
}

// Markdown is the style for a blog post or a comment on a pull request.
func Markdown(w io.Writer) Document { return &markdown{w: w} }

func (m *markdown) Heading(level int, text string) {
	m.add(strings.Repeat("#", level) + " " + escape(text))
}

func (m *markdown) Paragraph(text string) {
	if text != "" {
		m.add(escapeBlock(text))
	}
}

func (m *markdown) List(items []string) {
	m.add(lo.Map(items, func(item string, _ int) string { return "- " + escapeBlock(item) })...)
}

func (m *markdown) Commands(commands ...string) {
	lines := lo.Map(commands, func(command string, _ int) string { return words.Printable(command) })
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if text != "" {
		m.add(fence+"shell", text, fence)
	}
}

func (m *markdown) Image(description, path string) {
	m.add("![" + escape(description) + "](" + (&url.URL{Path: filepath.ToSlash(path)}).String() + ")")
}

func (m *markdown) Table(table Table) {
	table = table.filled()
	if len(table.Columns) == 0 {
		return
	}
	var titles, rule []string
	for _, column := range table.Columns {
		titles = append(titles, escape(column.Title))
		rule = append(rule, rules[column.Kind])
	}
	lines := []string{tableLine(titles), tableLine(rule)}
	for _, row := range table.Rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			texts[i] = escape(cell.Text)
			switch {
			case texts[i] == "":
			case table.Columns[i].Kind == Drawing:
				texts[i] = "`" + texts[i] + "`"
			case cell.Tone == Bad:
				texts[i] = "**" + strings.TrimSpace(texts[i]) + "**"
			}
		}
		lines = append(lines, tableLine(texts))
	}
	m.add(lines...)
}

func tableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func (m *markdown) Flush() error {
	_, err := io.WriteString(m.w, strings.Join(m.blocks, "\n"))
	return err
}

func (m *markdown) add(lines ...string) {
	if len(lines) > 0 {
		m.blocks = append(m.blocks, strings.Join(lines, "\n")+"\n")
	}
}

func escape(text string) string {
	return links.Replace(markup.ReplaceAllString(words.Printable(text), `\$0`))
}

func escapeBlock(text string) string {
	return listMarker.ReplaceAllString(escape(strings.TrimSpace(text)), `$1\$2`)
}
