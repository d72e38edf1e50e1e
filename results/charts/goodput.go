package charts

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
)

func (c comparison) goodput() Chart {
	key, bars := c.bars(c.group.Entries)
	return c.chart(Goodput, "goodput", key, bars)
}

// goodputByServer has a block for each strategy, with a bar for each server.
func (c comparison) goodputByServer(groups analysis.Servers) Chart {
	entries := lo.Filter(groups.Entries(), func(e *analysis.Entry, _ int) bool { return e.Measured() })
	key, bars := c.bars(entries)
	bars.byServer = true
	bars.blocks = lo.Map(lo.PartitionBy(entries, func(e *analysis.Entry) string { return e.Strategy }), func(same []*analysis.Entry, _ int) block {
		return block{heading: same[0].Strategy + ": " + standing(same[0]), contender: same[0].Contender, entries: same}
	})
	slices.SortStableFunc(bars.blocks, func(a, b block) int { return a.order() - b.order() })
	chart := c.chart(Goodput, "goodput by server", key, bars)
	chart.Caption = groups.Load() + ". " + strings.Replace(key, "the winner and", "each server's winner and", 1)
	chart.name = strings.Replace(chart.name, c.group.Setting.Server, "by server", 1)
	chart.Group = nil
	return chart
}

// bars draws the entries' goodput. key says how to read it.
func (c comparison) bars(entries []*analysis.Entry) (key string, drawing rows) {
	key, top := "Bars are from one repeat, so they have no interval.", 0.0
	for _, e := range entries {
		_, high := interval(e)
		top = max(top, high)
		if e.GoodputInterval != nil {
			key = "Bars are medians of the repeats, and whiskers their confidence intervals."
		}
	}
	if c.group.Setting.Rate > 0 {
		key += " Those that kept up with the rate are ranked by p99."
	}
	switch {
	case c.group.RepeatsNeeded > 0:
		key += " There were too few repeats to name a winner."
	case c.group.Winner() != nil:
		key += " Bold marks the winner and whatever ties with it."
	}
	x := linearAxis(top, compact)
	x.label = c.analysis.Workload.Unit + " a second"
	return key, rows{
		blocks:    blocks(entries),
		axis:      x,
		rowHeight: 24,
		winners:   c.group.RepeatsNeeded == 0,
		figure:    func(e *analysis.Entry) string { return words.Number(e.Goodput) },
		mark:      c.drawBar,
	}
}

func (c comparison) drawBar(f frame, e *analysis.Entry, bottom, top vg.Length) {
	const inset, whiskerCap = 4.5, 3.5
	left, right, middle := f.x(0), f.x(e.Goodput), (bottom+top)/2
	bottom, top = bottom+inset, top-inset
	drawShape(f.area, c.palette[e.Strategy], e.Contender, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}, {X: left, Y: bottom}})
	if low, high := interval(e); low < high {
		whisker := draw.LineStyle{Color: tone(e.Contender), Width: 1.2}
		f.area.StrokeLine2(whisker, f.x(low), middle, f.x(high), middle)
		for _, end := range []vg.Length{f.x(low), f.x(high)} {
			f.area.StrokeLine2(whisker, end, middle-whiskerCap, end, middle+whiskerCap)
		}
	}
}

// drawShape leaves the shape hollow for a strategy that cannot win.
func drawShape(c draw.Canvas, l look, contender bool, outline []vg.Point) {
	if contender {
		c.FillPolygon(l.colour(), outline)
		return
	}
	c.FillPolygon(l.tint(), outline)
	c.StrokeLines(draw.LineStyle{Color: l.colour(), Width: 1}, outline)
}

// interval is the entry's interval of goodput, or else its goodput twice.
func interval(e *analysis.Entry) (low, high float64) {
	if e.GoodputInterval == nil {
		return e.Goodput, e.Goodput
	}
	return e.GoodputInterval.Low, e.GoodputInterval.High
}
