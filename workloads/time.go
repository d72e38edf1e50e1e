package workloads

import (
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

// Tolerance is how far the end of a lease or window may be off.
func Tolerance(rules history.Rules) time.Duration {
	if rules.Seconds {
		return time.Second
	}
	return 5 * time.Millisecond
}

// ending is when something granted for a duration ends: somewhere from one time until another.
type ending struct{ from, until int64 }

// endOf is the ending of what op granted for ms milliseconds. An unknown's has no upper end.
func endOf(op *history.Op, ms int64, rules history.Rules) ending {
	return ending{op.Call, op.Return}.postponed(ms, Tolerance(rules))
}

func (e ending) postponed(ms int64, slack time.Duration) ending {
	d := time.Duration(ms) * time.Millisecond
	return ending{later(e.from, int64(max(d-slack, 0))), later(e.until, int64(d+slack))}
}

// extendedBy adds op's duration to the time left. That is read in whole units, and may be written back as late as op's return.
func (e ending) extendedBy(op *history.Op, rules history.Rules) ending {
	unit := time.Millisecond
	if rules.Seconds {
		unit = time.Second
	}
	if took := op.Return - op.Call; took >= 0 && op.Outcome.Answered() {
		e.until = later(e.until, took)
	} else {
		e.until = history.Never
	}
	return e.postponed(op.Arg, unit)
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
