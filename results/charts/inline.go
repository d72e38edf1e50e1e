package charts

import (
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Width is the width that a chart is laid out for, in CSS pixels. Text has the
// same size at every width, so a phone gets a drawing of its own, not a shrunken one.
type Width int

// The widths of an article's column and of a phone.
const (
	Wide   Width = 800
	Narrow Width = 340
)

// Inline returns the drawing alone, as an svg element for an HTML page. The page
// supplies the font, and the CSS colours --paper, --ink, --muted and --rule.
func (c Chart) Inline(width Width) (string, error) {
	canvas := vgsvg.New(vg.Length(width), c.drawing.height(width))
	c.drawing.draw(draw.New(canvas))
	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return "", err
	}
	_, afterProlog, _ := strings.Cut(document.String(), "<svg")
	return "<svg" + themed.Replace(afterProlog), nil
}

// themed hands the font and the neutral colours over to the page, which has a dark mode.
var themed = strings.NewReplacer(
	"font-family:"+svgFont+";font-variant:normal;", "",
	"font-weight:normal;", "",
	"font-style:normal;", "",
	":"+hex(paper), ":var(--paper)",
	":"+hex(ink), ":var(--ink)",
	":"+hex(muted), ":var(--muted)",
	":"+hex(rule), ":var(--rule)",
)

// svgFont is how gonum names the font that it measures text with. Few machines
// have it, but Arial and Helvetica have the same widths.
const svgFont = "Liberation Sans"
