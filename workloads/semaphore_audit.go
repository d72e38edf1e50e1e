package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

func auditSemaphore(rules history.Rules, ops []history.Op) *checker.Finding {
	spans := spansOf(rules, ops)
	if finding := cmp.Or(auditHolders(rules, spans), auditLock(rules, ops)); finding != nil {
		return finding
	}
	return auditFreePermits(rules, spans, ops)
}

// overlapping tells the clients with two operations at once, of which nobody can say what permit each is about.
func overlapping(ops []history.Op) map[int32]bool {
	found, busyUntil := map[int32]bool{}, map[int32]int64{}
	for i := range ops {
		if op := &ops[i]; mayHaveApplied(op) {
			if until, was := busyUntil[op.Client]; was && until >= op.Call {
				found[op.Client] = true
			}
			busyUntil[op.Client] = op.Return
		}
	}
	return found
}

// span is the time for which a grant may have had a permit: surely from its return until sure, and perhaps from its call until latest.
type span struct {
	acquire      *history.Op
	sure, latest int64
}

// spansOf lists them in order of call.
func spansOf(rules history.Rules, ops []history.Op) (spans []span) {
	slack, unclear, open := slackOf(rules), overlapping(ops), map[int32]int{}
	adds := rules.Variants.Has(RenewAdds)
	silent := rules.Variants.Has(RenewSilent) && !rules.Variants.Has(renewRetakes)
	var revivals []int
	for i := range ops {
		op := &ops[i]
		if !mayHaveApplied(op) || op.Kind == LockTTL {
			continue
		}
		end := slack.endOf(op, leaseOf(op))
		switch own, holds := open[op.Client]; {
		case op.Kind == LockAcquire && !unclear[op.Client]:
			open[op.Client] = len(spans)
			spans = append(spans, span{acquire: op, sure: end.from, latest: end.until})
		case holds && op.Kind == LockRelease:
			spans[own].sure, spans[own].latest = min(spans[own].sure, op.Call), min(spans[own].latest, op.Return)
		case holds && silent && spans[own].latest < op.Call:
			open[op.Client], revivals = len(spans), append(revivals, len(spans))
			spans = append(spans, span{acquire: op, sure: longAgo, latest: lo.Ternary(adds, history.Never, end.until)})
		case holds:
			if adds {
				end.until = max(end.until, ending{until: spans[own].latest}.extendedBy(op, rules).until)
			}
			spans[own].sure, spans[own].latest = min(spans[own].sure, op.Call), max(spans[own].latest, end.until)
		case op.Kind == LockRenew && adds:
			spans = append(spans, span{acquire: op, sure: longAgo, latest: history.Never})
		case op.Kind != LockRelease:
			spans = append(spans, span{acquire: op, sure: longAgo, latest: end.until})
		}
	}
	return withoutVain(rules, spans, revivals)
}

// withoutVain drops the renewals of lapsed permits that can have had no effect, whatever they answered.
func withoutVain(rules history.Rules, spans []span, revivals []int) []span {
	if len(revivals) == 0 {
		return spans
	}
	vain := lo.Filter(revivals, func(i, _ int) bool {
		// Looking no further back keeps the work linear, and can only excuse a renewal.
		renewal, recent := spans[i].acquire, spans[max(int64(i)-10*rules.Limit, 0):i]
		heldThroughout := func(s span) bool { return s.acquire.Return < renewal.Call && s.sure > renewal.Return }
		return !rules.Variants.Has(lapsesLazily) || int64(lo.CountBy(recent, heldThroughout)) >= rules.Limit
	})
	return lo.DropByIndex(spans, vain...)
}

// occupancy is the times at which every permit may have been held, in order.
type occupancy []ending

func occupancyOf(spans []span, limit int64) (full occupancy) {
	ends := make([]int64, len(spans))
	for i, s := range spans {
		ends[i] = max(s.latest, s.acquire.Call)
	}
	slices.Sort(ends)
	// From each call, the permits are all held until fewer than limit of those called so far can be left.
	for i := limit - 1; i < int64(len(spans)); i++ {
		from, until := spans[i].acquire.Call, ends[i+1-limit]
		switch last := len(full) - 1; {
		case until < from:
		case last >= 0 && from <= full[last].until:
			full[last].until = until
		default:
			full = append(full, ending{from: from, until: until})
		}
	}
	return full
}

func (o occupancy) mayBeFull(op *history.Op) bool {
	i := sort.Search(len(o), func(i int) bool { return o[i].until >= op.Call })
	return i < len(o) && o[i].from <= op.Return
}

// auditHolders finds more than limit permits that were surely held at one time.
func auditHolders(rules history.Rules, spans []span) (finding *checker.Finding) {
	spans = slices.DeleteFunc(slices.Clone(spans), func(s span) bool { return s.sure <= s.acquire.Return })
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.acquire.Return, b.acquire.Return) })
	var held []span
	for _, next := range spans {
		held = append(held, next)
		if int64(len(held)) > rules.Limit {
			held = slices.DeleteFunc(held, func(s span) bool { return s.sure <= next.acquire.Return })
		}
		if int64(len(held)) <= rules.Limit {
			continue
		}
		held = held[:rules.Limit]
		if finding == nil {
			var others []*history.Op
			for _, s := range held {
				others = append(others, s.acquire)
			}
			finding = &checker.Finding{
				Harm: tooManyHolders, Sentence: oneTooMany(next.acquire, rules.Limit),
				Evidence: lastFew(others, next.acquire), Damage: []checker.Damage{{What: "permits over the limit"}},
			}
		}
		finding.Damage[0].Count++
	}
	return finding
}

func oneTooMany(op *history.Op, limit int64) string {
	return fmt.Sprintf("client %d got a permit while every one was held (limit %d): too many holders", op.Client, limit)
}

// auditFreePermits finds refusals during which there was room throughout.
func auditFreePermits(rules history.Rules, spans []span, ops []history.Op) *checker.Finding {
	full := occupancyOf(spans, rules.Limit)
	refusals := pick(ops, func(op *history.Op) bool {
		return op.Kind == LockAcquire && op.Outcome == history.Refused && !full.mayBeFull(op)
	})
	if len(refusals) == 0 {
		return nil
	}
	first := refusals[0]
	before := pick(ops, func(op *history.Op) bool { return op.Kind != LockTTL && mayHaveApplied(op) && op.Call <= first.Return })
	return &checker.Finding{
		Harm: turnedAway, Sentence: refusedWithRoom(first, rules.Limit),
		Evidence: lastFew(before, first), Damage: []checker.Damage{{Count: int64(len(refusals)), What: "acquires turned away"}},
	}
}

func refusedWithRoom(op *history.Op, limit int64) string {
	return fmt.Sprintf("client %d was refused while a permit was free (limit %d)", op.Client, limit)
}
