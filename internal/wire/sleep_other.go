//go:build !linux

package wire

import "time"

// SleepUntil returns at t or as soon after as the runtime's timers allow.
func SleepUntil(t time.Time) { time.Sleep(time.Until(t)) }
