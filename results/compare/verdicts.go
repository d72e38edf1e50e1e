package compare

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// pair is a cell in both runs.
type pair struct{ before, after *results.Cell }

func (p pair) place() place { return place{p.after.Subject, &p.after.Setting} }

// judgeVerdicts returns the cells that passed in both runs, since only the speed of right answers matters.
func (c *comparison) judgeVerdicts() (passed []pair) {
	cells := c.after.CellsByKey()
	for i := range c.before.Cells {
		before := &c.before.Cells[i]
		after := cells[before.Key()]
		delete(cells, before.Key())
		switch at := (place{before.Subject, &before.Setting}); {
		case after == nil:
			c.vanished(at, before.Verdict)
		case after.Verdict == checker.Pass && after.CheckedOps == 0 && before.CheckedOps > 0:
			c.undecided("%s is said to pass, but its checked_ops is 0.", at)
		case after.Verdict == checker.Pass && !after.Measured() && before.Measured():
			c.undecided("%s is said to pass, but its ops is 0.", at)
		case after.Verdict == checker.Pass && before.Verdict == checker.Pass && after.Outlives() && !before.Outlives():
			c.Verdicts++
			c.regress(at, KindVerdict, fmt.Sprintf("%s now outlived the lease, and %s of them overlapped another.", words.Plural(after.Outlived, "hold"), words.Count(after.Overlapped)))
		case after.Verdict == checker.Violation && (before.Verdict == checker.Pass || before.Verdict == checker.Violation):
			c.judgeViolation(at, before, after)
		default:
			c.judge(at, before.Verdict, after.Result)
			if before.Verdict == checker.Pass && after.Verdict == checker.Pass {
				passed = append(passed, pair{before, after})
			}
		}
	}
	explorations := map[results.Subject]checker.Result{}
	for _, e := range c.after.Explorations {
		explorations[e.Subject] = e.Result
	}
	for _, before := range c.before.Explorations {
		switch after, found := explorations[before.Subject]; {
		case !found:
			c.vanished(place{Subject: before.Subject}, before.Verdict)
		case after.Verdict == checker.Violation && c.lostToContention(before.Subject):
			c.Verdicts++ // every hazard then fails with it, which is one regression and not seven
		case before.Verdict == checker.Violation && after.Verdict == checker.Violation:
			c.judgeHarms(place{Subject: before.Subject}, before.Subject, before.Harm, after.Harm)
		default:
			c.judge(place{Subject: before.Subject}, before.Verdict, after)
		}
		delete(explorations, before.Subject)
	}
	if len(cells)+len(explorations) > 0 {
		c.note("New, with nothing to compare to: %s and %s.", words.Plural(len(cells), "measurement"), words.Plural(len(explorations), "exploration"))
	}
	if standing := c.after.Standing(); len(standing.Broken) > 0 && len(c.Regressions) == 0 {
		c.note("The new run has broken claims that are no regression: %s", standing.Broken[0])
	}
	if c.Verdicts == 0 && len(c.Regressions)+len(c.Undecided) == 0 {
		c.undecided("No verdict could be compared: the old run skipped everything.")
	}
	return passed
}

// allowForMends makes a note of what a strategy now costs, where it keeps a claim that it used to break. The old figures were those of wrong code.
func (c *comparison) allowForMends() {
	costs := []Kind{KindRoundTrips, KindGoodput, KindP99, KindServerCPU, KindCommands}
	c.Regressions = slices.DeleteFunc(c.Regressions, func(f Finding) bool {
		mended, found := lo.Find(c.after.Explorations, func(is results.Exploration) bool {
			was, _ := exploration(c.before, is.Subject)
			return is.Name() == f.Name() && was.Verdict == checker.Violation && is.Verdict == checker.Pass && c.before.Claims(is.Subject)
		})
		if !found || !slices.Contains(costs, f.Kind) {
			return false
		}
		c.note("%s That does not fail the gate, since the old code broke its claim to survive %s.", f.Message, mended.Hazard)
		return true
	})
}

