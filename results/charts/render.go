package charts

import (
	"image/color"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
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
	svg := document.String()
	return themed.Replace(svg[strings.Index(svg, "<svg"):]), nil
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

func (c Chart) writeSVG(w io.Writer) error {
	canvas := vgsvg.New(c.sheetSize())
	c.drawSheet(draw.New(canvas))
	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return err
	}
	family := "font-family:" + svgFont
	_, err := io.WriteString(w, strings.ReplaceAll(document.String(), family, family+",Arial,Helvetica,sans-serif"))
	return err
}

func (c Chart) writePNG(w io.Writer) error {
	const twoPixelsAPoint = 144
	canvas := vgimg.NewWith(vgimg.UseWH(c.sheetSize()), vgimg.UseDPI(twoPixelsAPoint))
	c.drawSheet(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// A sheet is a chart that stands alone: on paper, under its title and caption.
const (
	sheetMargin = 20
	titleHeight = 26
)

func (c Chart) sheetSize() (width, height vg.Length) {
	return vg.Length(Wide) + 2*sheetMargin, c.headingHeight() + c.drawing.height(Wide) + 2*sheetMargin
}

func (c Chart) captionLines() []string { return wrap(c.Caption, plain(muted), vg.Length(Wide)) }

func (c Chart) headingHeight() vg.Length {
	return titleHeight + vg.Length(len(c.captionLines()))*lineHeight + gap
}

func (c Chart) drawSheet(sheet draw.Canvas) {
	fill(sheet, paper, sheet.Rectangle)
	sheet = draw.Crop(sheet, sheetMargin, -sheetMargin, sheetMargin, -sheetMargin)

	title := bold(ink)
	title.Font.Size = 17
	write(sheet, title, sheet.Min.X, sheet.Max.Y-gap, fit(c.Title, title, vg.Length(Wide)))
	for i, line := range c.captionLines() {
		write(sheet, plain(muted), sheet.Min.X, sheet.Max.Y-titleHeight-gap-vg.Length(i)*lineHeight, line)
	}
	c.drawing.draw(draw.Crop(sheet, 0, 0, 0, -c.headingHeight()))
}

func fill(c draw.Canvas, colour color.Color, area vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(area.Path())
}
