package workloads_test

import "testing"

func TestWindowVerdicts(t *testing.T) {
	const (
		sliding = `"workload": "sliding-window", "limit": 2, "window_ms": 100`
		fixed   = `"workload": "fixed-window", "limit": 2, "window_ms": 100`
		slowHit = "1 hit 0 0 1 ok; 2 hit 0 10 1050 ok; 3 hit 0 1060 1061 ok"
	)
	checkVerdicts(t, []verdictCase{
		{"the window slides", sliding, "1 hit 0 1 2 ok; 1 hit 0 50 51 ok; 1 hit 0 60 61 refused; 1 hit 0 110 111 ok; 1 hit 0 112 113 refused", "pass"},
		{"a burst across a boundary", sliding, "1 hit 0 1 2 ok; 1 hit 0 90 91 ok; 1 hit 0 110 111 ok; 1 hit 0 112 113 ok", "over limit: 1 hits admitted over the limit"},
		{"refused with room", sliding, "1 hit 0 1 2 ok; 1 hit 0 3 4 refused", "turned away: 1 hits turned away"},
		{"a limiter with no expiry", sliding, "1 hit 0 1 2 unknown; 2 hit 0 1 2 ok; 2 hit 0 200 201 refused; 2 hit 0 400 401 refused", "stuck: 1 keys stuck"},
		{"a hit lasts from when there was room for it", `"workload": "sliding-window", "limit": 1, "window_ms": 1000`, slowHit, "over limit"},
		{"unless it counts from its caller's clock", `"workload": "sliding-window", "limit": 1, "window_ms": 1000, "caller_clock": true`, slowHit, "pass"},
		{"so does a fixed window", `"workload": "fixed-window", "limit": 1, "window_ms": 1000`, slowHit, "over limit"},
		{"refusals that count", sliding + `, "refusals_count": true`, "1 hit 0 1 2 ok; 1 hit 0 3 4 ok; 1 hit 0 60 61 refused; 1 hit 0 62 63 refused; 1 hit 0 120 121 refused", "pass"},
		{"windows that follow the clock", fixed + `, "follows_clock": true`, "1 hit 0 80 81 ok; 1 hit 0 82 83 ok; 1 hit 0 110 111 ok; 1 hit 0 112 113 ok", "pass"},
		{"still have a limit", fixed + `, "follows_clock": true`, "1 hit 0 110 111 ok; 1 hit 0 112 113 ok; 1 hit 0 180 181 ok", "over limit"},
		{"a fixed window allows that burst", fixed, "1 hit 0 1 2 ok; 1 hit 0 90 91 ok; 1 hit 0 110 111 ok; 1 hit 0 112 113 ok", "pass"},
		{"a refused hit may have opened the window", fixed, "1 hit 0 0 52 refused; 2 hit 0 50 51 ok; 2 hit 0 51 52 ok; 3 hit 0 110 111 ok", "pass"},
		{"one too many", fixed, "1 hit 0 1 2 ok; 1 hit 0 3 4 ok; 1 hit 0 5 6 ok", "over limit: 1 hits admitted over the limit"},
		{"the limit never resets", fixed, "1 hit 0 1 2 ok; 1 hit 0 3 4 ok; 1 hit 0 200 201 refused", "turned away: 1 hits turned away"},
	})
}

func TestApproximateWindowVerdicts(t *testing.T) {
	const (
		weighted  = `"workload": "sliding-window", "limit": 2, "window_ms": 1000, "approximate": true`
		lateBurst = "1 hit 0 980 981 ok; 1 hit 0 982 983 ok;"
	)
	checkVerdicts(t, []verdictCase{
		{"two counters let a late burst in again", weighted, lateBurst + "1 hit 0 1600 1601 ok; 1 hit 0 1602 1603 ok; 1 hit 0 1604 1605 refused", "pass"},
		{"but not at once", weighted, lateBurst + "1 hit 0 1100 1101 ok; 1 hit 0 1102 1103 ok", "over limit: 1 hits admitted over the limit"},
		{"and they forget it", weighted, lateBurst + "1 hit 0 1900 1901 refused", "turned away"},
	})
}
