package workloads

import (
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of queue.
const (
	QueuePush history.Kind = iota
	QueueClaim
	QueueAck
	QueueReap
)

// The harms that are its own.
const (
	jobLost       = "job lost"
	givenTwice    = "given twice"
	givenAfterAck = "given after its ack"
	neverPushed   = "never pushed"
)

// The variants of a queue.
const (
	reaped    history.Variant = "reaped"
	ackSilent history.Variant = "ack_silent"
)

func queue() *Workload {
	return &Workload{
		Name:    "queue",
		Summary: "a work queue: no job is lost, given to two workers within one lease, or given out after its ack",
		Unit:    "jobs",
		Ops: []OpSpec{
			{Name: "push", Arg: Unique, Supplies: true},
			{Name: "claim", Arg: Lease, Hold: BeginsHold, Afresh: true, Decides: true, Yields: true},
			{Name: "ack", Arg: Held, Hold: EndsHold},
			{Name: "reap", Optional: true, Sweeps: true},
		},
		ArgName: "job",
		Variants: []Variant{
			{Name: reaped, Says: "A lapsed claim comes back once reap has run.", Shows: func(t Trial) bool { return t.Do(Action{Client: 1, Op: "reap"})[0].Outcome != history.Failed }},
			{Name: ReapedTwice, Says: "It takes two reaps, of which the first only marks the job.", Shows: needsTwoReaps},
			{Name: ackSilent, Says: "An ack does not say whether it came in time.", Shows: func(t Trial) bool { return t.Silent("ack") }},
		},
		Model: func(rules history.Rules, _ []history.Op) checker.Judge {
			return &checker.Parts[jobState]{Model: jobModel(rules), Split: splitByJob}
		},
		Audit:   auditQueue,
		Traffic: queueTraffic,
		Drain:   drainQueue,
	}
}

func needsTwoReaps(t Trial) bool {
	lease := t.Terms().Lease
	claim := func(client int) Action { return Action{Client: client, Op: "claim", Arg: lease.Milliseconds()} }
	reap := Action{Client: 2, Op: "reap"}
	ops := t.Do(Action{Client: 1, Op: "push"}, claim(1), Action{Wait: lease + 2*time.Second}, reap, claim(2), reap, claim(2))
	return ops[1].Outcome == history.OK && ops[3].Outcome == history.Refused && ops[5].Outcome == history.OK
}

// Sweeps is how often the sweeping operation must be done for a lapsed hold to come back.
func Sweeps(variants history.Variants) int {
	if variants.Has(ReapedTwice) {
		return 2
	}
	return 1
}

// queueTraffic pushes a job and works on one, which is seldom the same.
func queueTraffic(c Client, p Params) {
	const reapOneIn = 16
	key := c.Pick()
	c.Do(key, QueuePush, 0)
	if c.Rand().IntN(reapOneIn) == 0 {
		c.Do(key, QueueReap, 0)
	}
	if c.Do(key, QueueClaim, p.Lease.Milliseconds()) != history.OK {
		return
	}
	c.Pause(p.Hold)
	if c.Do(key, QueueAck, 0) == history.OK {
		c.Score()
	}
}

// drainQueue reaps before each claim, since a reaper may fetch only a few at a time.
func drainQueue(p Params, do func(kind history.Kind, arg int64) history.Outcome) {
	for {
		for range Sweeps(p.Variants) {
			do(QueueReap, 0)
		}
		if do(QueueClaim, p.Lease.Milliseconds()) != history.OK {
			return
		}
		do(QueueAck, 0)
	}
}
