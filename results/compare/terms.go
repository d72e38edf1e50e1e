package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// judgeTerms tells of a strategy that has lost an operation, or passes on other terms than before, or with a new kind of caveat.
// Only a strict run fails for a caveat.
func (c *comparison) judgeTerms() {
	for _, old := range c.before.Strategies {
		subject := results.Subject{Workload: old.Workload, Strategy: old.Name}
		if lost := lo.Without(c.after.Strategy(subject).NotChecked, old.NotChecked...); len(lost) > 0 {
			message := fmt.Sprintf("%s now leaves out %s, which the old run tested.", subject.Name(), words.List(lost))
			c.Regressions = append(c.Regressions, Finding{Subject: subject, Kind: KindVanished, Message: message})
		}
		was, is := strings.Join(old.JudgedBy, " "), strings.Join(c.after.Strategy(subject).JudgedBy, " ")
		if was != is && is != "" {
			c.note("%s is now judged on other terms. %s%s", subject.Name(), is, lo.Ternary(was == "", "", " Before: "+was))
		}
	}
	for _, caveat := range c.after.Caveats {
		if slices.ContainsFunc(c.before.Caveats, func(old results.Caveat) bool { return old.Name() == caveat.Name() && old.Kind == caveat.Kind }) {
			continue
		}
		message := fmt.Sprintf("%s has a new caveat (%s): %s", caveat.Name(), caveat.Kind, caveat.Text)
		if c.after.Strict {
			c.Regressions = append(c.Regressions, Finding{Subject: results.Subject{Workload: caveat.Workload, Strategy: caveat.Strategy}, Kind: KindCaveat, Message: message})
		} else {
			c.Notes = append(c.Notes, message)
		}
	}
}
