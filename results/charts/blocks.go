package charts

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
)

// block is the strategies that are drawn together, under a heading that gives
// their standing. Only contenders are drawn solid, and they come first.
type block struct {
	heading   string
	contender bool
	entries   []*analysis.Entry
}

// blocks sorts the entries that were measured by their standing.
func blocks(entries []*analysis.Entry) []block {
	measured := lo.Filter(entries, func(e *analysis.Entry, _ int) bool { return e.Measured() })
	all := lo.Map(lo.PartitionBy(measured, standing), func(alike []*analysis.Entry, _ int) block {
		return block{heading: standing(alike[0]), contender: alike[0].Contender, entries: alike}
	})
	slices.SortStableFunc(all, func(a, b block) int { return a.order() - b.order() })
	return all
}

func (b block) order() int {
	switch {
	case b.contender:
		return 0
	case b.entries[0].Safety.Level != analysis.Unsafe:
		return 1
	}
	return 2
}

func standing(e *analysis.Entry) string {
	switch {
	case e.Contender && e.Hazard != history.Contention && e.Safety.Level == analysis.Safe:
		return "safe, and survives " + string(e.Hazard)
	case e.Contender && e.Safety.Level == analysis.Safe:
		return "safe under " + words.List(history.Essential())
	case e.Contender:
		return e.Label()
	case e.Safety.Level == analysis.Unsafe:
		return "unsafe, so not ranked"
	case e.Safety.Under(e.Hazard).Verdict == checker.Violation:
		return "fails under " + string(e.Hazard) + ", so not ranked"
	case e.Verdict == checker.Pass && e.Goodput == 0 && !e.Outlives():
		return "no goodput, so not ranked"
	}
	return e.Label() + ", not ranked"
}
