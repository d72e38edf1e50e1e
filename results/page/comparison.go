package page

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/charts"
	"github.com/atombench/atombench/results/internal/prose"
)

// comparison is a group with its charts, if it has any.
type comparison struct {
	*analysis.Group
	Chapter          *chapter
	Goodput, Latency []figure
}

// figure is a chart, drawn for a desktop and for a phone.
type figure struct {
	Title, Caption string
	Wide, Narrow   template.HTML
}

func (c *chapter) addComparisons() error {
	all, err := charts.Of(c.Analysis, c.palette)
	if err != nil {
		return err
	}
	goodput, latency := map[*analysis.Group][]figure{}, map[*analysis.Group][]figure{}
	for _, chart := range all {
		f, err := newFigure(chart)
		if err != nil {
			return err
		}
		switch chart.Kind {
		case charts.Goodput:
			goodput[chart.Group] = append(goodput[chart.Group], f)
		case charts.Histograms, charts.Percentiles:
			latency[chart.Group] = append(latency[chart.Group], f)
		case charts.Scaling:
			c.Scaling = append(c.Scaling, f)
		}
	}
	c.ByServer = goodput[nil]
	for _, g := range slices.Concat(c.Groups, c.Injected) {
		if compared := (comparison{g, c, goodput[g], latency[g]}); len(compared.Goodput)+len(compared.Latency) > 0 {
			c.Drawn = append(c.Drawn, compared)
		} else {
			c.Listed = append(c.Listed, compared)
		}
	}
	return nil
}

func newFigure(chart charts.Chart) (figure, error) {
	wide, err := chart.Inline(charts.Wide)
	if err != nil {
		return figure{}, err
	}
	narrow, err := chart.Inline(charts.Narrow)
	// The chart library escapes all text that it draws.
	return figure{chart.Title, chart.Caption, template.HTML(wide), template.HTML(narrow)}, err
}

func (c *chapter) HasLatency() bool {
	return slices.ContainsFunc(c.Drawn, func(c comparison) bool { return len(c.Latency) > 0 })
}

func (c comparison) Injected() bool { return c.Hazard != history.Contention }

// Load words the comparison's setting and hazard.
func (c comparison) Load() string {
	if c.Injected() {
		return fmt.Sprintf("%s injected: %s", c.Hazard, c.Group.Load())
	}
	return c.Group.Load()
}

func (c comparison) contenders() []*analysis.Entry {
	return c.Where(func(e *analysis.Entry) bool { return e.Contender })
}

func (c comparison) Measured() []*analysis.Entry { return c.Where((*analysis.Entry).Measured) }

// Counted lists the measured entries whose costs are recorded.
func (c comparison) Counted() []*analysis.Entry {
	return c.Where(func(e *analysis.Entry) bool { return e.Measured() && e.Counted() })
}

// Waits lists the entries whose clients waited to hold something.
func (c comparison) Waits() []*analysis.Entry { return c.Where((*analysis.Entry).Waited) }

// GoodputStory says how far apart the contenders lie, and what the others broke.
func (c comparison) GoodputStory() []string {
	story := []string{"No strategy can be ranked here."}
	if contenders := c.contenders(); len(contenders) > 0 {
		first, last := contenders[0], contenders[len(contenders)-1]
		story[0] = fmt.Sprintf("%s reached %s %s a second.", first.Strategy, words.Number(first.Goodput), c.Chapter.Workload.Unit)
		if !last.Front && c.RepeatsNeeded == 0 {
			story = append(story, fmt.Sprintf("The last of the %d ranked strategies, %s, reached %s of that.", len(contenders), last.Strategy, words.Percent(last.Relative)))
			if last.RoundTripsPerOp >= first.RoundTripsPerOp+0.5 {
				story = append(story, fmt.Sprintf("It took %s round trips an operation, where %s took %s.",
					words.Number(last.RoundTripsPerOp), first.Strategy, words.Number(first.RoundTripsPerOp)))
			}
		}
	}
	var wrong []string
	for _, e := range c.Entries {
		if e.Verdict == checker.Violation {
			wrong = append(wrong, fmt.Sprintf("%s (%s)", e.Strategy, cmp.Or(prose.Damage(e.Damage), e.Harm, string(e.Verdict))))
		}
	}
	if len(wrong) > 0 {
		story = append(story, "This load caught "+words.List(wrong)+".")
	}
	return story
}

// LatencyStory gives the range of the contenders' tails. It may be empty.
func (c comparison) LatencyStory() string {
	contenders := c.contenders()
	if len(contenders) < 2 {
		return ""
	}
	byTail := func(a, b *analysis.Entry) int { return cmp.Compare(a.Headline().P99, b.Headline().P99) }
	shortest, longest := slices.MinFunc(contenders, byTail), slices.MaxFunc(contenders, byTail)
	return fmt.Sprintf("Among the ranked strategies, p99 %sran from %s (%s) to %s (%s).", lo.Ternary(shortest.Waited(), "of the wait to hold ", ""),
		words.Duration(shortest.Headline().P99), shortest.Strategy, words.Duration(longest.Headline().P99), longest.Strategy)
}

// Operations lists the kinds of operation that have a latency of their own, where there are several.
func (c comparison) Operations() []string {
	kinds := lo.Assign(lo.Map(c.Entries, func(e *analysis.Entry, _ int) map[string]results.Latency { return e.LatencyByOp })...)
	if len(kinds) < 2 {
		return nil
	}
	return slices.Sorted(maps.Keys(kinds))
}
