// Package checker decides whether a history is linearizable under a model.
//
// Porcupine alone needs quadratic memory and often exponential time, so a
// search of our own proposes an order and porcupine confirms it. The package
// knows no workload and no network.
package checker

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/atombench/atombench/history"
)

// DefaultMemory is the budget where Options names none.
const DefaultMemory = 1 << 30

// Options say how to check. The budget of time is the context's.
type Options struct {
	// Unaided gives each key to porcupine alone, as a reference.
	Unaided bool
	// Memory bounds, in bytes, what a check may use beyond what grows in line with the history.
	Memory int64
}

// Spec is what a workload tells the checker. Each function gets one key's operations, in order of call.
type Spec struct {
	Model func(ops []Op) Judge
	// Audit finds what needs no search. It may be nil.
	Audit func(ops []Op) *Finding
	// Describe words an operation with its reply.
	Describe func(op *Op) string
}

// Finding is a failed audit, which is a violation by itself.
type Finding struct {
	Harm, Sentence string
	Damage         []Damage
	// Evidence is the few operations that show it, the culprit last.
	Evidence []*Op
}

// keyJob is the check of one key.
type keyJob struct {
	key      string
	ops      []Op
	describe func(op *Op) string
	memory   int64
	// brief is set when the verdict is known and only a counterexample is wanted.
	brief bool
}

var errMemory = errors.New("the check ran out of memory budget")

func undecided(cause error) Result {
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		return Result{Verdict: Undecided, Explanation: "the check ran out of time"}
	case errors.Is(cause, context.Canceled):
		return Result{Verdict: Undecided, Explanation: "the check was interrupted"}
	}
	return Result{Verdict: Undecided, Explanation: cause.Error()}
}

// Check judges each key of the history by itself, and returns the worst
// verdict. It sorts h.Ops in place, by key and call.
func Check(ctx context.Context, h *history.History, spec Spec, options Options) Result {
	keys := splitByKey(h.Ops)
	if len(keys) == 0 {
		return undecided(errors.New("the history is empty"))
	}
	workers := min(len(keys), runtime.GOMAXPROCS(0))
	memory := cmp.Or(options.Memory, DefaultMemory) / int64(workers)

	type keyResult struct {
		index int
		Result
	}
	var (
		mutex    sync.Mutex
		failures []keyResult
		// explained is the lowest index with a violation. Later keys need only their damage counted.
		explained atomic.Int64
	)
	explained.Store(int64(len(keys)))
	inParallel(workers, len(keys), func(i int) {
		sortByCall(keys[i])
		job := keyJob{key: h.Keys[keys[i][0].Key], ops: keys[i], describe: spec.Describe, memory: memory}
		result := checkKey(ctx, job, spec, options.Unaided, explained.Load() < int64(i))
		if result.Verdict == Pass {
			return
		}
		mutex.Lock()
		defer mutex.Unlock()
		failures = append(failures, keyResult{i, result})
		if result.Verdict == Violation {
			explained.Store(min(explained.Load(), int64(i)))
		}
	})
	slices.SortFunc(failures, func(a, b keyResult) int { return a.index - b.index })
	total := Result{Verdict: Pass}
	for _, failure := range failures {
		total = total.Join(failure.Result)
	}
	return total
}

func checkKey(ctx context.Context, job keyJob, spec Spec, unaided, auditOnly bool) Result {
	var audited Result
	if spec.Audit != nil {
		if finding := spec.Audit(job.ops); finding != nil {
			audited = finding.result(job)
		}
	}
	failed := audited.Verdict == Violation
	switch {
	case auditOnly, failed && unaided:
		return audited
	case ctx.Err() != nil:
		return audited.Join(undecided(ctx.Err()))
	case unaided:
		return spec.Model(job.ops).unaided(ctx, job)
	}
	job.brief = failed
	searched := spec.Model(job.ops).guided(ctx, job)
	if searched.Harm == audited.Harm {
		// The search shows the first clash, where an audit only sees totals.
		return searched.Join(audited)
	}
	return audited.Join(searched)
}

func (f *Finding) result(job keyJob) Result {
	example := job.show(f.Evidence)
	return Result{Verdict: Violation, Harm: f.Harm, Explanation: f.Sentence, Damage: f.Damage, Counterexample: example}
}

// inParallel calls do for 0 to n-1, starting them in that order.
func inParallel(workers, n int, do func(i int)) {
	var (
		next  atomic.Int64
		group sync.WaitGroup
	)
	work := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(int(i))
		}
	}
	for range min(workers, n) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
}
