package compare

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/results"
)

// gatherEvidence finds what shows each broken verdict in the new run. One schedule is enough for each strategy and harm.
func (c *comparison) gatherEvidence() {
	failures := lo.FlatMap(analysis.Of(c.after), func(a *analysis.Analysis, _ int) []analysis.Failure { return a.Failures() })
	for _, f := range failures {
		i := slices.IndexFunc(c.Regressions, func(r Finding) bool { return r.Kind == KindVerdict && r.shownBy(f) })
		if i < 0 {
			continue
		}
		if f.Exploration != nil {
			c.Regressions[i].Transcript, c.Regressions[i].Diagnosis = f.Exploration.Transcript, f.Exploration.Diagnosis
		}
		c.failures = append(c.failures, f)
	}
	c.failures = lo.UniqBy(c.failures, func(f analysis.Failure) string { return f.Name() + " " + f.Harm })
}

func (r Finding) shownBy(f analysis.Failure) bool {
	if f.Cell == nil {
		return r.Setting == nil && r.Subject == f.Subject
	}
	return r.Setting != nil && f.Cell.Key() == results.CellKey{Subject: r.Subject, Setting: *r.Setting}
}
