// Package charts draws a run's goodput, latency and scaling with gonum/plot,
// as SVG and PNG from the same code.
package charts

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
)

// Kind says what a chart shows.
type Kind string

// The kinds of chart. They go into the names of files.
const (
	Goodput     Kind = "goodput"
	Histograms  Kind = "histograms"
	Percentiles Kind = "percentiles"
	Scaling     Kind = "scaling"
)

// Chart is one figure of a run.
type Chart struct {
	Kind Kind
	// Group is what the chart compares. It is nil for a chart that spans groups: Scaling, or Goodput by server.
	Group *analysis.Group
	// Title says what is drawn, and Caption at which setting and how to read it.
	Title, Caption string

	// name tells the chart's files from those of the workload's other charts.
	name    string
	drawing drawing
}

// drawing is a chart without its title.
type drawing interface {
	height(Width) vg.Length
	draw(draw.Canvas)
}

// Of returns a workload's charts. Of a sweep, the first and the last setting are
// drawn in detail, and the scaling curves cover the rest.
func Of(a *analysis.Analysis, palette Palette) ([]Chart, error) {
	var all []Chart
	var drawn []*analysis.Group
	for _, group := range detailed(a) {
		c := comparison{a, group, palette}
		latency, err := c.latency()
		if err != nil {
			return nil, err
		}
		switch servers := a.AcrossServers(group); {
		case len(servers) == 1:
			all = append(all, c.goodput())
		case !slices.Contains(drawn, group):
			all = append(all, c.goodputByServer(servers))
			drawn = append(drawn, servers...)
		}
		all = append(all, latency...)
	}
	return append(all, scaling(a, palette)...), nil
}

// detailed picks the two ends of the plain load, and the last setting of each injected hazard, each on every server.
func detailed(a *analysis.Analysis) []*analysis.Group {
	var picked []*analysis.Group
	for _, hazard := range history.Hazards() {
		groups := slices.DeleteFunc(slices.Concat(a.Groups, a.Injected), func(g *analysis.Group) bool {
			return g.Hazard != hazard || len(blocks(g.Entries)) == 0
		})
		if len(groups) > 1 && hazard == history.Contention {
			picked = append(picked, groups[0])
		}
		if len(groups) > 0 {
			picked = append(picked, groups[len(groups)-1])
		}
	}
	picked = lo.Uniq(lo.FlatMap(picked, func(g *analysis.Group, _ int) []*analysis.Group { return a.AcrossServers(g) }))
	return lo.Filter(picked, func(g *analysis.Group, _ int) bool { return len(blocks(g.Entries)) > 0 })
}

// comparison draws the charts of one group.
type comparison struct {
	analysis *analysis.Analysis
	group    *analysis.Group
	palette  Palette
}

func (c comparison) chart(kind Kind, subject, key string, d drawing) Chart {
	chart := Chart{
		Kind:    kind,
		Group:   c.group,
		Title:   c.analysis.Workload.Name + ": " + subject,
		Caption: c.group.Load() + ". " + key,
		name:    string(kind) + " " + c.group.Along(c.analysis.Swept()),
		drawing: d,
	}
	if hazard := c.group.Hazard; hazard != history.Contention {
		chart.Title += fmt.Sprintf(", with %s injected", hazard)
		chart.name += " " + string(hazard)
	}
	return chart
}
