package charts

import (
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// block is the strategies that are drawn together, under a heading that gives
// their standing. Only contenders are drawn solid, and they come first.
type block struct {
	heading   string
	contender bool
	entries   []*results.Entry
}

// blocks sorts the entries that were measured by their standing.
func blocks(entries []*results.Entry) []block {
	var all []block
	for _, e := range entries {
		if !e.Measured() {
			continue
		}
		heading := standing(e)
		i := slices.IndexFunc(all, func(b block) bool { return b.heading == heading })
		if i < 0 {
			i, all = len(all), append(all, block{heading: heading, contender: e.Contender})
		}
		all[i].entries = append(all[i].entries, e)
	}
	slices.SortStableFunc(all, func(a, b block) int { return a.order() - b.order() })
	return all
}

func (b block) order() int {
	switch {
	case b.contender:
		return 0
	case b.entries[0].Safety.Level != results.Unsafe:
		return 1
	}
	return 2
}

func standing(e *results.Entry) string {
	switch {
	case e.Contender && e.Hazard != history.Contention && e.Safety.Level == results.Safe:
		return "safe, and survives " + string(e.Hazard)
	case e.Contender && e.Safety.Level == results.Safe:
		return "safe under " + results.FormatList(history.Essential())
	case e.Contender:
		return e.Label()
	case e.Safety.Level == results.Unsafe:
		return "unsafe, so not ranked"
	case e.Safety.Under(e.Hazard).Verdict == checker.Violation:
		return "fails under " + string(e.Hazard) + ", so not ranked"
	case e.Verdict == checker.Pass && e.Goodput == 0:
		return "no goodput, so not ranked"
	}
	return e.Label() + ", not ranked"
}
