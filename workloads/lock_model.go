package workloads

import (
	"fmt"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

type lockRules struct {
	history.Rules
	reentrant bool
}

type lockState struct {
	holder int32
	// depth is 0 for a free lock.
	depth int32
	ending
	// lease is the last one granted, which a partial release may restart.
	lease     int64
	notBefore int64
	// vague is set in a proof that starts in the middle, where depths stop at manyDeep.
	vague bool
}

const (
	// manyDeep stands for itself or more, and anyDepth for 1 or more, in a vague state.
	manyDeep = 8
	anyDepth = -1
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

func (r lockRules) model() *checker.Model[lockState] {
	model := &checker.Model[lockState]{
		Init:      lockState{notBefore: longAgo},
		Step:      r.step,
		NotBefore: func(s lockState) int64 { return s.notBefore },
		Describe:  describeLock,
		Explain:   explainLock,
		Observes:  func(op *history.Op) bool { return op.Kind == LockTTL },
		Anchor:    r.anchor,
	}
	if r.retaken() {
		model.Choices = runsOn + 1
	}
	return model
}

// retaken reports whether the holder may acquire again.
func (r lockRules) retaken() bool { return r.reentrant || r.Reacquire }

func (r lockRules) step(s lockState, op *history.Op, choice int) (lockState, bool) {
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
	case !holding:
		return s, false
	case op.Kind == LockRelease:
		return r.release(s, op, choice)
	case r.RenewAdds:
		s.ending = s.extendedBy(op, r.Rules)
	default:
		s.ending = endOf(op, op.Arg, r.Rules)
	}
	s.lease = op.Arg
	return s, choice == stays
}

func (r lockRules) acquire(s lockState, op *history.Op, holding bool, choice int) (lockState, bool) {
	granted := endOf(op, op.Arg, r.Rules)
	switch {
	case choice == runsOn:
		return s, holding && !r.reentrant
	case r.retaken() && choice == stays:
		if r.reentrant && s.depth != anyDepth && (!s.vague || s.depth < manyDeep) {
			s.depth++
		}
		s.ending, s.lease = granted, op.Arg
		return s, holding
	case s.depth != 0 && !s.mayBeOver(op):
		return s, false
	case s.depth != 0:
		s.notBefore = max(s.notBefore, stillBinding(s.from, op))
	}
	return lockState{holder: op.Client, depth: 1, ending: granted, lease: op.Arg, notBefore: s.notBefore, vague: s.vague}, true
}

func (r lockRules) release(s lockState, op *history.Op, choice int) (lockState, bool) {
	if !r.retaken() || choice == turns {
		return lockState{notBefore: s.notBefore, vague: s.vague}, s.depth == 1 || s.depth == anyDepth
	}
	switch {
	case s.depth == 1:
		return s, false
	case s.depth == anyDepth || s.vague && s.depth == manyDeep:
		s.depth = anyDepth
	default:
		s.depth--
	}
	if choice == stays {
		s.ending = endOf(op, s.lease, r.Rules)
	}
	return s, true
}

func (r lockRules) anchor(op *history.Op) (lockState, bool) {
	s := lockState{notBefore: longAgo, vague: r.reentrant}
	if op.Outcome != history.OK {
		return s, false
	}
	if op.Kind == LockRelease {
		return s, !r.reentrant
	}
	s.holder, s.depth, s.ending, s.lease = op.Client, 1, endOf(op, op.Arg, r.Rules), op.Arg
	if r.reentrant {
		s.depth = anyDepth
	}
	return s, op.Kind == LockAcquire && (r.reentrant || !r.Reacquire) || op.Kind == LockRenew && !r.RenewAdds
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

func explainLock(s lockState, op *history.Op) (harm, sentence string) {
	who, mine := fmt.Sprint("client ", op.Client), s.depth != 0 && s.holder == op.Client
	verb := map[history.Kind]string{LockAcquire: "acquire", LockRenew: "renew", LockRelease: "release"}[op.Kind]
	switch refused := op.Outcome == history.Refused; {
	case op.Return < s.notBefore:
		return twoHolders, fmt.Sprintf("%s's %s only fits if the lock changed hands while a lease was still live", who, verb)
	case op.Kind == LockAcquire && !refused && mine:
		return twoHolders, who + " acquired the lock a second time while it still held it"
	case op.Kind == LockAcquire && !refused:
		return twoHolders, fmt.Sprintf("%s acquired the lock while client %d's lease was live: two holders", who, s.holder)
	case op.Kind == LockAcquire && s.depth == 0:
		return stuck, who + " was refused a lock that nobody knows they hold: it is stuck until a lease ends"
	case op.Kind == LockAcquire && s.mayBeLive(op):
		return turnedAway, who + " was refused a lock that it holds itself"
	case op.Kind == LockAcquire:
		return stuck, fmt.Sprintf("%s was refused after client %d's lease had ended: the lock outlives its lease", who, s.holder)
	case refused:
		return lostLock, fmt.Sprintf("%s held a live lease, but was told that it had no lock to %s", who, verb)
	case mine:
		return stuck, fmt.Sprintf("%s could still %s the lock after its lease had ended: the lock outlives its lease", who, verb)
	case s.depth == 0:
		return wrongReply, fmt.Sprintf("%s could %s a lock that nobody held", who, verb)
	}
	return twoHolders, fmt.Sprintf("%s could %s the lock that client %d held: both act as its holder", who, verb, s.holder)
}
