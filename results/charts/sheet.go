package charts

import (
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	sheetMargin vg.Length = 20
	titleHeight vg.Length = 26
	sheetWidth            = vg.Length(Wide)
)

// sheet is a chart that stands alone: on paper, with its title, its caption and where it was measured.
type sheet struct {
	Chart
	source string
}

func (s sheet) writeSVG(w io.Writer) error {
	canvas := vgsvg.New(s.size())
	s.draw(draw.New(canvas))
	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return err
	}
	family := "font-family:" + svgFont
	_, err := io.WriteString(w, strings.ReplaceAll(document.String(), family, family+",Arial,Helvetica,sans-serif"))
	return err
}

func (s sheet) writePNG(w io.Writer) error {
	const twoPixelsAPoint = 144
	canvas := vgimg.NewWith(vgimg.UseWH(s.size()), vgimg.UseDPI(twoPixelsAPoint))
	s.draw(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

func (s sheet) size() (width, height vg.Length) {
	return sheetWidth + 2*sheetMargin, s.top() + s.drawing.height(Wide) + lineHeight + 2*sheetMargin
}

func (s sheet) captionLines() []string { return wrap(s.Caption, plain(muted), sheetWidth) }

// top is the height of the title and the caption.
func (s sheet) top() vg.Length {
	return titleHeight + vg.Length(len(s.captionLines()))*lineHeight + gap
}

func (s sheet) draw(c draw.Canvas) {
	fill(c, paper, c.Rectangle)
	c = draw.Crop(c, sheetMargin, -sheetMargin, sheetMargin, -sheetMargin)

	title, footnote := bold(ink), plain(muted)
	title.Font.Size, footnote.Font.Size = 17, 11
	write(c, title, c.Min.X, c.Max.Y-gap, fit(s.Title, title, sheetWidth))
	for i, line := range s.captionLines() {
		write(c, plain(muted), c.Min.X, c.Max.Y-titleHeight-gap-vg.Length(i)*lineHeight, line)
	}
	s.drawing.draw(draw.Crop(c, 0, 0, lineHeight, -s.top()))
	write(c, footnote, c.Min.X, c.Min.Y, fit(s.source, footnote, sheetWidth))
}
