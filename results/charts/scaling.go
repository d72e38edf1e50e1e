package charts

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"
	"gonum.org/v1/plot"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// sweep is the groups that differ along one axis only.
type sweep struct {
	axis analysis.Axis
	// held words the other swept axes' settings.
	held   string
	groups []*analysis.Group
}

// scaling draws goodput and p99 along the axis with the most settings, once for
// each setting of the others, so that every cell is on one curve. Each other
// axis is drawn once, with the rest at their last setting.
func scaling(a *analysis.Analysis, palette Palette) []Chart {
	var byAxis [][]sweep
	for _, axis := range a.Swept() {
		if along := sweeps(a, axis); len(along) > 0 && axis != analysis.Server {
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

func sweeps(a *analysis.Analysis, axis analysis.Axis) []sweep {
	others := slices.DeleteFunc(a.Swept(), func(other analysis.Axis) bool { return other == axis })
	drawn := lo.Filter(a.Groups, func(g *analysis.Group, _ int) bool { return len(blocks(g.Entries)) > 0 })
	return lo.FilterMap(lo.PartitionBy(drawn, func(g *analysis.Group) string { return g.Along(others) }), func(groups []*analysis.Group, _ int) (sweep, bool) {
		s := sweep{axis: axis, held: groups[0].Along(others), groups: groups}
		slices.SortStableFunc(s.groups, func(a, b *analysis.Group) int { return cmp.Compare(s.rank(a), s.rank(b)) })
		return s, len(groups) > 1
	})
}

// rank orders the groups. A rate of 0 is full speed, so it comes last.
func (s sweep) rank(g *analysis.Group) int64 {
	if s.axis == analysis.Rate && g.Setting.Rate == 0 {
		return math.MaxInt64
	}
	return s.axis.Of(g.Setting)
}

func (s sweep) goodput(w results.Workload, palette Palette) Chart {
	d := s.curves(palette, func(e *analysis.Entry) point {
		low, high := interval(e)
		return point{y: e.Goodput, low: low, high: high}
	})
	low, high := d.span()
	d.y = linearAxis(high, compact)
	key := fmt.Sprintf("Median %s a second%s.", w.Unit, s.trend())
	// A linear axis would flatten every setting but the fastest.
	if slices.ContainsFunc(s.groups, func(g *analysis.Group) bool { return fastest(g) < high/10 }) {
		d.y = logAxis(low, high, compact)
		key += " The vertical scale is logarithmic."
	}
	d.y.label = w.Unit + " a second"
	return s.chart(w, "goodput", key, d)
}

// trend follows the two strategies that end up furthest apart. It may be empty.
func (s sweep) trend() string {
	first, last := s.groups[0], s.groups[len(s.groups)-1]
	var courses []string
	for _, end := range last.Entries {
		if start := first.Entry(end.Strategy); end.Contender && start != nil && start.Contender {
			courses = append(courses, fmt.Sprintf("%s goes from %s to %s", end.Strategy, words.Number(start.Goodput), words.Number(end.Goodput)))
		}
	}
	if len(courses) == 0 {
		return ""
	}
	if len(courses) > 2 {
		courses = []string{courses[0], courses[len(courses)-1]}
	}
	return ": " + words.List(courses)
}

func fastest(g *analysis.Group) float64 {
	return slices.MaxFunc(g.Entries, func(a, b *analysis.Entry) int { return cmp.Compare(a.Goodput, b.Goodput) }).Goodput
}

func (s sweep) tail(w results.Workload, palette Palette) Chart {
	d := s.curves(palette, func(e *analysis.Entry) point { return exact(0, float64(e.Headline().P99)) })
	low, high := d.span()
	d.y = logAxis(low, high, nanoseconds)
	d.y.label = "p99 " + felt(s.groups[0])
	return s.chart(w, "p99 latency", "Lower is better. The vertical scale is logarithmic.", d)
}

func (s sweep) chart(w results.Workload, measure, key string, d curves) Chart {
	subject := fmt.Sprintf("%s by %s", measure, s.axis)
	if s.held != "" {
		subject += " (" + s.held + ")"
	}
	return Chart{Kind: Scaling, Title: w.Name + ": " + subject, Caption: s.fixed() + key, name: subject, drawing: d}
}

// fixed words the settings that stay the same along the sweep, as a sentence. It may be empty.
func (s sweep) fixed() string {
	// Shared connections are part of the clients' label, and their number can stay as the clients' changes.
	split := func(g *analysis.Group) []string {
		return strings.Split(strings.Replace(g.Load(), " on ", ", ", 1), ", ")
	}
	parts := split(s.groups[0])
	for _, g := range s.groups {
		parts = lo.Filter(parts, func(part string, _ int) bool { return slices.Contains(split(g), part) })
	}
	if len(parts) == 0 {
		return ""
	}
	return "At " + strings.Join(parts, ", ") + ". "
}

// curves has a line for each strategy. One that contends at some settings only,
// being undecided at the others, has its points in two panels.
func (s sweep) curves(palette Palette, measure func(*analysis.Entry) point) curves {
	d := curves{x: s.horizontal(), marked: true}
	var entries []*analysis.Entry
	place := map[*results.Cell]float64{}
	for i, g := range s.groups {
		for _, e := range g.Entries {
			shown := *e
			// Goodput that falls to zero is not ranked, but is part of the curve.
			shown.Contender = e.Verdict == checker.Pass && !e.Outlives() && s.contends(e.Strategy)
			entries = append(entries, &shown)
			place[e.Cell] = d.x.ticks[i].Value
		}
	}
	for _, b := range blocks(entries) {
		p := panel{heading: b.heading, contender: b.contender}
		for _, e := range b.entries {
			i := slices.IndexFunc(p.curves, func(c curve) bool { return c.name == e.Strategy })
			if i < 0 {
				i = len(p.curves)
				p.curves = append(p.curves, curve{name: e.Strategy, look: palette[e.Strategy]})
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
	return slices.ContainsFunc(s.groups, func(g *analysis.Group) bool {
		e := g.Entry(strategy)
		return e != nil && e.Contender
	})
}

// horizontal has a tick for each group: on a log scale, or evenly spaced where one setting is zero.
func (s sweep) horizontal() axis {
	x := axis{log: !slices.ContainsFunc(s.groups, func(g *analysis.Group) bool { return s.axis.Of(g.Setting) == 0 })}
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

func (s sweep) label(g *analysis.Group) string {
	switch value := s.axis.Of(g.Setting); {
	case value == 0 && s.axis == analysis.Rate:
		return "full"
	case value > 0 && s.axis == analysis.RTT:
		return nanoseconds(float64(value))
	case value < 10_000:
		return words.Count(value)
	default:
		return compact(float64(value))
	}
}
