package results

import (
	"cmp"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

const (
	// tieMargin is how far two medians must lie apart before the difference matters.
	tieMargin = 0.05
	// groupAlpha is the chance of a false difference that a group's comparisons share.
	groupAlpha = 0.05
	// pairAlpha caps one comparison's part of it.
	pairAlpha = 0.01
)

// Group is the strategies of one workload under the same load.
type Group struct {
	Setting Setting
	Hazard  history.Hazard
	// Entries has the contenders first, the winner leading; then the others by goodput; then what did not run.
	Entries []*Entry
	// RepeatsNeeded is set where there were too few repeats for any lead to be significant.
	RepeatsNeeded int
	alpha         float64
}

// Entry is one strategy in a group.
type Entry struct {
	*Cell
	Safety *Safety
	// Contender means that it may be shown as a winner. An unsafe strategy never is one.
	Contender bool
	// Front marks the winner, and the contenders that are tied with it.
	Front bool
	// Relative is its goodput over the winner's, and 0 where there is no winner.
	Relative float64
	// Cost is what an injected hazard cost it, and nil under plain load.
	Cost *HazardCost
}

// Label is the entry's verdict for a reader. One that passed this load but is unsafe says so.
func (e *Entry) Label() string {
	if e.Verdict != checker.Pass {
		return string(e.Verdict)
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
	if i := slices.IndexFunc(g.Entries, func(e *Entry) bool { return e.Strategy == strategy }); i >= 0 {
		return g.Entries[i]
	}
	return nil
}

// Tied reports whether the repeats leave open which of two entries is faster.
// At a fixed rate, where equal goodput is the rule, p99 can still part them.
func (g *Group) Tied(a, b *Entry) bool {
	// With too few repeats for the test, everything would tie. Then only those that overlap do.
	alpha := max(g.alpha, SmallestPValue(len(a.Repeats), len(b.Repeats))*(1+1e-9))
	return !differ(a.Cell, b.Cell, Goodput, alpha) && (g.Setting.Rate == 0 || !differ(a.Cell, b.Cell, P99, alpha))
}

// Ties lists each contender with the slower ones that it is tied with, unless an earlier list has them all.
func (g *Group) Ties() [][]string {
	contenders := g.where(func(e *Entry) bool { return e.Contender })
	var ties [][]string
	for i, first := range contenders {
		tie := strategyNames(slices.DeleteFunc(slices.Clone(contenders[i:]), func(e *Entry) bool { return !g.Tied(first, e) }))
		told := slices.ContainsFunc(ties, func(earlier []string) bool {
			return !slices.ContainsFunc(tie, func(name string) bool { return !slices.Contains(earlier, name) })
		})
		if len(tie) > 1 && !told {
			ties = append(ties, tie)
		}
	}
	return ties
}

// TiedForFastest names the contenders that are tied with the winner.
func (g *Group) TiedForFastest() []string {
	return strategyNames(g.where(func(e *Entry) bool { return e.Front && e != g.Winner() }))
}

func differ(a, b *Cell, measure func(Speed) float64, alpha float64) bool {
	x, y := a.Sample(measure), b.Sample(measure)
	low, high := min(Median(x), Median(y)), max(Median(x), Median(y))
	return high > low*(1+tieMargin) && PValue(x, y) <= alpha
}

func (g *Group) where(keep func(*Entry) bool) []*Entry {
	return slices.DeleteFunc(slices.Clone(g.Entries), func(e *Entry) bool { return !keep(e) })
}

func (g *Group) rank() {
	eligible := func(level Level) []*Entry {
		return g.where(func(e *Entry) bool {
			return e.Safety.Level == level && e.Verdict == checker.Pass && e.Goodput > 0 && e.Safety.Under(g.Hazard).Verdict == checker.Pass
		})
	}
	contenders := eligible(Safe)
	if len(contenders) == 0 {
		contenders = eligible(Unrefuted)
	}
	g.alpha = min(pairAlpha, groupAlpha/float64(max(1, len(contenders)-1)))
	for _, e := range contenders {
		e.Contender = true
		if needed := RepeatsNeeded(g.alpha); len(contenders) > 1 && len(e.Repeats) < needed {
			g.RepeatsNeeded = needed
		}
	}
	slices.SortStableFunc(g.Entries, func(a, b *Entry) int {
		return cmp.Or(trueFirst(a.Contender, b.Contender), trueFirst(a.Measured(), b.Measured()), cmp.Compare(b.Goodput, a.Goodput))
	})
	if len(contenders) == 0 {
		return
	}
	if g.Setting.Rate > 0 {
		keptUp := 1
		for keptUp < len(contenders) && g.Entries[keptUp].Goodput*(1+tieMargin) >= g.Entries[0].Goodput {
			keptUp++
		}
		slices.SortStableFunc(g.Entries[:keptUp], func(a, b *Entry) int { return cmp.Compare(Median(a.Sample(P99)), Median(b.Sample(P99))) })
	}
	winner := g.Winner()
	for _, e := range g.Entries {
		e.Relative = e.Goodput / winner.Goodput
		e.Front = e == winner || (e.Contender && g.Tied(winner, e))
	}
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func strategyNames(entries []*Entry) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Strategy
	}
	return names
}

// HazardCost sets a cell with an injected hazard against the same cell without it.
type HazardCost struct {
	Plain         *Cell
	Goodput, Tail Change
}

// Change is a figure after over the figure before.
type Change struct {
	Ratio float64
	// Clear is false where the repeats cannot tell the change from noise.
	Clear bool
}

// String gives "-12%", with "~" in front where that may be noise.
func (c Change) String() string {
	if c.Clear {
		return FormatChange(c.Ratio)
	}
	return "~ " + FormatChange(c.Ratio)
}

// price gives each entry its Cost, in goodput and in p99.
func (g *Group) price(plain *Group) {
	for _, e := range g.Entries {
		if before := plain.Entry(e.Strategy); before != nil && before.Goodput > 0 && e.Measured() {
			e.Cost = &HazardCost{
				Plain:   before.Cell,
				Goodput: Change{e.Goodput / before.Goodput, differ(before.Cell, e.Cell, Goodput, g.alpha)},
				Tail:    Change{ratio(e.Latency.P99, before.Latency.P99), differ(before.Cell, e.Cell, P99, g.alpha)},
			}
		}
	}
}
