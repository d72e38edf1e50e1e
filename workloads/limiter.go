package workloads

import (
	"fmt"
	"slices"
	"sort"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of the rate limiters.
const (
	LimiterHit history.Kind = iota
	LimiterTTL
)

const (
	overLimit     = "over limit"
	hitsOverLimit = "hits admitted over the limit"
)

// limiter is what the two limiters with windows share. audit gets the hits that may have been admitted, and all operations.
func limiter(audit func(rules history.Rules, admitted []*history.Op, ops []history.Op) *checker.Finding) *Workload {
	return &Workload{
		Unit:    "decisions",
		Ops:     []OpSpec{{Name: "hit", Decides: true}, {Name: TTL, Optional: true}},
		Closing: TTL,
		Terms:   []history.Term{history.Limit, history.Window},
		Audit: func(rules history.Rules, ops []history.Op) *checker.Finding {
			stuck := stuckAudit{asks: LimiterHit, ttl: LimiterTTL, period: rules.Window, what: "window"}
			if finding := stuck.find(rules, ops); finding != nil && !rules.Variants.Has(RefusalsCount) {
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
		Traffic: func(c Client, _ Params) { decide(c, c.Pick(), LimiterHit) },
	}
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
				Sentence: fmt.Sprintf("client %d was turned away when the window had used only %d of its %d", op.Client, max(called-over, 0), rules.Limit),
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

func isAdmitted(op *history.Op) bool { return op.Kind == LimiterHit && op.Outcome == history.OK }

// admitsMore is the Enables of a limiter: only further admissions can explain a refusal.
func admitsMore(write, other *history.Op) bool {
	return isAdmitted(write) && other.Outcome == history.Refused
}

// auditAdmissions finds the hits that a model does not admit in order of return. That is a
// proof for a model in which an admission depends only on which others came before, and never gains by them.
func auditAdmissions[S comparable](model *checker.Model[S], admitted []*history.Op) (finding *checker.Finding) {
	state := model.Init
	for i, op := range byReturn(admitted) {
		if next, legal := model.Step(state, op, 0); legal {
			state = next
			continue
		}
		if finding == nil {
			finding = &checker.Finding{Evidence: lastFew(admitted[:i], op), Damage: []checker.Damage{{What: hitsOverLimit}}}
			finding.Harm, finding.Sentence = model.Explain(state, op)
		}
		finding.Damage[0].Count++
	}
	return finding
}

func isTTL(op *history.Op) bool { return op.Kind == LimiterTTL }
