package workloads

import (
	"fmt"
	"math"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

type lockRules struct {
	history.Rules
	slack slack
	// The variants are looked up once, since each step needs them.
	reentrant, reacquire                 bool
	nestedKeepsLease, nestedRestarts     bool
	renewAdds, renewRetakes, renewSilent bool
	releaseWhenFree, releaseSilent       bool
}

func newLockRules(rules history.Rules, reentrant bool) *lockRules {
	has := rules.Variants.Has
	return &lockRules{
		Rules: rules, slack: slackOf(rules),
		reentrant: reentrant, reacquire: has(Reacquire) || has(reacquireRestarts),
		nestedKeepsLease: has(nestedKeepsLease), nestedRestarts: has(reacquireRestarts) || reentrant && !has(nestedKeepsLease),
		renewAdds: has(RenewAdds), renewRetakes: has(renewRetakes), renewSilent: has(RenewSilent),
		releaseWhenFree: has(releaseWhenFree), releaseSilent: has(releaseSilent),
	}
}

type lockState struct {
	holder int32
	// depth is 0 for a free lock.
	depth int32
	ending
	// lease is the last one granted, which a partial release may restart.
	lease     time.Duration
	notBefore int64
	// token is the highest fencing token so far.
	token int64
	// midway is set in a proof that starts in the middle, where depths stop at manyDeep.
	midway bool
}

const (
	// manyDeep stands for itself or more, and anyDepth for 1 or more, in such a proof.
	manyDeep = 8
	anyDepth = -1
	noToken  = math.MinInt64
)

// The ways in which an operation can take effect on a lock that its holder may take again.
const (
	// stays keeps the hold and restarts its lease: an acquire goes deeper, a release leaves it held.
	stays = iota
	// turns starts a new hold, or ends one.
	turns
	// runsOn keeps the hold and leaves its lease alone, where that is up to the strategy.
	runsOn
)

func (r *lockRules) model() *checker.Model[lockState] {
	model := &checker.Model[lockState]{
		Init:      lockState{notBefore: longAgo, token: noToken},
		Step:      r.step,
		NotBefore: func(s lockState) int64 { return s.notBefore },
		Describe:  describeLock,
		Explain:   r.explain,
		Observes:  func(op *history.Op) bool { return op.Kind == LockTTL },
		Anchor:    r.anchor,
	}
	if r.retaken() || r.renewRetakes || r.renewSilent {
		model.Choices = runsOn + 1
	}
	return model
}

// retaken reports whether the holder may acquire again.
func (r *lockRules) retaken() bool { return r.reentrant || r.reacquire }

func (r *lockRules) step(s lockState, op *history.Op, choice int) (lockState, bool) {
	mine := s.depth != 0 && s.holder == op.Client
	switch {
	case op.Kind == LockTTL:
		return s, true
	case op.Outcome == history.Refused && op.Kind == LockAcquire:
		return s, s.depth != 0 && s.mayBeLive(op) && (!mine || !r.retaken())
	case op.Outcome == history.Refused:
		return s, !mine || s.mayBeOver(op)
	}
	s.notBefore = stillBinding(s.notBefore, op)
	holding := mine && s.mayBeLive(op)
	switch {
	case op.Kind == LockAcquire:
		return r.acquire(s, op, holding, choice)
	case op.Kind == LockRenew:
		return r.renew(s, op, holding, choice)
	case holding:
		return r.release(s, op, choice)
	}
	return s, r.releaseSilent || r.releaseWhenFree && (s.depth == 0 || s.mayBeOver(op))
}

func (r *lockRules) acquire(s lockState, op *history.Op, holding bool, choice int) (lockState, bool) {
	if !r.retaken() || choice == turns {
		next, legal := r.takeOver(s, op)
		if op.HasValue {
			next.token = op.Value
		}
		return next, legal && (!op.HasValue || op.Value > s.token)
	}
	if r.reentrant && s.depth != anyDepth && (!s.midway || s.depth < manyDeep) {
		s.depth++
	}
	if choice == runsOn {
		return s, holding && !r.nestedRestarts
	}
	s.ending, s.lease = r.slack.endOf(op, leaseOf(op)), leaseOf(op)
	return s, holding && !r.nestedKeepsLease
}

// takeOver starts a new hold, on a lock that is free or whose lease is over.
func (r *lockRules) takeOver(s lockState, op *history.Op) (lockState, bool) {
	if s.depth != 0 {
		if !s.mayBeOver(op) {
			return s, false
		}
		s.notBefore = max(s.notBefore, stillBinding(s.from, op))
	}
	s.holder, s.depth = op.Client, 1
	s.ending, s.lease = r.slack.endOf(op, leaseOf(op)), leaseOf(op)
	return s, true
}

func (r *lockRules) renew(s lockState, op *history.Op, holding bool, choice int) (lockState, bool) {
	switch {
	case choice == turns && r.renewRetakes:
		return r.takeOver(s, op)
	case choice == runsOn && r.renewSilent:
		return s, !holding || s.mayBeOver(op)
	case choice != stays || !holding:
		return s, false
	case r.renewAdds:
		s.ending = s.extendedBy(op, r.Rules)
	default:
		s.ending = r.slack.endOf(op, leaseOf(op))
	}
	s.lease = leaseOf(op)
	return s, true
}

func (r *lockRules) release(s lockState, op *history.Op, choice int) (lockState, bool) {
	if !r.retaken() || choice == turns {
		return lockState{notBefore: s.notBefore, token: s.token, midway: s.midway}, s.depth == 1 || s.depth == anyDepth
	}
	switch {
	case s.depth == 1:
		return s, false
	case s.depth == anyDepth || s.midway && s.depth == manyDeep:
		s.depth = anyDepth
	default:
		s.depth--
	}
	if choice == stays {
		s.ending = r.slack.endOf(op, s.lease)
	}
	return s, true
}

func (r *lockRules) anchor(op *history.Op) (lockState, bool) {
	s := lockState{notBefore: longAgo, token: noToken, midway: r.reentrant}
	if op.Outcome != history.OK {
		return s, false
	}
	if op.Kind == LockRelease {
		return s, !r.reentrant && !r.releaseSilent && !r.releaseWhenFree
	}
	s.holder, s.depth, s.ending, s.lease = op.Client, 1, r.slack.endOf(op, leaseOf(op)), leaseOf(op)
	if r.reentrant {
		s.depth = anyDepth
	}
	if op.Kind == LockRenew {
		return s, !r.renewAdds && !r.renewSilent
	}
	return s, !r.nestedKeepsLease && (r.reentrant || !r.reacquire)
}

func describeLock(s lockState) string {
	switch s.depth {
	case 0:
		return "lock free"
	case 1, anyDepth:
		return fmt.Sprint("held by client ", s.holder)
	}
	return fmt.Sprintf("held by client %d, %d deep", s.holder, s.depth)
}

func (r *lockRules) explain(s lockState, op *history.Op) (harm, sentence string) {
	who, mine := fmt.Sprint("client ", op.Client), s.depth != 0 && s.holder == op.Client
	verb := map[history.Kind]string{LockAcquire: "acquire", LockRenew: "renew", LockRelease: "release"}[op.Kind]
	switch refused := op.Outcome == history.Refused; {
	case op.Return < s.notBefore:
		return twoHolders, fmt.Sprintf("%s's %s only fits if the lock changed hands while a lease was still live", who, verb)
	case op.Kind == LockAcquire && op.HasValue && op.Value <= s.token && (s.depth == 0 || s.mayBeOver(op)):
		return staleToken, fmt.Sprintf("%s got the fencing token %d after an earlier hold got %d: a value on acquire must rise", who, op.Value, s.token)
	case op.Kind == LockAcquire && !refused && mine:
		return twoHolders, who + " acquired the lock a second time while it still held it"
	case op.Kind == LockAcquire && !refused:
		return twoHolders, fmt.Sprintf("%s acquired the lock while client %d's lease was live: two holders", who, s.holder)
	case op.Kind == LockAcquire && s.depth == 0:
		return turnedAway, who + " was refused a lock that nobody knows they hold"
	case op.Kind == LockAcquire && s.mayBeLive(op):
		return turnedAway, who + " was refused a lock that it holds itself"
	case op.Kind == LockAcquire:
		return stuck, fmt.Sprintf("%s was refused after client %d's lease had ended: the lock outlives its lease", who, s.holder)
	case refused:
		return lostLock, fmt.Sprintf("%s held a live lease, but was told that it had no lock to %s", who, verb)
	case mine:
		return stuck, fmt.Sprintf("%s could still %s the lock after its lease had ended: the lock outlives its lease", who, verb)
	case s.depth == 0 || !s.mayBeLive(op):
		return wrongReply, fmt.Sprintf("%s could %s a lock that nobody held", who, verb)
	}
	return twoHolders, fmt.Sprintf("%s could %s the lock that client %d held: both act as its holder", who, verb, s.holder)
}
