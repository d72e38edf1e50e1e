package compare

import (
	"fmt"
	"math"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

const (
	// reloadAllowance covers the odd script reload or redirect, as a share of round trips.
	reloadAllowance = 0.002
	// mixAllowance covers the random mix of operations, as a share of round trips.
	mixAllowance = 0.05
	// refusalTrips is the most round trips that a refusal is taken to save or add.
	refusalTrips = 4
)

// judgeRoundTrips needs no statistics, since round trips are counted and not timed.
func (c *comparison) judgeRoundTrips(p pair) {
	was, is := p.before.RoundTripsPerOp, p.after.RoundTripsPerOp
	if allowed, fixed := roundTripAllowance(p); fixed && is > was+allowed {
		c.regress(p.place(), KindRoundTrips, fmt.Sprintf("round trips an operation rose from %.3f to %.3f.", was, is))
	}
}

// roundTripAllowance is how far round trips an operation may rise with the
// code unchanged. Where retries or hazards decide their number, it is not fixed.
func roundTripAllowance(p pair) (allowed float64, fixed bool) {
	was := p.before.RoundTripsPerOp
	switch {
	case p.before.Hazard != history.Contention || p.before.Retries > 0 || was == 0:
		return 0, false
	case was == 1:
		// Every operation took one, whatever its kind or outcome.
		return reloadAllowance, true
	case p.after.Retries > 0:
		return 0, false
	}
	// Kinds and outcomes differ in their round trips, and contention shifts the share of refusals.
	return was*mixAllowance + refusalTrips*math.Abs(refusedShare(p.before)-refusedShare(p.after)), true
}

func refusedShare(c *results.Cell) float64 { return float64(c.Refused) / float64(max(c.Ops, 1)) }
