package charts

import (
	"math"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/internal/words"
)

// axis is a range of values, and how to mark it.
type axis struct {
	min, max float64
	log      bool
	label    string
	ticks    []plot.Tick
}

// linearAxis runs from zero, so that lengths compare, to just past top.
func linearAxis(top float64, format func(float64) string) axis {
	a := axis{max: max(top, 1) * 1.02}
	step := roundNumbers(a.max/5, a.max)[0]
	for i := 0.0; i*step <= a.max; i++ {
		a.ticks = append(a.ticks, plot.Tick{Value: i * step, Label: format(i * step)})
	}
	return a
}

// logAxis covers low to high, which must be positive, with at least two marks.
func logAxis(low, high float64, format func(float64) string) axis {
	a := axis{min: low / 1.15, max: high * 1.15, log: true}
	for len(roundNumbers(a.min, a.max)) < 2 {
		a.min, a.max = a.min/1.15, a.max*1.15
	}
	values := roundNumbers(a.min, a.max)
	const mostMarks = 7
	for _, v := range values {
		if exponent := math.Log10(v); len(values) <= mostMarks || math.Abs(exponent-math.Round(exponent)) < 0.01 {
			a.ticks = append(a.ticks, plot.Tick{Value: v, Label: format(v)})
		}
	}
	return a
}

// roundNumbers lists 1, 2 and 5 times the powers of ten from low to high.
func roundNumbers(low, high float64) []float64 {
	var numbers []float64
	for e := int(math.Floor(math.Log10(low))); math.Pow10(e) <= high; e++ {
		for _, digit := range []float64{1, 2, 5} {
			if v := digit * math.Pow10(e); low <= v && v <= high {
				numbers = append(numbers, v)
			}
		}
	}
	return numbers
}

// compact keeps the labels of an axis short: "20k".
func compact(value float64) string {
	switch {
	case value >= 1e6:
		return words.Number(value/1e6) + "M"
	case value >= 1e3:
		return words.Number(value/1e3) + "k"
	}
	return words.Number(value)
}

func nanoseconds(value float64) string { return words.Duration(time.Duration(value)) }

func (a axis) applyTo(target *plot.Axis) {
	target.Min, target.Max = a.min, a.max
	if a.log {
		target.Scale = plot.LogScale{}
	}
	target.Width, target.Tick.Length, target.Padding = 0, 0, gap*3/4
	target.Tick.Marker = plot.ConstantTicks(a.ticks)
	target.Tick.Label.Font, target.Tick.Label.Color = plain(muted).Font, muted
	target.Label.Text, target.Label.Padding = a.label, gap/2
	target.Label.TextStyle.Font, target.Label.TextStyle.Color = plain(muted).Font, muted
}

// frame is a pair of drawn axes, ready for data.
type frame struct {
	plot *plot.Plot
	// area is the part of the canvas between the axes.
	area draw.Canvas
}

// drawFrame draws the axes and their grid.
func drawFrame(c draw.Canvas, x, y axis) frame {
	p := plot.New()
	p.BackgroundColor = nil
	x.applyTo(&p.X)
	y.applyTo(&p.Y)
	p.X.Tick.Marker = plot.ConstantTicks(uncrowded(x.ticks, frame{p, p.DataCanvas(c)}))

	grid := plotter.NewGrid()
	grid.Vertical = draw.LineStyle{Color: rule, Width: 1}
	grid.Horizontal = grid.Vertical
	p.Add(grid)
	p.Draw(c)
	return frame{p, p.DataCanvas(c)}
}

// uncrowded drops each mark of the horizontal axis whose label would run into the one before.
func uncrowded(ticks []plot.Tick, f frame) []plot.Tick {
	var kept []plot.Tick
	free := vg.Length(math.Inf(-1))
	for _, tick := range ticks {
		half := textWidth(tick.Label, plain(muted)) / 2
		if centre := f.x(tick.Value); centre-half >= free {
			kept = append(kept, tick)
			free = centre + half + gap
		}
	}
	return kept
}

func (f frame) x(value float64) vg.Length { return f.area.X(f.plot.X.Norm(value)) }

// y puts what lies below the axis, as zero does on a log scale, at its foot.
func (f frame) y(value float64) vg.Length { return f.area.Y(f.plot.Y.Norm(max(value, f.plot.Y.Min))) }
