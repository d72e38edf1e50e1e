package checker

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/atombench/atombench/history"
)

// Parts judges a key whose operations fall into parts that do not affect each
// other, such as the life of each job in a queue. Each is a history of its own.
type Parts[S comparable] struct {
	Model *Model[S]
	// Split returns copies of the operations, part by part. A part that is already in a
	// legal order needs no search. An error says why the key cannot be judged.
	Split func(ops []Op) ([][]Op, error)
}

func (p *Parts[S]) guided(ctx context.Context, job keyJob) Result {
	return p.each(job, func(part keyJob) Result {
		if p.Model.legalAsGiven(part.ops) {
			return Result{Verdict: Pass}
		}
		return p.Model.guided(ctx, part.inOrderOfCall())
	})
}

func (p *Parts[S]) unaided(ctx context.Context, job keyJob) Result {
	return p.each(job, func(part keyJob) Result { return p.Model.unaided(ctx, part.inOrderOfCall()) })
}

// each judges the parts up to the first violation.
func (p *Parts[S]) each(job keyJob, judge func(part keyJob) Result) Result {
	parts, err := p.Split(job.ops)
	if err != nil {
		return undecided(err)
	}
	total := Result{Verdict: Pass}
	for i := 0; i < len(parts) && total.Verdict != Violation; i++ {
		job.ops = parts[i]
		if result := judge(job); result.Verdict != Pass {
			total = total.Join(result)
		}
	}
	return total
}

func (job keyJob) inOrderOfCall() keyJob {
	slices.SortStableFunc(job.ops, func(a, b Op) int { return cmp.Compare(a.Call, b.Call) })
	return job
}

// legalAsGiven reports whether every operation can have taken effect, one after the other.
func (m *Model[S]) legalAsGiven(ops []Op) bool {
	state, now := m.Init, int64(math.MinInt64)
	for i := range ops {
		op := &ops[i]
		next, _, legal := m.firstStep(state, op)
		if !legal || op.Return < now || op.Outcome == history.Failed {
			return false
		}
		state, now = next, max(now, op.Call)
	}
	return true
}
