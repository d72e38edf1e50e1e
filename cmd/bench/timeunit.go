package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// checkTimeUnit refuses a history that names no unit, if its times do not look
// like nanoseconds and another unit would change its verdict.
func checkTimeUnit(ctx context.Context, w *workloads.Workload, h *history.History, options checker.Options, verdict checker.Verdict) error {
	if h.TimeUnit != 0 || verdict == checker.Undecided {
		return nil
	}
	for _, unit := range otherUnits(timesOf(w, h)) {
		other := w.Judge(ctx, rescaled(h, unit), options).Verdict
		if other != verdict && other != checker.Undecided {
			return fmt.Errorf(`the times do not look like nanoseconds, and their unit decides the verdict (%s in ns, %s in %s); `+
				`give the header a "time_unit" of "ns", "us", "ms" or "s"`, verdict, other, unitNames[unit])
		}
	}
	return nil
}

var unitNames = map[time.Duration]string{time.Microsecond: "us", time.Millisecond: "ms", time.Second: "s"}

// times sums up the clock readings of a history.
type times struct {
	first, last int64
	// period is the shortest lease or window, or 0 if nothing is judged by time.
	period time.Duration
	// timed counts the operations that took any time, and tooQuick those that no server could have answered so soon.
	timed, tooQuick int
}

func timesOf(w *workloads.Workload, h *history.History) times {
	const quickestRoundTrip = 10 * time.Microsecond
	t := times{first: math.MaxInt64, last: math.MinInt64}
	if w.Has(history.Window) {
		t.period = h.Window
	}
	for i := range h.Ops {
		op := &h.Ops[i]
		t.first, t.last = min(t.first, op.Call), max(t.last, op.Call)
		if lease := time.Duration(op.Arg) * time.Millisecond; w.Ops[op.Kind].Arg == workloads.Lease && (t.period == 0 || lease < t.period) {
			t.period = lease
		}
		if op.Return == history.Never || op.Return == op.Call {
			continue
		}
		t.last = max(t.last, op.Return)
		t.timed++
		if time.Duration(op.Return-op.Call) < quickestRoundTrip {
			t.tooQuick++
		}
	}
	return t
}

// otherUnits lists what else the times might be in.
func otherUnits(t times) (units []time.Duration) {
	// A history this long was recorded, where a short one may be written by hand with round numbers.
	const recorded = 100
	if t.period == 0 || 2*t.tooQuick < t.timed {
		return nil
	}
	couldNotExpire := time.Duration(t.last-t.first) < t.period
	for _, unit := range []time.Duration{time.Millisecond, time.Microsecond, time.Second} {
		fits := max(t.last, -t.first) < math.MaxInt64/int64(unit)
		year := time.Unix(0, t.first*int64(unit)).Year()
		isDate := 2000 < year && year < 2100
		likely := isDate || couldNotExpire || t.timed >= recorded
		if unit == time.Second {
			likely = isDate && couldNotExpire // Few would time operations in whole seconds.
		}
		if fits && likely {
			units = append(units, unit)
		}
	}
	return units
}

func rescaled(h *history.History, unit time.Duration) *history.History {
	scaled := *h
	scaled.Ops = slices.Clone(h.Ops)
	for i := range scaled.Ops {
		op := &scaled.Ops[i]
		op.Call *= int64(unit)
		if op.Return != history.Never {
			op.Return *= int64(unit)
		}
	}
	return &scaled
}
