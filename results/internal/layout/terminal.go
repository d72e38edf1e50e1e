package layout

import (
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/words"
)

const (
	// width is what the terminal style keeps to, commands aside.
	width = 100
	// narrowest is as far as a column of words is squeezed.
	narrowest = 8
	gap       = "  "
)

var toneColors = map[Tone]color.Attribute{Good: color.FgGreen, Doubtful: color.FgYellow, Bad: color.FgRed}

type terminal struct {
	w       io.Writer
	colored bool
	blocks  []string
	err     error
}

// Terminal is the style for 100 columns of fixed-width text, coloured when w is a terminal.
func Terminal(w io.Writer) Document {
	return &terminal{w: w, colored: w == os.Stdout && !color.NoColor}
}

func (t *terminal) Heading(level int, text string) {
	lines := wrap(text, width)
	for i, line := range lines {
		lines[i] = t.paint(line, color.Bold)
	}
	if level == 2 {
		lines = append(lines, strings.Repeat("═", width))
	}
	t.add(lines)
}

func (t *terminal) Paragraph(text string) {
	if text != "" {
		t.add(wrap(text, width))
	}
}

func (t *terminal) List(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+strings.Join(wrap(item, width-2), "\n  "))
	}
	t.add(lines)
}

func (t *terminal) Commands(commands ...string) {
	t.add(lo.Map(commands, func(command string, _ int) string { return gap + words.Printable(command) }))
}

func (*terminal) Image(_, _ string) {}

func (t *terminal) Table(table Table) {
	table = table.filled()
	if len(table.Columns) == 0 {
		return
	}
	widths := fit(table)
	titles := make([]string, len(widths))
	alignment := make(tw.Alignment, len(widths))
	for i, column := range table.Columns {
		titles[i], alignment[i] = strings.Join(wrapTitle(column.Title, widths[i]), "\n"), tw.AlignLeft
		if column.Kind == Figures {
			alignment[i] = tw.AlignRight
		}
	}
	var out strings.Builder
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.Separators{BetweenColumns: tw.Off}}}),
		tablewriter.WithPadding(tw.Padding{Right: gap, Overwrite: true}),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off))
	writer.Header(titles)
	for _, row := range table.Rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			lines := wrap(cell.Text, widths[i])
			for j := range lines {
				if attribute, stressed := toneColors[cell.Tone]; stressed {
					lines[j] = t.paint(lines[j], attribute)
				}
			}
			texts[i] = strings.Join(lines, "\n")
		}
		t.err = errors.Join(t.err, writer.Append(texts))
	}
	t.err = errors.Join(t.err, writer.Render())
	var lines []string
	for line := range strings.Lines(out.String()) {
		if strings.Trim(line, "─\n") == "" {
			line = strings.TrimSuffix(line, strings.Repeat("─", len(gap))+"\n") // the rule runs on under the last gap
		}
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	t.add(lines)
}

func (t *terminal) Flush() error {
	_, err := io.WriteString(t.w, strings.Join(t.blocks, "\n"))
	return errors.Join(t.err, err)
}

func (t *terminal) add(lines []string) {
	if len(lines) > 0 {
		t.blocks = append(t.blocks, strings.Join(lines, "\n")+"\n")
	}
}

func (t *terminal) paint(text string, attribute color.Attribute) string {
	if !t.colored {
		return text
	}
	return color.New(attribute).Sprint(text)
}

// fit gives each column its width. Where the table is too wide, it first breaks
// the titles that are wider than their cells, and then narrows the widest of words.
func fit(table Table) []int {
	widths := make([]int, len(table.Columns))
	broken := make([]int, len(table.Columns))
	floors := make([]int, len(table.Columns))
	for i, column := range table.Columns {
		cells := 0
		for _, row := range table.Rows {
			cells = max(cells, min(width, displayWidth(row[i].Text)))
		}
		widths[i] = max(cells, min(width, displayWidth(column.Title)))
		broken[i], floors[i] = widths[i], widths[i]
		if column.Kind == Words {
			longestPiece := lo.Max(lo.Map(titlePiece.FindAllString(column.Title, -1), func(piece string, _ int) int { return displayWidth(piece) }))
			broken[i], floors[i] = min(widths[i], max(cells, longestPiece)), max(narrowest, longestPiece)
		}
	}
	tooWide := func() bool { return lo.Sum(widths)+len(gap)*(len(widths)-1) > width }
	for i := len(widths) - 1; i >= 0 && tooWide(); i-- {
		widths[i] = broken[i]
	}
	for tooWide() {
		widest := -1
		for i := range widths {
			if widths[i] > floors[i] && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

// titlePiece ends at a space or after a hyphen.
var titlePiece = regexp.MustCompile(`[^ -]+-?`)

// wrapTitle also breaks after a hyphen.
func wrapTitle(title string, columns int) []string {
	if displayWidth(title) > columns {
		title = strings.ReplaceAll(title, "-", "- ")
	}
	return wrap(title, columns)
}

func displayWidth(text string) int { return runewidth.StringWidth(words.Printable(text)) }

// wrap breaks text between words, and inside a word that is longer than a line.
func wrap(text string, columns int) []string {
	if displayWidth(text) <= columns {
		return []string{words.Printable(text)}
	}
	var lines []string
	for line := range strings.SplitSeq(wordwrap.WrapString(words.Printable(text), uint(max(columns, 1))), "\n") {
		lines = slices.AppendSeq(lines, strings.SplitSeq(runewidth.Wrap(line, columns), "\n"))
	}
	return lines
}
