package workloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

func slidingWindow() *Workload {
	w := limiter(auditSliding)
	w.Name, w.Summary = "sliding-window", "a rate limiter: at most limit hits in any window, and none refused while there is room"
	w.Model, w.Resembles = slidingModel, []string{"fixed-window"}
	w.Variants = []Variant{{
		Name: RefusalsCount, Says: "Refused hits count towards the limit too.", Option: "refusals", On: "count", Off: "free", Asked: true,
	}, {
		Name: approximate, Option: "window", On: "approximate", Off: "exact",
		Says: "It is an approximate sliding window of two weighted counters. At worst it admits twice the limit in one window, " +
			"after a burst at the end of a counter's period, and it can refuse while there is room.",
	}}
	return w
}

// RefusalsCount is the variant in which a refused hit takes up room as an admitted one does.
const RefusalsCount history.Variant = "refusals_count"

func auditSliding(rules history.Rules, admitted []*history.Op, ops []history.Op) *checker.Finding {
	if rules.Variants.Has(approximate) {
		return auditApproximate(rules, ops)
	}
	if finding := auditCrowding(rules, admitted); finding != nil || rules.Variants.Has(RefusalsCount) {
		return finding
	}
	untils := sortedTimes(admitted, func(op *history.Op) int64 { return endOf(op, rules.Window, rules).until })
	over := 0
	return auditRoom(rules, admitted, ops, func(refusal *history.Op) int {
		for over < len(untils) && untils[over] < refusal.Call {
			over++
		}
		return over
	})
}

// admissions is the set of admitted hits. A decision needs only the limit-th latest of their endings.
type admissions struct {
	count int64
	// froms and untils hold the latest endings, at most limit of them.
	froms, untils latest
	// fingerprint identifies the set, where their layout depends on the order too.
	fingerprint uint64
}

func slidingModel(rules history.Rules, _ []history.Op) checker.Judge {
	if rules.Variants.Has(approximate) {
		return approximateModel(rules)
	}
	slack := slackOf(rules)
	refusalsCount, callerClock := rules.Variants.Has(RefusalsCount), rules.Variants.Has(CallerClock)
	return &checker.Model[admissions]{
		RefusalsAct: refusalsCount,
		Step: func(s admissions, op *history.Op, _ int) (admissions, bool) {
			full := s.count >= rules.Limit
			// earliest is when there was room for it, which its own window cannot have started before.
			earliest := int64(longAgo)
			switch {
			case isTTL(op):
				return s, true
			case op.Outcome == history.Refused:
				if legal := full && op.Call <= s.untils.least(); !legal || !refusalsCount {
					return s, legal
				}
			case !full, refusalsCount && op.Outcome == history.Unknown:
			case op.Return < s.froms.least():
				return s, false
			case !callerClock:
				earliest = s.froms.least()
			}
			end := slack.endAfter(op, earliest, rules.Window)
			return admissions{
				count: s.count + 1, froms: s.froms.with(end.from, full), untils: s.untils.with(end.until, full),
				fingerprint: s.fingerprint + fingerprintOf(end),
			}, true
		},
		Canonical: func(s admissions) admissions { return admissions{count: s.count, fingerprint: s.fingerprint} },
		Describe:  func(s admissions) string { return fmt.Sprint(s.count, " admitted so far") },
		Explain:   func(_ admissions, op *history.Op) (string, string) { return explainHit(rules, op) },
		Observes:  isTTL,
		// An unknown's admission has no upper end, so the oldest serves at least as well as any other.
		Interchangeable: func(op *history.Op) bool { return op.Outcome == history.Unknown },
	}
}

func explainHit(rules history.Rules, op *history.Op) (harm, sentence string) {
	if op.Outcome == history.Refused {
		return turnedAway, fmt.Sprintf("client %d was turned away while the window had room (limit %d)", op.Client, rules.Limit)
	}
	return overLimit, fmt.Sprintf("client %d was admitted to a window that was already full (limit %d)", op.Client, rules.Limit)
}

// auditCrowding finds more than limit admissions that surely lie within one window.
func auditCrowding(rules history.Rules, admitted []*history.Op) (finding *checker.Finding) {
	byReturn := make([]int, len(admitted))
	for i := range byReturn {
		byReturn[i] = i
	}
	slices.SortFunc(byReturn, func(a, b int) int { return cmp.Compare(admitted[a].Return, admitted[b].Return) })
	// inside marks those called no earlier than the first, that returned before its window can have ended.
	inside, count, returned := make([]bool, len(admitted)), int64(0), 0
	countedUntil := int64(longAgo)
	for first, op := range admitted {
		end := endOf(op, rules.Window, rules)
		for ; returned < len(byReturn) && !end.mayBeOver(admitted[byReturn[returned]]); returned++ {
			if i := byReturn[returned]; i >= first {
				inside[i], count = true, count+1
			}
		}
		if count > rules.Limit && op.Call >= countedUntil && inside[first] {
			if finding == nil {
				finding = &checker.Finding{
					Harm: overLimit, Evidence: crowd(admitted[first:], inside[first:], rules.Limit), Damage: []checker.Damage{{What: hitsOverLimit}},
					Sentence: fmt.Sprintf("%d hits were admitted within one window, over the limit of %d", count, rules.Limit),
				}
			}
			finding.Damage[0].Count += count - rules.Limit
			countedUntil = end.from
		}
		if inside[first] {
			count--
		}
	}
	return finding
}

// crowd picks the first few admissions of a window, and the one too many.
func crowd(admitted []*history.Op, inside []bool, limit int64) (evidence []*history.Op) {
	const shown = 5
	for i, place := 0, int64(0); place <= limit; i++ {
		if inside[i] {
			if place < shown || place == limit {
				evidence = append(evidence, admitted[i])
			}
			place++
		}
	}
	return evidence
}
