package workloads

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/atombench/atombench/history"
)

// The range of leases and windows. Shorter ones would drown in the tolerance.
const (
	MinDuration = 50 * time.Millisecond
	MaxDuration = 100 * 365 * 24 * time.Hour
)

// longAgo is before every recorded time.
const longAgo = math.MinInt64

// usualTolerance is how far the end of a lease or window may be off on a real clock.
const usualTolerance = 5 * time.Millisecond

// slack is how much sooner or later than asked a lease or window may end.
type slack struct{ early, late time.Duration }

func slackOf(rules history.Rules) slack {
	tolerance := cmp.Or(rules.Tolerance, usualTolerance)
	s := slack{early: tolerance, late: tolerance}
	for _, variant := range rules.Variants {
		switch variant {
		case Seconds:
			// Rounding a time down to its second takes off 999 ms at most.
			s.early += time.Second - time.Millisecond
			s.late += time.Second
		case Margin:
			s.late += time.Second
		}
	}
	return s
}

// ending is when something granted for a duration ends: somewhere from one time until another.
type ending struct{ from, until int64 }

// endOf is the ending of what op granted for a duration. An unknown's has no upper end.
func endOf(op *history.Op, d time.Duration, rules history.Rules) ending {
	return slackOf(rules).endOf(op, d)
}

func (s slack) endOf(op *history.Op, d time.Duration) ending {
	return ending{from: op.Call, until: op.Return}.postponed(d, s)
}

// endAfter is endOf for an operation that cannot have taken effect before a time.
func (s slack) endAfter(op *history.Op, earliest int64, d time.Duration) ending {
	return ending{from: max(op.Call, earliest), until: op.Return}.postponed(d, s)
}

func leaseOf(op *history.Op) time.Duration { return time.Duration(op.Arg) * time.Millisecond }

func (e ending) postponed(d time.Duration, s slack) ending {
	return ending{from: later(e.from, int64(max(d-s.early, 0))), until: later(e.until, int64(d+s.late))}
}

// extendedBy adds op's duration to the time left. That is read in whole units, and may be written back as late as op's return.
func (e ending) extendedBy(op *history.Op, rules history.Rules) ending {
	rules.Tolerance = time.Millisecond
	if took := op.Return - op.Call; took >= 0 && op.Outcome.Answered() {
		e.until = later(e.until, took)
	} else {
		e.until = history.Never
	}
	return e.postponed(leaseOf(op), slackOf(rules))
}

// later adds without wrapping round.
func later(t, d int64) int64 { return min(t, history.Never-d) + d }

func (e ending) mayBeLive(op *history.Op) bool { return op.Call <= e.until }
func (e ending) mayBeOver(op *history.Op) bool { return op.Return >= e.from }

func (e ending) spans(other ending) bool { return e.from <= other.from && e.until >= other.until }

// stillBinding forgets a time that had passed when op was called, so that equal situations are equal states.
func stillBinding(notBefore int64, op *history.Op) int64 {
	if notBefore <= op.Call {
		return longAgo
	}
	return notBefore
}

// Brief words a duration without trailing zeros: "1h", "59m59s", "50ms".
func Brief(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
