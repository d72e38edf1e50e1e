package workloads_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/workloads"
)

// wholeQueue is every job of a small history, by number.
type wholeQueue [24]struct {
	pushed, acked, perhapsAcked bool
	worker                      int32
	// A claim ends between from and until, which are 0 before the first. back is set once a reap must have seen that.
	from, until int64
	back        bool
}

// wholeQueueModel says the rules of queue in the plainest way, which only suits a handful of operations.
func wholeQueueModel(rules history.Rules, ops []history.Op) checker.Judge {
	const tolerance = int64(5 * time.Millisecond)
	needsReap := rules.Variants.Has("reaped") || slices.ContainsFunc(ops, func(op history.Op) bool { return op.Kind == workloads.QueueReap })
	step := func(q wholeQueue, op *history.Op, choice int) (wholeQueue, bool) {
		number := op.Arg
		switch {
		case op.Kind == workloads.QueueClaim && op.Outcome == history.Unknown:
			number = int64(choice)
		case choice > 0:
			return q, false
		case op.Kind == workloads.QueueReap:
			for i := range q {
				q[i].back = q[i].back || op.Outcome.Answered() && q[i].until < op.Call
			}
			return q, true
		case op.Kind == workloads.QueueClaim && op.Outcome == history.Refused:
			for _, job := range q {
				hidden := job.until != 0 && (op.Call <= job.until || needsReap && !job.back)
				if job.pushed && !job.acked && !job.perhapsAcked && !hidden {
					return q, false
				}
			}
			return q, true
		case op.Kind == workloads.QueueClaim:
			number = op.Value
		}
		if number < 0 {
			return q, false
		}
		job := &q[number]
		inTime := job.until != 0 && job.worker == op.Client && op.Return < job.from
		switch {
		case op.Outcome == history.Refused:
			return q, op.Kind == workloads.QueuePush || !inTime || job.acked || job.perhapsAcked
		case op.Kind == workloads.QueuePush:
			job.pushed = true
		case op.Kind == workloads.QueueClaim:
			legal, lease := job.pushed && !job.acked && op.Return >= job.from, op.Arg*int64(time.Millisecond)
			job.until, job.back = min(op.Return, history.Never/2)+lease+tolerance, false
			if op.Outcome == history.OK {
				job.worker, job.from, job.perhapsAcked = op.Client, op.Call+lease-tolerance, false
			}
			return q, legal
		case rules.Variants.Has("ack_silent") && !inTime:
			job.perhapsAcked = true
		default:
			job.acked = true
		}
		return q, true
	}
	model := &checker.Model[wholeQueue]{Step: step}
	if slices.ContainsFunc(ops, func(op history.Op) bool { return op.Outcome == history.Unknown }) {
		model.Choices = len(wholeQueue{})
	}
	return model
}

// Judging job by job asks less of a refusal than one order of everything does, but only where operations overlap.
func TestQueueAgreesWithAWholeQueue(t *testing.T) {
	t.Parallel()
	w := find(t, "queue")
	whole := *w
	whole.Model, whole.Audit = wholeQueueModel, nil
	r := rand.New(rand.NewPCG(historytest.Seed(), 1))
	harms := map[string]int{}
	for range historytest.Cases() {
		shape := historytest.SmallShape(r, w.Name)
		if r.IntN(2) == 0 {
			shape.Clients, shape.Unknown, shape.Tick = 1, 0, 0
		}
		h := historytest.Simulate(r, shape)
		historytest.Damage(r, h)
		want, got := checkSoon(t, &whole, h, true), checkSoon(t, w, h, false)
		harms[got.Harm]++
		switch {
		case got.Verdict == checker.Violation && want.Verdict == checker.Pass:
			// An unknown claim's lease has no end in the whole queue, so it excuses refusals for ever.
			if shape.Unknown == 0 || got.Harm != "job lost" && got.Harm != "turned away" {
				t.Fatalf("accused of %s:\n%s", got.Explanation, historytest.Text(h))
			}
		case got.Verdict == checker.Pass && want.Verdict == checker.Violation && oneAtATime(h.Ops):
			t.Fatalf("a false pass:\n%s", historytest.Text(h))
		}
	}
	if harms["job lost"] == 0 || harms["turned away"] == 0 || harms[""] == 0 {
		t.Errorf("the cases are one-sided: %v", harms)
	}
}

