package charts

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
)

const (
	headingHeight vg.Length = 28
	axisHeight    vg.Length = 42
)

// rows is a drawing with a row for each strategy over one shared axis.
type rows struct {
	blocks    []block
	axis      axis
	rowHeight vg.Length
	// winners sets the front of the group in bold.
	winners bool
	// byServer labels the rows with their servers, in place of their strategies.
	byServer bool
	// figure is written at the right of a row.
	figure func(*analysis.Entry) string
	// mark draws an entry between two heights of the frame.
	mark func(f frame, e *analysis.Entry, bottom, top vg.Length)
}

func (r rows) label(e *analysis.Entry) string {
	if r.byServer {
		return e.Server
	}
	return e.Strategy
}

func (r rows) height(Width) vg.Length {
	height := axisHeight
	for _, b := range r.blocks {
		height += headingHeight + vg.Length(len(b.entries))*r.rowHeight
	}
	return height
}

func (r rows) draw(c draw.Canvas) {
	var names, figures vg.Length
	for _, b := range r.blocks {
		for _, e := range b.entries {
			names = max(names, textWidth(words.Printable(r.label(e)), bold(ink)))
			figures = max(figures, textWidth(r.figure(e), bold(ink)))
		}
	}
	names = min(names, c.Size().X*0.3)
	f := drawFrame(draw.Crop(c, names+gap/2, -figures-gap, 0, -headingHeight+gap/2), r.axis, axis{max: 1})

	y := c.Max.Y
	for _, b := range r.blocks {
		drawHeading(draw.Crop(c, 0, 0, 0, y-c.Max.Y), b.heading)
		y -= headingHeight
		for _, e := range b.entries {
			style, middle := plain(tone(e.Contender)), y-r.rowHeight/2
			if r.winners && e.Front {
				style = bold(ink)
			}
			write(c, style, c.Min.X, middle, fit(r.label(e), style, names))
			write(c, style, c.Max.X-textWidth(r.figure(e), style), middle, r.figure(e))
			r.mark(f, e, y-r.rowHeight, y)
			y -= r.rowHeight
		}
	}
}

// drawHeading rules off the top of the canvas, over whatever grid is there.
func drawHeading(c draw.Canvas, heading string) {
	line := c.Max.Y - headingHeight + gap/2
	fill(c, paper, vg.Rectangle{Min: vg.Point{X: c.Min.X, Y: line}, Max: c.Max})
	c.StrokeLine2(draw.LineStyle{Color: muted, Width: 0.6}, c.Min.X, line, c.Max.X, line)
	style := bold(muted)
	style.Font.Size = 11
	write(c, style, c.Min.X, line+gap+1, fit(strings.ToUpper(heading), style, c.Size().X))
}

func fill(c draw.Canvas, colour color.Color, area vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(area.Path())
}
