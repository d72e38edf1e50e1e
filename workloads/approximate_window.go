package workloads

import (
	"cmp"
	"fmt"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// approximate is the variant of sliding-window that counts hits in periods that follow the clock. It takes the
// hits in the window to be those of this period, and as large a share of the last period's as the window still covers.
const approximate history.Variant = "approximate"

// periodCount is how many hits were surely counted in a period, and how many may have been. A list of them has the latest first.
type periodCount struct {
	number, surely, perhaps int64
	earlier                 *periodCount
}

func (p *periodCount) with(number, surely int64) *periodCount {
	if p == nil || p.number < number {
		return &periodCount{number: number, surely: surely, perhaps: 1, earlier: p}
	}
	next := *p
	if p.number == number {
		next.surely, next.perhaps = p.surely+surely, p.perhaps+1
	} else {
		next.earlier = p.earlier.with(number, surely)
	}
	return &next
}

func (p *periodCount) of(number int64) periodCount {
	for p != nil && p.number > number {
		p = p.earlier
	}
	if p == nil || p.number != number {
		return periodCount{}
	}
	return *p
}

type periodCounts struct {
	periods *periodCount
	// anywhere counts the hits that are unknown, or too slow to be given a period.
	anywhere int64
}

// periodsOf numbers the first and the last period that a hit may have been counted in.
func periodsOf(rules *history.Rules, op *history.Op) (first, last int64) {
	// Cutting a time to its millisecond never puts it into an earlier period, so an exact clock needs no tolerance.
	tolerance, origin := int64(cmp.Or(rules.Tolerance, usualTolerance).Truncate(time.Millisecond)), max(rules.Origin, 0)
	return later(op.Call-tolerance, origin) / int64(rules.Window), later(op.Return, origin+tolerance) / int64(rules.Window)
}

func auditApproximate(rules history.Rules, ops []history.Op) *checker.Finding {
	return auditAdmissions(approximateModel(rules), pick(ops, func(op *history.Op) bool {
		first, last := periodsOf(&rules, op)
		return isAdmitted(op) && first == last
	}))
}

func approximateModel(rules history.Rules) *checker.Model[periodCounts] {
	const mostPeriods = 3
	slack, window, refusalsCount := slackOf(rules), int64(rules.Window), rules.Variants.Has(RefusalsCount)
	// share is how much of the period before that one the window covers at a time.
	share := func(number, at int64) float64 {
		return min(max(float64((number+1)*window-max(rules.Origin, 0)-at)/float64(window), 0), 1)
	}
	// Whether the estimate is rounded up or down is left to the strategy.
	fits := func(s periodCounts, op *history.Op, number int64) bool {
		last, this := s.periods.of(number-1), s.periods.of(number)
		if op.Outcome == history.Refused {
			return float64(last.perhaps)*share(number, op.Call-int64(slack.late)) > float64(rules.Limit-1-this.perhaps-s.anywhere)
		}
		return float64(last.surely)*share(number, op.Return+int64(slack.early)) < float64(rules.Limit-this.surely)
	}
	return &checker.Model[periodCounts]{
		RefusalsAct: refusalsCount,
		Step: func(s periodCounts, op *history.Op, _ int) (periodCounts, bool) {
			first, last := periodsOf(&rules, op)
			next, counts := s, !isTTL(op) && (op.Outcome != history.Refused || refusalsCount)
			if isTTL(op) || last-first >= mostPeriods {
				if counts {
					next.anywhere++
				}
				return next, true
			}
			surely, legal := int64(0), false
			if first == last {
				surely = 1
			}
			for number := first; number <= last; number++ {
				legal = legal || fits(s, op, number)
				if counts {
					next.periods = next.periods.with(number, surely)
				}
			}
			return next, legal
		},
		// The counts follow from which hits have been placed.
		Canonical: func(periodCounts) periodCounts { return periodCounts{} },
		Explain: func(_ periodCounts, op *history.Op) (string, string) {
			harm, sentence := explainHit(rules, op)
			return harm, fmt.Sprint(sentence, ", even by the estimate of two weighted counters")
		},
		Observes:        isTTL,
		Enables:         admitsMore,
		Interchangeable: func(op *history.Op) bool { return op.Outcome == history.Unknown },
	}
}
