package workloads

import (
	"fmt"
	"slices"
	"sort"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

func fixedWindow() *Workload {
	w := limiter(auditFixed)
	w.Name, w.Summary = "fixed-window", "a rate limiter whose window opens at the first hit and admits limit"
	w.Model, w.Resembles = fixedModel, []string{"sliding-window"}
	w.Variants = []Variant{{Name: followsClock, Says: "Its windows follow the clock, and do not open at the first hit."}}
	return w
}

type openWindow struct {
	// count is 0 before the first hit.
	count int64
	ending
	// opened is the earliest that the window can have opened, and notBefore the same for as long as it binds.
	opened, notBefore int64
}

// The two ways in which a hit can be admitted.
const (
	joinsWindow = iota
	opensWindow
)

// opening finds how early a window can have opened. Code that opens it in one step and counts in
// another may see others take all its room in between, so the opener can be a hit that is refused.
type opening struct {
	rules history.Rules
	slack slack
	// slow are the refusals that lasted long enough to matter, in order of call. Each has the latest return so far.
	slow []ending
}

func newOpening(rules history.Rules, ops []history.Op) *opening {
	o := &opening{rules: rules, slack: slackOf(rules)}
	latest := int64(longAgo)
	for i := range ops {
		if op := &ops[i]; op.Outcome == history.Refused && op.Return-op.Call > int64(o.slack.early) {
			latest = max(latest, op.Return)
			o.slow = append(o.slow, ending{from: op.Call, until: latest})
		}
	}
	return o
}

// endOf is the ending of the window whose first admission is op, and which cannot have opened before a time.
func (o *opening) endOf(op *history.Op, earliest int64) ending {
	opener := *op
	if i := sort.Search(len(o.slow), func(i int) bool { return o.slow[i].until >= op.Call }); i < len(o.slow) {
		opener.Call = min(op.Call, o.slow[i].from)
	}
	return o.slack.endAfter(&opener, earliest, o.rules.Window)
}

func fixedModel(rules history.Rules, ops []history.Op) checker.Judge {
	if rules.Variants.Has(followsClock) {
		return alignedModel(rules)
	}
	window, callerClock := newOpening(rules, ops), rules.Variants.Has(CallerClock)
	return &checker.Model[openWindow]{
		Init:    openWindow{opened: longAgo, notBefore: longAgo},
		Choices: 2,
		Step: func(s openWindow, op *history.Op, choice int) (openWindow, bool) {
			switch {
			case isTTL(op):
				return s, true
			case op.Outcome == history.Refused:
				return s, s.count == rules.Limit && s.mayBeLive(op)
			case s.count == 0:
				s.count, s.ending = 1, window.endOf(op, longAgo)
				return s, choice == opensWindow
			case choice == opensWindow:
				next := openWindow{count: 1, opened: s.from, notBefore: stillBinding(max(s.notBefore, s.from), op)}
				if callerClock {
					next.opened = longAgo
				}
				next.ending = window.endOf(op, next.opened)
				return next, s.mayBeOver(op)
			}
			next := openWindow{count: s.count + 1, ending: s.ending, opened: s.opened, notBefore: stillBinding(s.notBefore, op)}
			// A hit whose interval spans the opener's could as well have been the opener, and allows more.
			if own := window.endOf(op, s.opened); own.spans(s.ending) {
				next.ending = own
			}
			return next, s.count < rules.Limit && s.mayBeLive(op)
		},
		NotBefore: func(s openWindow) int64 { return s.notBefore },
		Describe:  func(s openWindow) string { return fmt.Sprintf("%d of %d admitted", s.count, rules.Limit) },
		Explain: func(s openWindow, op *history.Op) (string, string) {
			if op.Outcome == history.Refused && s.count == rules.Limit {
				return stuck, fmt.Sprintf("client %d was turned away after the window had ended: the limit did not reset", op.Client)
			}
			return explainHit(rules, op)
		},
		Observes: isTTL,
		// A hit that returned before the window can have ended belongs to it, so their order does not matter.
		Outlook: func(s openWindow, op *history.Op) checker.Outlook {
			switch {
			case isTTL(op) || op.Outcome == history.Refused || s.count == 0 || s.mayBeOver(op):
				return checker.Open
			case s.count == rules.Limit:
				return checker.Doomed
			}
			return checker.Forced
		},
	}
}

func auditFixed(rules history.Rules, admitted []*history.Op, ops []history.Op) *checker.Finding {
	if rules.Variants.Has(followsClock) {
		return nil
	}
	returns := sortedTimes(admitted, func(op *history.Op) int64 { return op.Return })
	if finding := auditWindows(newOpening(rules, ops), admitted, returns); finding != nil {
		return finding
	}
	// What returned before the earliest possible opener was called belongs to an earlier window.
	opener, over := 0, 0
	return auditRoom(rules, admitted, ops, func(refusal *history.Op) int {
		for opener < len(admitted) && !endOf(admitted[opener], rules.Window, rules).mayBeLive(refusal) {
			opener++
		}
		for over < len(returns) && (opener == len(admitted) || returns[over] < admitted[opener].Call) {
			over++
		}
		return over
	})
}

// auditWindows finds more admissions than the windows can hold, even if each opened as early as it can have.
func auditWindows(window *opening, admitted []*history.Op, returns []int64) *checker.Finding {
	rules := window.rules
	var windows, worst, worstWindows int64
	end := ending{from: longAgo}
	// A hit that lasted a whole window, as an unknown does, may have opened an extra one at any time.
	for _, op := range admitted {
		if window.endOf(op, longAgo).mayBeOver(op) {
			windows++
		}
	}
	var opener *history.Op
	for _, op := range admitted {
		own := window.endOf(op, longAgo)
		if own.mayBeOver(op) || !end.mayBeOver(op) {
			continue
		}
		end, windows = own, windows+1
		before, _ := slices.BinarySearch(returns, end.from)
		if rules.Limit <= int64(before)/windows && int64(before)-windows*rules.Limit > worst {
			worst, worstWindows, opener = int64(before)-windows*rules.Limit, windows, op
		}
	}
	if worst == 0 {
		return nil
	}
	// The evidence is the last window's earliest possible opener, and its last few admissions.
	end = window.endOf(opener, longAgo)
	inside := slices.DeleteFunc(slices.Clone(admitted), func(op *history.Op) bool { return end.mayBeOver(op) || op == opener })
	return &checker.Finding{
		Harm: overLimit, Evidence: append([]*history.Op{opener}, inside[max(len(inside)-5, 0):]...), Damage: []checker.Damage{{Count: worst, What: hitsOverLimit}},
		Sentence: fmt.Sprintf("%d hits were admitted in the time of %d windows, over the limit of %d each", worst+worstWindows*rules.Limit, worstWindows, rules.Limit),
	}
}
