package charts

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/analysis"
)

var (
	paper = color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}
	ink   = color.NRGBA{0x1C, 0x21, 0x28, 0xFF}
	muted = color.NRGBA{0x57, 0x60, 0x6A, 0xFF}
	rule  = color.NRGBA{0xE1, 0xE4, 0xE8, 0xFF}
)

// tone is the colour of a strategy's name and figures.
func tone(contender bool) color.NRGBA {
	if contender {
		return ink
	}
	return muted
}

// hues are Okabe and Ito's colour-blind-safe set, with grey for its black and
// without its yellow, so that each shows on both white and black. The families
// that most workloads share keep theirs from run to run. Other strategies borrow
// from the top, so that the usual winners are the last to share.
var hues = []struct {
	colour color.NRGBA
	family string
}{
	{color.NRGBA{0x8C, 0x8C, 0x8C, 0xFF}, "naive"},
	{color.NRGBA{0xD5, 0x5E, 0x00, 0xFF}, "function"},
	{color.NRGBA{0x56, 0xB4, 0xE9, 0xFF}, "eval"},
	{color.NRGBA{0xCC, 0x79, 0xA7, 0xFF}, "lua-once"},
	{color.NRGBA{0x00, 0x9E, 0x73, 0xFF}, "native"},
	{color.NRGBA{0xE6, 0x9F, 0x00, 0xFF}, "watch"},
	{color.NRGBA{0x00, 0x72, 0xB2, 0xFF}, "lua"},
}

// markers tell apart the strategies that have to share a hue.
var markers = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}}

// Palette gives each strategy's name one look, in every workload and chart of a run.
type Palette map[string]look

// look indexes hues and markers.
type look struct{ hue, marker int }

// NewPalette gives each name the hue that clashes least with its rivals'.
func NewPalette(analyses []*analysis.Analysis) Palette {
	p := Palette{}
	for i, hue := range hues {
		p[hue.family] = look{hue: i}
	}
	for _, a := range analyses {
		for _, s := range a.Matrix {
			if _, taken := p[s.Strategy.Name]; !taken {
				p[s.Strategy.Name] = p.freest(s.Strategy.Name, analyses)
			}
		}
	}
	return p
}

func (p Palette) freest(name string, analyses []*analysis.Analysis) look {
	clashes := make([]int, len(hues))
	taken := map[look]bool{}
	for _, a := range analyses {
		own := a.Safety(name)
		if own == nil {
			continue
		}
		for _, rival := range a.Matrix {
			if l, ok := p[rival.Strategy.Name]; ok {
				taken[l] = true
				clashes[l.hue]++
				if rival.Level == own.Level { // their curves share a panel
					clashes[l.hue] += len(a.Matrix)
				}
			}
		}
	}
	l := look{hue: slices.Index(clashes, slices.Min(clashes))}
	for taken[l] {
		l.marker++
	}
	return l
}

// Colour returns a strategy's colour, as CSS writes it.
func (p Palette) Colour(strategy string) string { return hex(p[strategy].colour()) }

func (l look) colour() color.NRGBA { return hues[l.hue].colour }

// tint is the colour, seen through.
func (l look) tint() color.NRGBA {
	tint := l.colour()
	tint.A = 0x28
	return tint
}

// stroke is dashed for a strategy that cannot win.
func (l look) stroke(contender bool) draw.LineStyle {
	if contender {
		return draw.LineStyle{Color: l.colour(), Width: 2}
	}
	return draw.LineStyle{Color: l.colour(), Width: 1.3, Dashes: []vg.Length{4, 2.5}}
}

func (l look) glyph() draw.GlyphStyle {
	return draw.GlyphStyle{Color: l.colour(), Radius: 3.3, Shape: markers[l.marker%len(markers)]}
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B) }