func oneAtATime(byCall []history.Op) bool {
	for i := 1; i < len(byCall); i++ {
		if byCall[i].Call <= byCall[i-1].Return {
			return false
		}
	}
	return true
}

func TestQueueVerdicts(t *testing.T) {
	const (
		queue   = `"workload": "queue"`
		claimed = "1 push 7 1 2 ok; 2 claim 100 10 11 ok 7;"
	)
	checkVerdicts(t, []verdictCase{
		{"a lapsed claim comes back", queue, claimed + "3 claim 100 50 51 refused; 3 claim 100 120 121 ok 7; 3 ack 7 122 123 ok; 2 ack 7 124 125 refused; 2 claim 100 900 901 refused", "pass"},
		{"in any order", queue, "1 push 7 1 2 ok; 1 push 8 3 4 ok; 2 claim 100 10 11 ok 8; 3 claim 100 12 13 ok 7", "pass"},
		{"a job for two", queue, claimed + "3 claim 100 50 51 ok 7", "given twice"},
		{"a job after its ack", queue, claimed + "2 ack 7 200 201 ok; 3 claim 100 202 203 ok 7", "given after its ack"},
		{"unless the ack was late and says nothing", queue + `, "ack_silent": true`, claimed + "2 ack 7 200 201 ok; 3 claim 100 202 203 ok 7", "pass"},
		{"an ack in time counts even so", queue + `, "ack_silent": true`, claimed + "2 ack 7 20 21 ok; 3 claim 100 202 203 ok 7", "given after its ack"},
		{"an ack refused in time", queue, claimed + "2 ack 7 20 21 refused", "wrong reply"},
		{"a job from nowhere", queue, "1 push 7 1 2 failed; 2 claim 100 10 11 ok 7", "never pushed"},
		{"a pushed job is lost", queue, "1 push 7 1 2 ok; 1 push 8 3 4 ok; 2 claim 100 10 11 refused", "job lost: 2 jobs lost"},
		{"a claimed job is lost", queue, claimed + "3 claim 100 120 121 refused", "job lost: 1 jobs lost"},
		{"a job is overlooked", queue, claimed + "3 claim 100 120 121 refused; 3 claim 100 122 123 ok 7", "turned away"},
		{"a reap that came too soon", queue, claimed + "3 reap 0 50 51 ok; 3 claim 100 120 121 refused", "pass"},
		{"a reap that missed it", queue, claimed + "3 reap 0 118 119 ok; 3 claim 100 120 121 refused", "job lost: 1 jobs lost"},
		{"one reap of two", queue + `, "reaped_twice": true`, claimed + "3 reap 0 118 119 ok; 3 claim 100 120 121 refused", "pass"},
		{"two reaps that missed it", queue + `, "reaped_twice": true`, claimed + "3 reap 0 118 119 ok; 3 reap 0 120 121 ok; 3 claim 100 122 123 refused", "job lost: 1 jobs lost"},
		{"an unknown claim may hide a job", queue, "1 push 7 1 2 ok; 2 claim 100 3 4 unknown; 3 claim 100 500 501 refused", "pass"},
		{"but not for two leases", queue, "1 push 7 1 2 ok; 2 claim 100 3 4 unknown; 3 claim 100 5 6 refused; 3 claim 100 120 121 refused", "job lost: 1 jobs lost"},
		{"nor two jobs", queue, "1 push 7 1 2 ok; 1 push 8 1 2 ok; 2 claim 100 3 4 unknown; 3 claim 100 5 6 refused", "job lost: 1 jobs lost"},
		{"one number for two jobs", queue, claimed + "1 push 7 20 21 ok; 3 claim 100 50 51 ok 7", "undecided"},
	})
}
