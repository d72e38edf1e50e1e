package charts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

// sweep is the groups that differ along one axis only.
type sweep struct {
	axis results.Axis
	// held words the other swept axes' settings.
	held   string
	groups []*results.Group
}

// scaling draws goodput and p99 along the axis with the most settings, once for
// each setting of the others, so that every cell is on one curve. Each other
// axis is drawn once, with the rest at their last setting.
func scaling(a *results.Analysis, palette Palette) []Chart {
	var byAxis [][]sweep
	for _, axis := range a.Swept() {
		if along := sweeps(a, axis); len(along) > 0 {
			byAxis = append(byAxis, along)
		}
	}
	slices.SortStableFunc(byAxis, func(a, b []sweep) int { return len(b[0].groups) - len(a[0].groups) })
	var all []Chart
	for i, along := range byAxis {
		if i > 0 {
			along = along[len(along)-1:]
		}
		for _, s := range along {
			all = append(all, s.goodput(a.Workload, palette), s.tail(a.Workload, palette))
		}
	}
	return all
}

func sweeps(a *results.Analysis, axis results.Axis) []sweep {
	others := slices.DeleteFunc(a.Swept(), func(other results.Axis) bool { return other == axis })
	var all []sweep
	for _, g := range a.Groups {
		if len(blocks(g.Entries)) == 0 {
			continue
		}
		held := g.Setting.Along(others)
		i := slices.IndexFunc(all, func(s sweep) bool { return s.held == held })
		if i < 0 {
			i, all = len(all), append(all, sweep{axis: axis, held: held})
		}
		all[i].groups = append(all[i].groups, g)
	}
	for _, s := range all {
		slices.SortStableFunc(s.groups, func(a, b *results.Group) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	}
	return slices.DeleteFunc(all, func(s sweep) bool { return len(s.groups) < 2 })
}

// rank orders the groups. A rate of 0 is full speed, so it comes last.
func (s sweep) rank(g *results.Group) int64 {
	if s.axis == results.Rate && g.Setting.Rate == 0 {
		return math.MaxInt64
	}
	return s.axis.Of(g.Setting)
}

func (s sweep) goodput(w results.Workload, palette Palette) Chart {
	d := s.curves(palette, func(e *results.Entry) point {
		low, high := interval(e)
		return point{y: e.Goodput, low: low, high: high}
	})
	low, high := d.span()
	d.y = linearAxis(high, compact)
	key := fmt.Sprintf("Median %s a second%s.", w.Unit, s.trend())
	// A linear axis would flatten every setting but the fastest.
	if slices.ContainsFunc(s.groups, func(g *results.Group) bool { return fastest(g) < high/10 }) {
		d.y = logAxis(low, high, compact)
		key += " The vertical scale is logarithmic."
	}
	return s.chart(w, "goodput", key, d)
}

// trend follows the two strategies that end up furthest apart. It may be empty.
func (s sweep) trend() string {
	first, last := s.groups[0], s.groups[len(s.groups)-1]
	var courses []string
	for _, end := range last.Entries {
		if start := first.Entry(end.Strategy); end.Contender && start != nil && start.Contender {
			courses = append(courses, fmt.Sprintf("%s goes from %s to %s", end.Strategy, results.FormatNumber(start.Goodput), results.FormatNumber(end.Goodput)))
		}
	}
	if len(courses) == 0 {
		return ""
	}
	if len(courses) > 2 {
		courses = []string{courses[0], courses[len(courses)-1]}
	}
	return ": " + results.FormatList(courses)
}

func fastest(g *results.Group) float64 {
	return slices.MaxFunc(g.Entries, func(a, b *results.Entry) int { return cmp.Compare(a.Goodput, b.Goodput) }).Goodput
}

func (s sweep) tail(w results.Workload, palette Palette) Chart {
	d := s.curves(palette, func(e *results.Entry) point { return exact(0, float64(e.Latency.P99)) })
	low, high := d.span()
	d.y = logAxis(low, high, nanoseconds)
	return s.chart(w, "p99 latency", "Lower is better. The vertical scale is logarithmic.", d)
}

func (s sweep) chart(w results.Workload, measure, key string, d curves) Chart {
	subject := fmt.Sprintf("%s by %s", measure, s.axis)
	if s.held != "" {
		subject += " (" + s.held + ")"
	}
	return Chart{Kind: Scaling, Title: w.Name + ": " + subject, Caption: key, name: subject, drawing: d}
}

// curves has a line for each strategy. One that contends at some settings only,
// being undecided at the others, has its points in two panels.
func (s sweep) curves(palette Palette, measure func(*results.Entry) point) curves {
	d := curves{x: s.horizontal(), marked: true}
	var entries []*results.Entry
	place := map[*results.Cell]float64{}
	for i, g := range s.groups {
		for _, e := range g.Entries {
			shown := *e
			// Goodput that falls to zero is not ranked, but is part of the curve.
			shown.Contender = e.Verdict == checker.Pass && s.contends(e.Strategy)
			entries, place[e.Cell] = append(entries, &shown), d.x.ticks[i].Value
		}
	}
	for _, b := range blocks(entries) {
		p := panel{heading: b.heading, contender: b.contender}
		for _, e := range b.entries {
			i := slices.IndexFunc(p.curves, func(c curve) bool { return c.name == e.Strategy })
			if i < 0 {
				i, p.curves = len(p.curves), append(p.curves, curve{name: e.Strategy, look: palette[e.Strategy]})
			}
			at := measure(e)
			at.x = place[e.Cell]
			p.curves[i].points = append(p.curves[i].points, at)
		}
		d.panels = append(d.panels, p)
	}
	return d
}

func (s sweep) contends(strategy string) bool {
	return slices.ContainsFunc(s.groups, func(g *results.Group) bool {
		e := g.Entry(strategy)
		return e != nil && e.Contender
	})
}

// horizontal has a tick for each group: on a log scale, or evenly spaced where one setting is zero.
func (s sweep) horizontal() axis {
	x := axis{log: !slices.ContainsFunc(s.groups, func(g *results.Group) bool { return s.axis.Of(g.Setting) == 0 })}
	for i, g := range s.groups {
		tick := plot.Tick{Value: float64(i), Label: s.label(g)}
		if x.log {
			tick.Value = float64(s.axis.Of(g.Setting))
		}
		x.ticks = append(x.ticks, tick)
	}
	x.min, x.max = x.ticks[0].Value, x.ticks[len(x.ticks)-1].Value
	x.label = string(s.axis) + " (not to scale)"
	if x.log {
		x.label = string(s.axis) + " (log scale)"
	}
	return x
}

func (s sweep) label(g *results.Group) string {
	switch value := s.axis.Of(g.Setting); {
	case value == 0 && s.axis == results.Rate:
		return "full"
	case value > 0 && s.axis == results.RTT:
		return nanoseconds(float64(value))
	case value < 10_000:
		return results.FormatCount(value)
	default:
		return compact(float64(value))
	}
}
