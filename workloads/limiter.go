package workloads

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of sliding-window and fixed-window.
const (
	LimiterHit history.Kind = iota
	LimiterTTL
)

const hitsOverLimit = "hits admitted over the limit"

// limiter is what the two rate limiters share. audit gets the hits that may have been admitted, and all operations.
func limiter(audit func(rules history.Rules, admitted []*history.Op, ops []history.Op) *checker.Finding) *Workload {
	return &Workload{
		Unit:    "decisions",
		Ops:     []OpSpec{{Name: "hit"}, {Name: TTL, Optional: true}},
		Closing: TTL,
		Limiter: true,
		Audit: func(rules history.Rules, ops []history.Op) *checker.Finding {
			if finding := auditExpiry(ops, LimiterTTL, "the limiter's key was left with no expiry: it is stuck for good"); finding != nil {
				return finding
			}
			if finding := auditLingering(rules, ops); finding != nil {
				return finding
			}
			var admitted []*history.Op
			for i := range ops {
				if op := &ops[i]; op.Kind == LimiterHit && mayHaveApplied(op) {
					admitted = append(admitted, op)
				}
			}
			return audit(rules, admitted, ops)
		},
		Traffic:   func(c Client, _ Params) { decide(c, c.Pick(), LimiterHit) },
		Scenarios: limiterScenarios,
	}
}

// auditLingering finds an expiry so far beyond the window that it is as good as none.
func auditLingering(rules history.Rules, ops []history.Op) *checker.Finding {
	const windows, month = 500, 30 * 24 * time.Hour
	for i := range ops {
		if op := &ops[i]; isTTL(op) && op.Value/windows > rules.WindowMS && op.Value > month.Milliseconds() {
			return &checker.Finding{Harm: leak, Evidence: []*history.Op{op}, Sentence: fmt.Sprintf(
				"the limiter's key is kept for %d windows, which is a leak: is its expiry in the wrong unit?", op.Value/rules.WindowMS)}
		}
	}
	return nil
}

// auditRoom finds refusals at times when fewer than limit admissions can have counted.
// past says how many of the admissions surely no longer did. It is asked in order of call.
func auditRoom(rules history.Rules, admitted []*history.Op, ops []history.Op, past func(refusal *history.Op) int) (finding *checker.Finding) {
	for i := range ops {
		op := &ops[i]
		if op.Kind != LimiterHit || op.Outcome != history.Refused {
			continue
		}
		over := past(op)
		if enough := int64(len(admitted)-over) >= rules.Limit; enough && admitted[over+int(rules.Limit)-1].Call <= op.Return {
			continue
		}
		if finding == nil {
			called := sort.Search(len(admitted), func(i int) bool { return admitted[i].Call > op.Return })
			finding = &checker.Finding{
				Harm: turnedAway, Evidence: append(slices.Clone(admitted[max(called-3, 0):called]), op), Damage: []checker.Damage{{What: "hits turned away"}},
				Sentence: fmt.Sprintf("client %d was turned away with at most %d of %d admitted in the window", op.Client, max(called-over, 0), rules.Limit),
			}
		}
		finding.Damage[0].Count++
	}
	return finding
}

// sortedTimes lists one time of each admission, in order.
func sortedTimes(admitted []*history.Op, timeOf func(*history.Op) int64) []int64 {
	times := make([]int64, len(admitted))
	for i, op := range admitted {
		times[i] = timeOf(op)
	}
	slices.Sort(times)
	return times
}

func isTTL(op *history.Op) bool { return op.Kind == LimiterTTL }

func limiterScenarios(p Params) []Scenario {
	hit := func(client int) Action { return Action{Client: client, Op: "hit"} }
	hits := func(n int) []Action { return slices.Repeat(steps(hit(1)), n) }
	limited := func(limit int64, parts ...[]Action) Scenario {
		return Scenario{Limit: limit, Before: slices.Concat(parts...)}
	}
	half := steps(wait(p.Window / 2))
	scenarios := []Scenario{
		{Limit: 1, Race: steps(hit(1), hit(2)), After: steps(hit(3))},
		{Limit: 2, Before: steps(hit(3)), Race: steps(hit(1), hit(2)), After: steps(hit(3))},
		{Limit: 3, Race: steps(hit(1), hit(2)), After: steps(hit(3), hit(3))},
		{Limit: 2, Race: steps(hit(1), hit(2), hit(3))},
		// With nobody else to set an expiry that a crash left out.
		{Limit: 2, Race: hits(2)},
		limited(3, hits(5)),
		// Compared as text, 2 is more than 10.
		limited(10, hits(12)),
	}
	for _, margin := range []Action{wait(-p.Early), wait(p.Late)} {
		whole, rest := steps(wait(p.Window+margin.Wait)), steps(wait(p.Window/2+margin.Wait))
		scenarios = append(scenarios,
			limited(2, hits(2), whole, hits(3)),
			// Refusals must neither count nor prolong a window.
			limited(2, hits(2), half, hits(2), rest, hits(3)),
			// Where sliding and fixed windows differ.
			limited(2, hits(1), half, hits(2), rest, hits(3), rest, hits(2)),
			limited(2, hits(1), steps(wait(p.Window+p.Late)), hits(2), whole, hits(3)))
	}
	return scenarios
}
