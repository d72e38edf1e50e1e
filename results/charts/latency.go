package charts

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// distributions holds the latency of each measured entry of a group.
type distributions map[*analysis.Entry]*results.Histogram

// latency draws the group's histograms and percentile curves, if it timed anything.
func (c comparison) latency() ([]Chart, error) {
	var timed []*analysis.Entry
	all := distributions{}
	for _, e := range c.group.Entries {
		if !e.Measured() || e.Headline().Count == 0 {
			continue
		}
		histogram, err := e.Headline().Histogram()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name(), err)
		}
		timed = append(timed, e)
		all[e] = histogram
	}
	if len(timed) == 0 {
		return nil, nil
	}
	return []Chart{c.histograms(blocks(timed), all), c.percentiles(blocks(timed), all)}, nil
}

func (c comparison) histograms(blocks []block, all distributions) Chart {
	const binCount = 64
	low, high := time.Duration(math.MaxInt64), time.Duration(1)
	for e, histogram := range all {
		low, high = min(low, max(histogram.Percentile(0.1), 1)), max(high, e.Headline().Max)
	}
	x := logAxis(float64(low), float64(high), nanoseconds)
	x.label = felt(c.group) + " (log scale)"
	bins := map[*analysis.Entry][]results.Bin{}
	for e, histogram := range all {
		bins[e] = histogram.Bins(time.Duration(math.Ceil(x.min)), time.Duration(x.max), binCount)
	}
	key := "Each row is scaled to its own peak. The tall tick is the median; the short one is p99, given at the right."
	return c.chart(Histograms, "latency histograms", key, rows{
		blocks:    blocks,
		axis:      x,
		rowHeight: 30,
		figure:    func(e *analysis.Entry) string { return words.Duration(e.Headline().P99) },
		mark: func(f frame, e *analysis.Entry, bottom, top vg.Length) {
			bottom, top = bottom+4, top-2
			drawShape(f.area, c.palette[e.Strategy], e.Contender, skyline(f, bins[e], bottom, top))
			tick := func(at time.Duration, height vg.Length) {
				place := f.x(max(float64(at), x.min))
				f.area.StrokeLine2(draw.LineStyle{Color: tone(e.Contender), Width: 1.2}, place, bottom-2, place, bottom+height)
			}
			tick(e.Headline().P50, top-bottom)
			tick(e.Headline().P99, gap)
		},
	})
}

// skyline outlines the bins. One that is not empty is at least a pixel high, so that the tail shows.
func skyline(f frame, bins []results.Bin, bottom, top vg.Length) []vg.Point {
	var peak int64
	for _, bin := range bins {
		peak = max(peak, bin.Count)
	}
	var outline []vg.Point
	level := bottom
	step := func(at time.Duration, to vg.Length) {
		if to != level {
			x := f.x(float64(at))
			outline = append(outline, vg.Point{X: x, Y: level}, vg.Point{X: x, Y: to})
			level = to
		}
	}
	for _, bin := range bins {
		step(bin.From, bottom+vg.Length(math.Ceil(float64(top-bottom)*float64(bin.Count)/float64(max(peak, 1)))))
	}
	step(bins[len(bins)-1].To, bottom)
	return outline
}

// percentiles counts its horizontal axis in nines: p99 lies at 2.
func (c comparison) percentiles(blocks []block, all distributions) Chart {
	const mostNines, stepsANine = 4, 8
	median := math.Log10(2)
	x := axis{min: median, max: 2, label: "percentile", ticks: []plot.Tick{{Value: median, Label: "50"}}}
	var d curves
	for _, b := range blocks {
		p := panel{heading: b.heading, contender: b.contender}
		for _, e := range b.entries {
			// A curve ends where its operations run out.
			reach := max(median, min(mostNines, math.Log10(float64(e.Headline().Count))))
			x.max = max(x.max, reach)
			line := curve{name: e.Strategy, look: c.palette[e.Strategy]}
			for i := 2.0; len(line.points) == 0 || line.end().x < reach; i++ {
				nines := min(max(i/stepsANine, median), reach)
				line.points = append(line.points, exact(nines, float64(max(all[e].Percentile(percentile(nines)), 1))))
			}
			p.curves = append(p.curves, line)
		}
		d.panels = append(d.panels, p)
	}
	for nines := 1.0; nines <= x.max; nines++ {
		x.ticks = append(x.ticks, plot.Tick{Value: nines, Label: strconv.FormatFloat(percentile(nines), 'g', 6, 64)})
	}
	low, high := d.span()
	d.x, d.y = x, logAxis(low, high, nanoseconds)
	d.y.label = felt(c.group)
	return c.chart(Percentiles, felt(c.group)+" by percentile", "Lower is better. Both axes are logarithmic, which stretches the tail.", d)
}

func percentile(nines float64) float64 { return 100 - 100*math.Pow(10, -nines) }

// felt names the latency that a group's charts show.
func felt(g *analysis.Group) string {
	if slices.ContainsFunc(g.Entries, (*analysis.Entry).Waited) {
		return "wait to hold"
	}
	return "latency"
}
