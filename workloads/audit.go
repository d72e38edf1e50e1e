package workloads

import (
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

func mayHaveApplied(op *history.Op) bool {
	return op.Outcome == history.OK || op.Outcome == history.Unknown
}

// lastValued is the last operation called, of these kinds, whose reply has a value.
func lastValued(ops []history.Op, kinds ...history.Kind) *history.Op {
	for i := range slices.Backward(ops) {
		if ops[i].HasValue && slices.Contains(kinds, ops[i].Kind) {
			return &ops[i]
		}
	}
	return nil
}

// auditExpiry finds a key that was left with no expiry.
func auditExpiry(ops []history.Op, ttl history.Kind, sentence string) *checker.Finding {
	var last *history.Op
	for i := range ops {
		switch op := &ops[i]; {
		case op.Kind == ttl && op.HasValue && op.Value == -1:
			evidence := []*history.Op{op}
			if last != nil {
				evidence = []*history.Op{last, op}
			}
			return &checker.Finding{Harm: stuck, Sentence: sentence, Evidence: evidence, Damage: []checker.Damage{{Count: 1, What: "keys left with no expiry"}}}
		case op.Kind != ttl && mayHaveApplied(op):
			last = op
		}
	}
	return nil
}
