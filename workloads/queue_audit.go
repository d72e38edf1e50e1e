package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// queueAudit finds claims that were refused although a job was surely waiting throughout.
type queueAudit struct {
	slack slack
	// reapsNeeded is how many it takes for a lapsed claim to come back.
	reapsNeeded     int
	refusals, reaps firstToReturn
	// unknowns are the claims that may each have taken any one job, and longest is the longest of their leases.
	unknowns []*history.Op
	longest  time.Duration
}

// firstToReturn tells which operation returned first, of those called after a time.
type firstToReturn struct{ byCall, first []*history.Op }

func newFirstToReturn(byCall []*history.Op) firstToReturn {
	first := slices.Clone(byCall)
	for i := len(first) - 2; i >= 0; i-- {
		if first[i+1].Return < first[i].Return {
			first[i] = first[i+1]
		}
	}
	return firstToReturn{byCall: byCall, first: first}
}

// after is nil if there is none.
func (f firstToReturn) after(t int64) *history.Op {
	if i := sort.Search(len(f.byCall), func(i int) bool { return f.byCall[i].Call > t }); i < len(f.first) {
		return f.first[i]
	}
	return nil
}

// absence is a refusal that only an unknown claim of one job can explain.
type absence struct {
	job     int64
	refusal *history.Op
	// since is the push or claim after which the job should have been there.
	since *history.Op
	// forGood is set if the job is never heard of again.
	forGood bool
}

func auditQueue(rules history.Rules, ops []history.Op) *checker.Finding {
	claims := func(outcome history.Outcome) []*history.Op {
		return pick(ops, func(op *history.Op) bool { return op.Kind == QueueClaim && op.Outcome == outcome })
	}
	isReap := func(op history.Op) bool { return op.Kind == QueueReap }
	a := queueAudit{
		slack:    slackOf(rules),
		refusals: newFirstToReturn(claims(history.Refused)), unknowns: claims(history.Unknown),
		reaps: newFirstToReturn(pick(ops, func(op *history.Op) bool { return op.Kind == QueueReap && op.Outcome.Answered() })),
	}
	if len(a.refusals.byCall) == 0 {
		return nil
	}
	if rules.Variants.Has(reaped) || slices.ContainsFunc(ops, isReap) {
		a.reapsNeeded = Sweeps(rules.Variants)
	}
	for _, op := range a.unknowns {
		a.longest = max(a.longest, leaseOf(op))
	}
	var absences []absence
	for _, life := range livesOf(ops) {
		absences = a.appendAbsences(absences, life)
	}
	return a.judge(absences)
}

// reapedAfter is by when the reaps that the queue needs have surely been made after a time.
func (a *queueAudit) reapedAfter(t int64) int64 {
	for range a.reapsNeeded {
		reap := a.reaps.after(t)
		if reap == nil {
			return history.Never
		}
		t = reap.Return
	}
	return t
}

// refusedInTime reports whether an ack was refused that should not have been. That is the fault to show, since it may have taken effect.
func (a *queueAudit) refusedInTime(claim, ack *history.Op) bool {
	return claim.Kind == QueueClaim && claim.Client == ack.Client && claim.Return < ack.Call && !a.slack.endOf(claim, leaseOf(claim)).mayBeOver(ack)
}

// appendAbsences goes through the times at which a job was surely waiting: up to its first claim, between two, and after the last.
func (a *queueAudit) appendAbsences(absences []absence, life []history.Op) []absence {
	var since *history.Op
	from := int64(history.Never)
	waited := func(until int64) {
		for i := range life {
			if op := &life[i]; since != nil && op.Kind == QueueAck && op.Return >= since.Call && (mayHaveApplied(op) || a.refusedInTime(since, op)) {
				until = min(until, op.Call)
			}
		}
		// More absences than unknown claims prove no more.
		for range len(a.unknowns) + 1 {
			refusal := a.refusals.after(from)
			if refusal == nil || refusal.Return >= until {
				return
			}
			job, _ := jobOf(since)
			absences = append(absences, absence{job: job, refusal: refusal, since: since, forGood: until == history.Never})
			// A reaper may count the lease of a claim that was cut short from when it first sees the job.
			from = a.reapedAfter(later(a.reapedAfter(refusal.Return), int64(a.longest+a.slack.late)))
		}
	}
	lapsed := int64(longAgo)
	for i := range life {
		switch op := &life[i]; {
		case op.Kind == QueuePush && op.Outcome == history.OK:
			since, from = op, op.Return
		case op.Kind == QueueClaim:
			waited(op.Call)
			lapsed = max(lapsed, a.slack.endOf(op, leaseOf(op)).until)
			since, from = op, a.reapedAfter(lapsed)
		}
	}
	waited(history.Never)
	return absences
}

// judge lets each unknown claim explain one absence, and reports what is left over.
func (a *queueAudit) judge(absences []absence) *checker.Finding {
	slices.SortStableFunc(absences, func(x, y absence) int { return cmp.Compare(x.refusal.Return, y.refusal.Return) })
	var worst *absence
	spent, lost := 0, map[int64]bool{}
	for i := range absences {
		next := &absences[i]
		if spent < len(a.unknowns) && a.unknowns[spent].Call <= next.refusal.Return {
			spent++
			continue
		}
		if next.forGood {
			lost[next.job] = true
		}
		if worst == nil || next.forGood && !worst.forGood {
			worst = next
		}
	}
	if worst == nil {
		return nil
	}
	finding := &checker.Finding{Harm: turnedAway, Evidence: []*history.Op{worst.since, worst.refusal}}
	why := "had been pushed and was waiting"
	switch {
	case spent > 0:
		why = "had not been acked, and any claim that was cut short had lapsed"
		finding.Evidence = slices.Insert(finding.Evidence, 1, a.unknowns[spent-1])
	case worst.since.Kind == QueueClaim:
		why = fmt.Sprintf("had not been acked, and client %d's claim of it had lapsed", worst.since.Client)
	}
	finding.Sentence = fmt.Sprintf("client %d was told that there is no job, though job %d %s", worst.refusal.Client, worst.job, why)
	if worst.forGood {
		finding.Harm, finding.Damage = jobLost, []checker.Damage{{Count: int64(len(lost)), What: "jobs lost"}}
		finding.Sentence += ", and it was not given out again"
	}
	return finding
}
