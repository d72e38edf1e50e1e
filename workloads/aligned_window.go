package workloads

import (
	"fmt"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// followsClock is the variant of fixed-window whose windows start at whole multiples of their length.
const followsClock history.Variant = "follows_clock"

// clockWindow is the latest window with an admission, by its number since 1970.
type clockWindow struct{ number, count int64 }

// The windows that a hit can be admitted to: the current one, either of the next two that it overlaps, or the last.
const (
	sameWindow = iota
	nextWindow
	windowAfterNext
	lastWindow
)

func alignedModel(rules history.Rules) checker.Judge {
	// Whoever reads the clock, a boundary is never put off, so only the tolerance applies.
	tolerance := int64(slackOf(history.Rules{Tolerance: rules.Tolerance}).late)
	numberAt := func(time int64) int64 {
		return later(time, max(rules.Origin, 0)) / int64(rules.Window)
	}
	return &checker.Model[clockWindow]{
		Init:    clockWindow{number: longAgo},
		Choices: lastWindow + 1,
		Step: func(s clockWindow, op *history.Op, choice int) (clockWindow, bool) {
			first, last := numberAt(op.Call-tolerance), numberAt(later(op.Return, tolerance))
			inside := first <= s.number && s.number <= last
			switch {
			case isTTL(op):
				return s, true
			case op.Outcome == history.Refused:
				return s, inside && s.count == rules.Limit
			case choice == sameWindow:
				return clockWindow{number: s.number, count: s.count + 1}, inside && s.count < rules.Limit
			case choice == lastWindow:
				return clockWindow{number: last, count: 1}, last > s.number && op.Outcome == history.OK
			}
			number := max(first, s.number+1) + int64(choice-nextWindow)
			return clockWindow{number: number, count: 1}, number <= last
		},
		Describe: func(s clockWindow) string { return fmt.Sprintf("%d of %d admitted", s.count, rules.Limit) },
		Explain:  func(_ clockWindow, op *history.Op) (string, string) { return explainHit(rules, op) },
		Observes: isTTL,
		// A hit that lies wholly in the current window belongs to it, so their order does not matter.
		Outlook: func(s clockWindow, op *history.Op) checker.Outlook {
			switch last := numberAt(later(op.Return, tolerance)); {
			case isTTL(op) || last > s.number:
				return checker.Open
			case last < s.number, op.Outcome == history.OK && s.count == rules.Limit:
				return checker.Doomed
			case op.Outcome == history.OK:
				return checker.Forced
			}
			return checker.Open
		},
	}
}
