package charts

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/words"
)

// curves is a drawing of lines that are named where they end. Strategies of
// different standing get panels of their own, on the same axes.
type curves struct {
	x, y   axis
	panels []panel
	// marked puts a marker on every point, where each is a measurement of its own.
	marked bool
}

type panel struct {
	heading   string
	contender bool
	curves    []curve
}

type curve struct {
	name   string
	look   look
	points []point
}

// point has an interval from low to high.
type point struct{ x, y, low, high float64 }

func exact(x, y float64) point { return point{x, y, y, y} }

func (c curve) end() point { return c.points[len(c.points)-1] }

// span returns the lowest positive value and the highest, intervals included.
func (d curves) span() (low, high float64) {
	low, high = math.Inf(1), 1
	for _, p := range d.panels {
		for _, c := range p.curves {
			for _, at := range c.points {
				if at.y > 0 {
					low = min(low, cmp.Or(at.low, at.y))
				}
				high = max(high, at.high)
			}
		}
	}
	return min(low, high), high
}

func (d curves) tiles(width Width) draw.Tiles {
	columns := 1
	if width >= Wide {
		columns = min(2, len(d.panels))
	}
	return draw.Tiles{Cols: columns, Rows: (len(d.panels) + columns - 1) / columns, PadX: 3 * gap}
}

func (d curves) height(width Width) vg.Length {
	labels := 14 // what the height holds at least
	for _, p := range d.panels {
		labels = max(labels, len(p.curves)+1)
	}
	return vg.Length(d.tiles(width).Rows) * (headingHeight + vg.Length(labels)*lineHeight + axisHeight)
}

// labelIndent leaves room for a leader line and a marker before a name.
const labelIndent = 3 * gap

func (d curves) draw(c draw.Canvas) {
	tiles := d.tiles(Width(c.Size().X))
	var names vg.Length
	for _, p := range d.panels {
		for _, line := range p.curves {
			names = max(names, textWidth(words.Printable(line.name), plain(ink)))
		}
	}
	for i, p := range d.panels {
		tile := tiles.At(c, i%tiles.Cols, i/tiles.Cols)
		names := min(names, tile.Size().X*0.28)
		drawHeading(tile, p.heading)
		f := drawFrame(draw.Crop(tile, 0, -names-labelIndent, 0, -headingHeight-gap/2), d.x, d.y)
		for _, line := range slices.Backward(p.curves) {
			d.drawCurve(f, line, p.contender)
		}
		p.drawNames(f, tile.Max.X-names, names)
	}
}

func (d curves) drawCurve(f frame, c curve, contender bool) {
	path := make([]vg.Point, len(c.points))
	for i, at := range c.points {
		path[i] = vg.Point{X: f.x(at.x), Y: f.y(at.y)}
		if at.low < at.high {
			f.area.StrokeLine2(draw.LineStyle{Color: c.look.colour(), Width: 1}, path[i].X, f.y(at.low), path[i].X, f.y(at.high))
		}
		if d.marked || i == len(c.points)-1 {
			f.area.DrawGlyphNoClip(c.look.glyph(), path[i])
		}
	}
	f.area.StrokeLines(c.look.stroke(contender), path)
}

// drawNames writes each name as near to the end of its curve as the others allow.
func (p panel) drawNames(f frame, left, width vg.Length) {
	rising := slices.SortedStableFunc(slices.Values(p.curves), func(a, b curve) int { return cmp.Compare(a.end().y, b.end().y) })
	wanted := make([]vg.Length, len(rising))
	for i, c := range rising {
		wanted[i] = f.y(c.end().y)
	}
	style := plain(tone(p.contender))
	for i, y := range spread(wanted, f.area.Min.Y, f.area.Max.Y) {
		c, marker := rising[i], vg.Point{X: left - gap, Y: y}
		leader := draw.LineStyle{Color: muted, Width: 0.7, Dashes: []vg.Length{1, 2}}
		f.area.StrokeLines(leader, []vg.Point{{X: f.x(c.end().x), Y: wanted[i]}, {X: f.area.Max.X, Y: wanted[i]}, marker})
		f.area.DrawGlyphNoClip(c.look.glyph(), marker)
		write(f.area, style, left, y, fit(c.name, style, width))
	}
}

// spread moves rising heights a line apart, within bounds. It pushes them up and
// pushes them down, and takes the mean, which centres each crowd on its curves.
func spread(wanted []vg.Length, bottom, top vg.Length) []vg.Length {
	last := len(wanted) - 1
	up, down := slices.Clone(wanted), slices.Clone(wanted)
	for i := 1; i <= last; i++ {
		up[i] = max(up[i], up[i-1]+lineHeight)
		down[last-i] = min(down[last-i], down[last-i+1]-lineHeight)
	}
	placed := make([]vg.Length, len(wanted))
	for i := range placed {
		placed[i] = min(max((up[i]+down[i])/2, bottom+vg.Length(i)*lineHeight), top-vg.Length(last-i)*lineHeight)
	}
	return placed
}