// lostToContention reports whether the strategy's exploration under contention has been found to have regressed.
func (c *comparison) lostToContention(subject results.Subject) bool {
	subject.Hazard = history.Contention
	return slices.ContainsFunc(c.Regressions, func(f Finding) bool { return f.Subject == subject && f.Setting == nil && f.Kind == KindVerdict })
}

// vanished blames nothing on a run that stopped early, which is undecided as a whole.
func (c *comparison) vanished(at place, was checker.Verdict) {
	if was != checker.Skipped && c.after.Stopped == "" {
		c.regress(at, KindVanished, "it is missing from the new run.")
	}
}

func (c *comparison) judge(at place, was checker.Verdict, is checker.Result) {
	if is.Verdict == checker.Skipped && c.after.Stopped != "" {
		return
	}
	claimed := c.after.Claims(at.Subject)
	change := "the verdict went from " + string(was) + " to " + string(is.Verdict)
	if is.Harm != "" {
		change += " (" + is.Harm + ")"
	}
	change += "."
	if is.Explanation != "" && is.Verdict != checker.Pass {
		change += " " + words.Sentence(is.Explanation)
	}
	if was != checker.Skipped {
		c.Verdicts++
	}
	switch {
	case was != checker.Skipped && is.Verdict == checker.Skipped:
		c.regress(at, KindVanished, change)
	case was != is.Verdict && checker.Worst(was, is.Verdict) == is.Verdict && (was != checker.Skipped || claimed):
		c.regress(at, KindVerdict, change)
	case is.Verdict == checker.Undecided && claimed:
		c.undecided("%s is undecided, and did not pass before either.", at)
	case was != is.Verdict:
		c.note("%s: %s", at, change)
	}
}

// judgeViolation judges a violation under load, which shows a rare race only by
// chance. One that the old run had reason to expect is no regression, but it
// never passes where it breaks a claim: two bugs can do the same harm.
func (c *comparison) judgeViolation(at place, before, after *results.Cell) {
	subject := after.ChargedSubject()
	claimed := c.before.Claims(subject) || c.after.Claims(subject)
	switch {
	case before.Verdict == checker.Violation && (before.Charged() == subject.Hazard || !claimed):
		c.judgeHarms(at, subject, before.Harm, after.Harm)
	case !c.expected(subject, after.Harm, claimed):
		c.judge(at, checker.Pass, after.Result)
	case claimed:
		c.Verdicts++
		c.undecided("%s now breaks its claim under load. Exploration found the same harm in the old run, so it may be the same bug or another.", at)
	default:
		c.Verdicts++
		c.note("%s showed a violation this time. That is no regression, since it was known not to survive %s, and load shows that only by chance.", at, subject.Hazard)
	}
}

// judgeHarms judges what is a violation in both runs.
func (c *comparison) judgeHarms(at place, subject results.Subject, was, is string) {
	c.Verdicts++
	if was != is && c.after.Claims(subject) {
		c.undecided("%s breaks its claim in both runs, but the harm went from %q to %q, so there may be a new bug.", at, was, is)
	}
}

// expected reports whether the old run foretold a harm under load: its exploration
// found one that has not been mended since, or with no exploration, nothing is claimed.
func (c *comparison) expected(subject results.Subject, harm string, claimed bool) bool {
	was, explored := exploration(c.before, subject)
	if !explored {
		return !claimed && slices.ContainsFunc(c.before.Strategies, func(s results.Strategy) bool {
			return s.Workload == subject.Workload && s.Name == subject.Strategy
		})
	}
	is, _ := exploration(c.after, subject)
	sameHarm := harm != "" && harm == was.Harm
	return was.Verdict == checker.Violation && is.Verdict != checker.Pass && (sameHarm || !claimed)
}

func exploration(run *results.Run, subject results.Subject) (found results.Exploration, explored bool) {
	return lo.Find(run.Explorations, func(e results.Exploration) bool { return e.Subject == subject && e.Verdict != checker.Skipped })
}
