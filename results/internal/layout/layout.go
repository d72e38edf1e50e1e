// Package layout sets headings, sentences and tables for a terminal or as
// Markdown, so that a report's content is written once. Whatever it is given
// stays text.
package layout

import (
	"io"
	"slices"

	"github.com/samber/lo"
)

// Document collects a report in one style.
type Document interface {
	// Heading starts a section. Level 1 is the title.
	Heading(level int, text string)
	Paragraph(text string)
	List(items []string)
	// Table leaves out the columns that are empty in every row.
	Table(table Table)
	// Commands sets lines that are to be pasted, and so never wraps them.
	Commands(lines ...string)
	// Image links a picture, where the style can show one.
	Image(description, path string)
	// Flush writes out the finished document.
	Flush() error
}

// Style makes an empty document that will be written to w.
type Style func(w io.Writer) Document

// Table is rows of cells under column titles.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// Column is a title, and what stands under it.
type Column struct {
	Title string
	Kind  Kind
}

// Kind decides how a column is aligned, and whether it may be narrowed.
type Kind int

// The kinds of column.
const (
	// Words are set to the left, and wrapped where the table would be too wide.
	Words Kind = iota
	// Figures are set to the right.
	Figures
	// Drawing is characters that must keep their places.
	Drawing
)

// Cell is a table's text, with the stress that it deserves.
type Cell struct {
	Text string
	Tone Tone
}

// Tone only stresses: the text must say everything without it.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	Good
	Doubtful
	Bad
)

// Cells makes neutral cells.
func Cells(texts ...string) []Cell {
	return lo.Map(texts, func(text string, _ int) Cell { return Cell{Text: text} })
}

// Columns makes columns of one kind.
func Columns(kind Kind, titles ...string) []Column {
	return lo.Map(titles, func(title string, _ int) Column { return Column{Title: title, Kind: kind} })
}

// filled is a copy of the table without its empty columns.
func (t Table) filled() Table {
	kept := Table{Rows: make([][]Cell, len(t.Rows))}
	for i, column := range t.Columns {
		if slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[i].Text != "" }) {
			kept.Columns = append(kept.Columns, column)
			for j, row := range t.Rows {
				kept.Rows[j] = append(kept.Rows[j], row[i])
			}
		}
	}
	return kept
}
