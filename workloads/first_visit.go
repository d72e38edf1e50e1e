package workloads

import (
	"fmt"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Visit is the one operation of first-visit.
const Visit history.Kind = 0

const duplicate = "duplicate"

func firstVisit() *Workload {
	return &Workload{
		Name:    "first-visit",
		Summary: "de-duplication: exactly one caller is told that it came first",
		Unit:    "decisions",
		Ops:     []OpSpec{{Name: "visit", Decides: true}},
		Model:   func(history.Rules, []history.Op) checker.Judge { return visitModel },
		Audit:   auditVisits,
		Traffic: func(c Client, _ Params) {
			const visitsPerKey = 16
			key := c.Pick()
			if key.Arrival >= visitsPerKey-1 {
				c.Replace(key)
			}
			decide(c, key, Visit)
		},
	}
}

var visitModel = &checker.Model[bool]{
	Step: func(seen bool, op *history.Op, _ int) (bool, bool) {
		return true, seen == (op.Outcome == history.Refused)
	},
	Describe: func(seen bool) string {
		if seen {
			return "visited"
		}
		return "never visited"
	},
	Explain: func(seen bool, op *history.Op) (string, string) {
		if seen {
			return duplicate, fmt.Sprintf("client %d was told that it came first to a key already visited: a duplicate", op.Client)
		}
		return turnedAway, fmt.Sprintf("client %d was turned away from a key that nobody had been admitted to", op.Client)
	},
	Interchangeable: func(*history.Op) bool { return true },
}

func auditVisits(_ history.Rules, ops []history.Op) *checker.Finding {
	var firsts []*history.Op
	for i := range ops {
		if ops[i].Outcome == history.OK {
			firsts = append(firsts, &ops[i])
		}
	}
	if len(firsts) < 2 {
		return nil
	}
	return &checker.Finding{
		Harm: duplicate, Evidence: firsts[:2], Damage: []checker.Damage{{Count: int64(len(firsts) - 1), What: "duplicates admitted"}},
		Sentence: fmt.Sprintf("%d callers were each told that they came first: duplicates", len(firsts)),
	}
}
