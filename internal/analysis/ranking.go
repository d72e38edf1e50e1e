package analysis

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/stats"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

const (
	// TieMargin is how far two goodputs must lie apart before the difference matters.
	TieMargin = 0.05
	// groupAlpha is the chance of a false difference that a group's comparisons share.
	groupAlpha = 0.05
	// pairAlpha caps one comparison's part of it.
	pairAlpha = 0.01
)

// Group is the strategies of one workload under the same load.
type Group struct {
	Setting results.Setting
	Hazard  history.Hazard
	// Entries has the contenders first, the winner leading; then the others by goodput; then what did not run.
	Entries []*Entry
	// RepeatsNeeded is set where there were too few repeats for any lead to be significant.
	RepeatsNeeded int
	alpha         float64
}

// Entry is one strategy in a group.
type Entry struct {
	*results.Cell
	Safety *Safety
	// Contender means that it may be shown as a winner. An unsafe strategy never is one.
	Contender bool
	// Front marks the winner, and the contenders that are tied with it.
	Front bool
	// Relative is its goodput over the winner's, and 0 where there is no winner.
	Relative float64
	// Noise is how far the 95% interval of Relative reaches, as a share of it. It is 0 without paired slices.
	Noise float64
	// GoodputChange and TailChange word what an injected hazard cost it: "-12%", with "~" in front where that may be noise.
	GoodputChange, TailChange string
}

// Label is the entry's verdict for a reader. One that passed this load but is unsafe says so.
func (e *Entry) Label() string {
	switch {
	case e.Verdict != checker.Pass:
		return string(e.Verdict)
	case e.Outlives() && e.Safety.Level != Unsafe:
		return "outlives its lease"
	}
	return e.Safety.Label()
}

// Winner is the fastest contender, or nil.
func (g *Group) Winner() *Entry {
	if len(g.Entries) == 0 || !g.Entries[0].Contender {
		return nil
	}
	return g.Entries[0]
}

// Entry finds a strategy's entry, or returns nil.
func (g *Group) Entry(strategy string) *Entry {
	return lo.FindOrElse(g.Entries, nil, func(e *Entry) bool { return e.Strategy == strategy })
}

// Tied reports whether the repeats leave open which of two entries is faster.
// At a fixed rate, where equal goodput is the rule, p99 can still part them.
func (g *Group) Tied(a, b *Entry) bool {
	// With too few repeats for the test, everything would tie. Then only those that overlap do.
	alpha := max(g.alpha, stats.SmallestPValue(len(a.Repeats), len(b.Repeats))*(1+1e-9))
	return !goodputDiffers(a.Cell, b.Cell, alpha) && (g.Setting.Rate == 0 || !differ(a.Cell, b.Cell, results.P99, alpha))
}

// Ties lists each contender with the slower ones that it is tied with, unless an earlier list has them all.
func (g *Group) Ties() [][]string {
	contenders := g.Where(func(e *Entry) bool { return e.Contender })
	var ties [][]string
	for i, first := range contenders {
		tie := Names(slices.DeleteFunc(slices.Clone(contenders[i:]), func(e *Entry) bool { return !g.Tied(first, e) }))
		told := slices.ContainsFunc(ties, func(earlier []string) bool { return lo.Every(earlier, tie) })
		if len(tie) > 1 && !told {
			ties = append(ties, tie)
		}
	}
	return ties
}

// TiedForFastest names the contenders that are tied with the winner.
func (g *Group) TiedForFastest() []string {
	return Names(g.Where(func(e *Entry) bool { return e.Front && e != g.Winner() }))
}

func differ(a, b *results.Cell, measure func(results.Speed) float64, alpha float64) bool {
	x, y := a.Sample(measure), b.Sample(measure)
	low, high := min(stats.Median(x), stats.Median(y)), max(stats.Median(x), stats.Median(y))
	return high > low*(1+TieMargin) && stats.PValue(x, y) <= alpha
}

// Where lists some of the entries, in their order.
func (g *Group) Where(keep func(*Entry) bool) []*Entry {
	return slices.DeleteFunc(slices.Clone(g.Entries), func(e *Entry) bool { return !keep(e) })
}

func (g *Group) rank() {
	eligible := func(level Level) []*Entry {
		return g.Where(func(e *Entry) bool {
			return e.Safety.Level == level && e.Verdict == checker.Pass && e.Goodput > 0 && !e.Outlives() && e.Safety.Under(g.Hazard).Verdict == checker.Pass
		})
	}
	contenders := eligible(Safe)
	if len(contenders) == 0 {
		contenders = eligible(Unrefuted)
	}
	g.alpha = min(pairAlpha, groupAlpha/float64(max(1, len(contenders)-1)))
	for _, e := range contenders {
		e.Contender = true
		if needed := stats.RepeatsNeeded(g.alpha); len(contenders) > 1 && len(e.Repeats) < needed {
			g.RepeatsNeeded = needed
		}
	}
	g.sort(func(e *Entry) float64 { return e.Goodput })
	if len(contenders) == 0 {
		return
	}
	g.relate()
	g.sort(func(e *Entry) float64 { return e.Relative })
	if g.Setting.Rate > 0 {
		keptUp := 1
		for keptUp < len(contenders) && g.Entries[keptUp].Goodput*(1+TieMargin) >= g.Entries[0].Goodput {
			keptUp++
		}
		slices.SortStableFunc(g.Entries[:keptUp], func(a, b *Entry) int {
			return cmp.Compare(stats.Median(a.Sample(results.P99)), stats.Median(b.Sample(results.P99)))
		})
	}
	g.relate()
	for _, e := range g.Entries {
		e.Front = e == g.Winner() || (e.Contender && g.Tied(g.Winner(), e))
	}
}

func (g *Group) sort(speed func(*Entry) float64) {
	slices.SortStableFunc(g.Entries, func(a, b *Entry) int {
		return cmp.Or(trueFirst(a.Contender, b.Contender), trueFirst(a.Measured(), b.Measured()), cmp.Compare(speed(b), speed(a)))
	})
}

// relate sets every entry against the first.
func (g *Group) relate() {
	for _, e := range g.Entries {
		e.Relative, e.Noise = Relative(e.Cell, g.Entries[0].Cell)
	}
}

// Noise is how far off the ratio of a tie for the lead may be, where that is more than TieMargin. Otherwise it is 0.
func (g *Group) Noise() float64 {
	worst := lo.Max(lo.Map(g.Entries, func(e *Entry, _ int) float64 { return lo.Ternary(e.Front, e.Noise, 0) }))
	return lo.Ternary(worst > TieMargin && g.RepeatsNeeded == 0, worst, 0)
}

func trueFirst(a, b bool) int { return lo.Ternary(b, 1, 0) - lo.Ternary(a, 1, 0) }

// Names lists the entries' strategies.
func Names(entries []*Entry) []string {
	return lo.Map(entries, func(e *Entry, _ int) string { return e.Strategy })
}

// price sets each entry against the same load without the hazard.
func (g *Group) price(plain *Group) {
	for _, e := range g.Entries {
		if before := plain.Entry(e.Strategy); before != nil && before.Goodput > 0 && e.Measured() {
			doubt := func(sure bool) string { return lo.Ternary(sure, "", "~ ") }
			e.GoodputChange = doubt(goodputDiffers(before.Cell, e.Cell, g.alpha)) + words.Change(e.Goodput/before.Goodput)
			e.TailChange = doubt(differ(before.Cell, e.Cell, results.P99, g.alpha)) + words.Change(stats.Ratio(e.Latency.P99, before.Latency.P99))
		}
	}
}
