package workloads

import (
	"fmt"
	"slices"
	"sync"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// semaphoreRules are fitted to one key's operations. Looking ahead in them saves the
// search from guessing whose lease was the one to end, and when every permit was held.
type semaphoreRules struct {
	*lockRules
	lazy, unknownRelease bool
	// fates tells, of some grants, from when their place can be free: never if the permit is used later, or
	// from the call of an unknown release. lastRenewal is the latest time at which each client may have renewed.
	fates       func() map[grant]int64
	lastRenewal map[int32]int64
	occupancy   occupancy
}

// grant identifies an acquire or a renewal.
type grant struct {
	client int32
	call   int64
}

// nobody holds a permit whose client has gone on to another.
const nobody = -1

type permit struct {
	grant
	ending
}

// permits are those that may be held. The list is never changed in place, so states can share it.
type permits struct {
	list *[]permit
	// fingerprint stands for the list in a canonical state.
	fingerprint uint64
}

func semaphoreModel(rules history.Rules, ops []history.Op) checker.Judge {
	r := &semaphoreRules{
		lockRules: newLockRules(rules, false), lazy: rules.Variants.Has(lapsesLazily),
		lastRenewal: map[int32]int64{}, occupancy: occupancyOf(spansOf(rules, ops), rules.Limit),
	}
	r.unknownRelease = slices.ContainsFunc(ops, func(op history.Op) bool { return op.Kind == LockRelease && op.Outcome == history.Unknown })
	r.fates = sync.OnceValue(func() map[grant]int64 { return r.findFates(ops) })
	for _, op := range pick(ops, func(op *history.Op) bool { return r.lazy && op.Kind == LockRenew && mayHaveApplied(op) }) {
		r.lastRenewal[op.Client] = max(r.lastRenewal[op.Client], op.Return)
	}
	model := &checker.Model[permits]{
		Init:      permits{list: new([]permit)},
		Step:      r.step,
		Canonical: canonicalPermits,
		Describe: func(s permits) string {
			return fmt.Sprintf("up to %d of %d held", min(int64(len(*s.list)), r.Limit), r.Limit)
		},
		Explain:  r.explain,
		Observes: func(op *history.Op) bool { return op.Kind == LockTTL },
		Enables:  makesRoom,
	}
	if r.renewSilent || r.renewRetakes {
		model.Choices = runsOn + 1
	}
	return model
}

// makesRoom reports whether a write is on the way to freeing a place for an acquire.
func makesRoom(write, other *history.Op) bool {
	return other.Kind == LockAcquire && other.Outcome == history.OK && write.Kind != LockAcquire
}

func (r *semaphoreRules) findFates(ops []history.Op) map[grant]int64 {
	fates, last, unclear := map[grant]int64{}, map[int32]grant{}, overlapping(ops)
	for i := range ops {
		op := &ops[i]
		before, has := last[op.Client]
		uses := op.Kind == LockRenew && !r.renewSilent && !r.renewRetakes || op.Kind == LockRelease && !r.releaseSilent && !r.lazy
		switch {
		case has && op.Kind == LockRelease && op.Outcome == history.Unknown:
			fates[before] = op.Call
		case op.Outcome != history.OK || op.Kind == LockTTL:
			continue
		case has && uses && !unclear[op.Client]:
			fates[before] = history.Never
		}
		last[op.Client] = grant{client: op.Client, call: op.Call}
	}
	return fates
}

func canonicalPermits(s permits) (canonical permits) {
	if s.list == nil {
		return s
	}
	for _, p := range *s.list {
		canonical.fingerprint += fingerprintOf([4]int64{int64(p.client), p.call, p.from, p.until})
	}
	return canonical
}

func (s permits) of(client int32) int {
	for i := range *s.list {
		if (*s.list)[i].client == client {
			return i
		}
	}
	return -1
}

func (r *semaphoreRules) isKept(p permit) bool { return r.fates()[p.grant] == history.Never }

// hasRoom reports whether a permit may be free during op.
func (r *semaphoreRules) hasRoom(s permits, op *history.Op) bool {
	held := int64(len(*s.list))
	for i := 0; i < len(*s.list) && held >= r.Limit; i++ {
		p := &(*s.list)[i]
		if !p.mayBeOver(op) && !r.unknownRelease {
			continue
		}
		if free, fated := r.fates()[p.grant]; free != history.Never && (p.mayBeOver(op) || fated && free <= op.Return) {
			held--
		}
	}
	return held < r.Limit
}

func (r *semaphoreRules) step(s permits, op *history.Op, choice int) (permits, bool) {
	switch {
	case op.Kind == LockTTL:
		return s, true
	case op.Kind == LockAcquire && op.Outcome == history.Refused:
		return s, r.occupancy.mayBeFull(op)
	case op.Kind == LockAcquire:
		wanted := permit{grant: grant{client: op.Client, call: op.Call}, ending: r.slack.endOf(op, leaseOf(op))}
		// One that may have come and gone during its own acquire can have had any place that was free meanwhile.
		fleeting := op.Outcome == history.OK && wanted.mayBeOver(op) && !r.isKept(wanted)
		if choice != stays || !fleeting && !r.hasRoom(s, op) {
			return s, false
		}
		return r.granted(s, op, -1, wanted.ending), true
	}
	own := s.of(op.Client)
	lapsed := own < 0 || (*s.list)[own].mayBeOver(op)
	holds := own >= 0 && (*s.list)[own].mayBeLive(op)
	switch {
	case op.Outcome == history.Refused:
		return s, lapsed
	case op.Kind == LockRelease:
		return r.without(s, op, own), choice == stays && (holds || r.releaseSilent || r.lazy)
	case choice == runsOn:
		return s, r.renewSilent && lapsed
	case choice == turns:
		s = r.without(s, op, own)
		return r.granted(s, op, -1, r.slack.endOf(op, leaseOf(op))), r.renewRetakes && lapsed && r.hasRoom(s, op)
	case own < 0 || !holds && !r.lazy:
		return s, false
	}
	end := r.slack.endOf(op, leaseOf(op))
	if r.renewAdds {
		end = (*s.list)[own].extendedBy(op, r.Rules)
	}
	// A lease that may have ended goes on only if its place is still there.
	placed := !lapsed || r.isKept((*s.list)[own]) || r.hasRoom(r.without(s, op, own), op)
	return r.granted(s, op, own, end), placed
}

// without copies the permits but for one, and but for those that nothing after op can need.
func (r *semaphoreRules) without(s permits, op *history.Op, dropped int) permits {
	list := append(make([]permit, 0, len(*s.list)+1), *s.list...)
	for i := range slices.Backward(list) {
		if p := &list[i]; i == dropped || !p.mayBeLive(op) && !r.isKept(*p) && !r.mayBeRevived(*p) {
			*p, list = list[len(list)-1], list[:len(list)-1]
		}
	}
	return permits{list: &list}
}

func (r *semaphoreRules) mayBeRevived(p permit) bool {
	last, renews := r.lastRenewal[p.client]
	return renews && last >= p.call
}

// granted gives op's client a permit, in place of the one dropped. It abandons any other that it has.
func (r *semaphoreRules) granted(s permits, op *history.Op, dropped int, end ending) permits {
	s = r.without(s, op, dropped)
	if i := s.of(op.Client); i >= 0 {
		(*s.list)[i].client = nobody
	}
	*s.list = append(*s.list, permit{grant: grant{client: op.Client, call: op.Call}, ending: end})
	return s
}

func (r *semaphoreRules) explain(s permits, op *history.Op) (harm, sentence string) {
	verb := map[history.Kind]string{LockRenew: "renew", LockRelease: "release"}[op.Kind]
	switch refused := op.Outcome == history.Refused; {
	case op.Kind == LockAcquire && refused:
		return turnedAway, refusedWithRoom(op, r.Limit)
	case op.Kind == LockAcquire && slices.ContainsFunc(*s.list, func(p permit) bool { return p.mayBeOver(op) && r.isKept(p) }):
		return tooManyHolders, fmt.Sprintf("client %d got the place of a lapsed permit, whose holder was later told that it still held it (limit %d)", op.Client, r.Limit)
	case op.Kind == LockAcquire, !refused && op.Kind == LockRenew && !r.hasRoom(r.without(s, op, s.of(op.Client)), op):
		return tooManyHolders, oneTooMany(op, r.Limit)
	case refused:
		return lostLock, fmt.Sprintf("client %d held a live lease, but was told that it had no permit to %s", op.Client, verb)
	}
	return wrongReply, fmt.Sprintf("client %d could %s a permit that it no longer held", op.Client, verb)
}
