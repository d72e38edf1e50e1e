package charts

import (
	"image/color"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/words"
)

const (
	fontSize   vg.Length = 13
	lineHeight vg.Length = 16
	// gap keeps neighbours apart.
	gap vg.Length = 8
)

func plain(colour color.Color) text.Style {
	return text.Style{
		Color:   colour,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
		Handler: plot.DefaultTextHandler,
	}
}

func bold(colour color.Color) text.Style {
	style := plain(colour)
	style.Font.Weight = xfont.WeightBold
	return style
}

// write starts a line of text at x, with the middle of its letters at y.
func write(c draw.Canvas, style text.Style, x, y vg.Length, line string) {
	c.SetColor(style.Color)
	c.FillString(font.DefaultCache.Lookup(style.Font, style.Font.Size), vg.Point{X: x, Y: y - style.Font.Size/3}, line)
}

// textWidth allows for the wide scripts and emoji that the chart's font lacks, and a browser takes from another.
func textWidth(line string, style text.Style) vg.Length {
	const firstWide = '\u1100'
	width := style.Width(line)
	for _, r := range line {
		if r >= firstWide && r != '…' {
			width += style.Font.Size / 2
		}
	}
	return width
}

// notXML are the characters that Printable lets through and an SVG file cannot hold.
var notXML = strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD")

// fit makes any text safe to draw within a width. It cuts from the middle, since related names tend to differ at one end.
func fit(line string, style text.Style, width vg.Length) string {
	line = notXML.Replace(words.Printable(line))
	runes := []rune(line)
	for keep := min(len(runes), int(width/2)); keep > 0; keep-- {
		if keep < len(runes) {
			line = string(runes[:(keep+1)/2]) + "…" + string(runes[len(runes)-keep/2:])
		}
		if textWidth(line, style) <= width {
			break
		}
	}
	return line
}

func wrap(sentence string, style text.Style, width vg.Length) []string {
	var lines []string
	for word := range strings.FieldsSeq(sentence) {
		word = fit(word, style, width)
		if last := len(lines) - 1; last >= 0 && textWidth(lines[last]+" "+word, style) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
