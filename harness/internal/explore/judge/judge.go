// Package judge gives the verdict on explored runs. Many schedules give the same
// history, so each distinct one is decided once, by porcupine with no hints.
package judge

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// Memory keeps verdicts by history, for all the strategies of a run. Its zero value is ready to use.
type Memory struct {
	mutex    sync.Mutex
	verdicts map[uint64]*checker.Result
}

// mostRemembered bounds the memory of a deep search.
const mostRemembered = 1 << 20

var seed = maphash.MakeSeed()

// Judge holds runs to one workload's rules.
type Judge struct {
	Workload *workloads.Workload
	Variants history.Variants
	// ClockOffset is added to the time at which a history starts.
	ClockOffset time.Duration
	// Real is set for runs on the real clock.
	Real   bool
	Memory *Memory
	// Reference is set for a workload with no model. Executor then runs its operations one at a time.
	Reference *Reference
	Executor  execute.Executor
	// InvariantsOnly spares those runs, for a search that has already found an outcome that none of them gives.
	InvariantsOnly bool
}

// History is the run's operations with the rules for them.
func (j Judge) History(run *execute.Run) *history.History {
	// Virtual time is exact, but a key lasts throughout the millisecond at which a count by time drops an entry.
	rules := history.Rules{Terms: run.Terms, Variants: j.Variants, Origin: run.Start.Add(j.ClockOffset).UnixNano(), Tolerance: time.Millisecond / 2}
	late := slices.ContainsFunc(run.Points, func(p schedule.Point) bool {
		return p.Taken.Kind == schedule.Late && p.Taken.Hazard == history.Contention
	})
	if j.Real || late {
		rules.Tolerance = 0
	}
	if late && j.Workload.Timed() {
		rules.Variants = rules.Variants.With(workloads.CallerClock)
	}
	if len(run.Renewals) > 0 {
		rules.Variants = rules.Variants.With(workloads.RenewSilent)
	}
	h := j.Workload.NewHistory(rules)
	h.Keys, h.Ops = []string{client.KeyMark}, slices.Concat(run.Ops, run.Renewals)
	for _, i := range run.Outvoted {
		// An acquire gives back the nodes that it took. Any other operation has had its effect on some of them.
		if op := &h.Ops[i]; j.Workload.Ops[op.Kind].Hold == workloads.BeginsHold {
			op.Outcome = history.Failed
		} else {
			op.Outcome, op.Return = history.Unknown, history.Never
		}
	}
	return h
}

// Verdict judges a run. An error in it, or a deadlock, keeps it from passing.
func (j Judge) Verdict(ctx context.Context, run *execute.Run) checker.Result {
	if j.Reference != nil {
		return j.bySerialRuns(ctx, run)
	}
	result := j.Decide(ctx, j.History(run))
	switch {
	case result.Verdict == checker.Violation && run.Unaged:
		return run.NotTested()
	case result.Verdict == checker.Violation:
		return j.reworded(ctx, run, result)
	case run.Fault != nil:
		return faulted(run)
	case result.Verdict != checker.Pass || len(run.Alone) == 0:
		return result
	}
	// Giving up is always legal in a history, so a strategy that deadlocks would pass every check. But an operation
	// that gives up with nobody else at work has no contention to blame. Unless a refusal would have been right, that is no pass.
	refusals := j.History(run)
	for _, i := range run.Alone {
		op := &refusals.Ops[i]
		op.Outcome = history.Refused
		if op.Return == history.Never {
			op.Return = op.Call
		}
	}
	if run.NodeIsCut && j.Decide(ctx, refusals).Verdict == checker.Violation {
		op := &run.Ops[run.Alone[0]]
		return checker.Result{Verdict: checker.Violation, Harm: workloads.Unavailable, Explanation: fmt.Sprintf(
			"client %d's %s could not be served while one node was unreachable", op.Client, j.Workload.DescribeCall(op))}
	}
	if j.Decide(ctx, refusals).Verdict == checker.Violation {
		return j.deadlocked(run)
	}
	return result
}

func faulted(run *execute.Run) checker.Result {
	return checker.Result{Verdict: checker.Undecided, Explanation: "an error that no hazard explains: " + run.Fault.Error()}
}

func (j Judge) deadlocked(run *execute.Run) checker.Result {
	op := &run.Ops[run.Alone[len(run.Alone)-1]]
	return checker.Result{Verdict: checker.Undecided, Explanation: fmt.Sprintf(
		"client %d's %s gave up with nobody else at work, where it should have succeeded: it loops or is deadlocked", op.Client, j.Workload.DescribeCall(op))}
}

// reworded names the harm truly where a repeat was refused although the first try had taken effect.
// Taken at its word, that refusal can make what others then did look far worse than it was.
func (j Judge) reworded(ctx context.Context, run *execute.Run, result checker.Result) checker.Result {
	if run.Repeated < 0 || run.Ops[run.Repeated].Outcome != history.Refused {
		return result
	}
	h := j.History(run)
	h.Ops[run.Repeated].Outcome = history.OK
	if j.Decide(ctx, h).Verdict == checker.Pass {
		op := &run.Ops[run.Repeated]
		result.Harm, result.Damage = workloads.FalseRefusal, nil
		result.Explanation = fmt.Sprintf("client %d's %s took effect, but the client was told no", op.Client, j.Workload.DescribeCall(op))
	}
	return result
}

// Decide judges a history, which it may reorder.
func (j Judge) Decide(ctx context.Context, h *history.History) checker.Result {
	if len(h.Ops) == 0 {
		return checker.Result{Verdict: checker.Pass}
	}
	key := fingerprint(h)
	j.Memory.mutex.Lock()
	known := j.Memory.verdicts[key]
	j.Memory.mutex.Unlock()
	if known != nil {
		return *known
	}
	result := j.decide(ctx, h)
	if ctx.Err() == nil {
		j.Memory.keep(key, result)
	}
	return result
}

var passed = &checker.Result{Verdict: checker.Pass}

func (m *Memory) keep(key uint64, result checker.Result) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.verdicts == nil || len(m.verdicts) == mostRemembered {
		m.verdicts = map[uint64]*checker.Result{}
	}
	m.verdicts[key] = passed
	if result.Verdict != checker.Pass {
		m.verdicts[key] = &result
	}
}

func (j Judge) decide(ctx context.Context, h *history.History) checker.Result {
	// Porcupine alone takes minutes over hundreds of hits at a window's edge, any of which may lie on either side.
	// Only a limit in the hundreds makes a history this long, and then all but a few of its operations run one at a time.
	const longest = 1000
	if len(h.Ops) > longest {
		return j.Workload.Check(ctx, h, checker.Options{})
	}
	alone := j.Workload.Check(ctx, h, checker.Options{Unaided: true})
	if alone.Verdict != checker.Violation {
		return alone
	}
	// The verdict stands. Our own search is asked only for the words.
	if worded := j.Workload.Check(ctx, h, checker.Options{}); worded.Verdict == checker.Violation {
		return worded
	}
	return alone
}

func fingerprint(h *history.History) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	hash.WriteString(h.Workload)
	for _, variant := range h.Variants {
		hash.WriteString(" " + string(variant))
	}
	maphash.WriteComparable(&hash, [...]int64{h.Limit, int64(h.Window), h.Origin, int64(h.Tolerance)})
	for i := range h.Ops {
		maphash.WriteComparable(&hash, h.Ops[i])
	}
	return hash.Sum64()
}
