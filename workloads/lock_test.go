package workloads_test

import "testing"

func TestLockVerdicts(t *testing.T) {
	const (
		lock = `"workload": "lock"`
		held = "1 acquire 100 10 20 ok;"
	)
	checkVerdicts(t, []verdictCase{
		{"the lease may be over", lock, held + "2 acquire 100 104 105 ok", "pass"},
		{"the lease must be live", lock, held + "2 acquire 100 103 104 ok", "two holders"},
		{"the lease may be live", lock, held + "2 acquire 100 125 126 refused", "pass"},
		{"the lease must be over", lock, held + "2 acquire 100 126 127 refused", "stuck"},
		{"nothing narrows the range", lock, held + "1 renew 100 110 111 refused; 2 acquire 100 120 121 refused", "pass"},
		{"a tolerance of a second", lock + `, "seconds": true`, held + "2 acquire 100 1100 1101 refused", "pass"},
		{"outliving a lease", lock, held + "2 acquire 100 200 201 ok; 1 release 0 202 203 refused", "pass"},
		{"releasing another's lock", lock, held + "2 acquire 100 200 201 ok; 1 release 0 202 203 ok", "two holders"},
		{"a release refused to the holder", lock, held + "1 release 0 30 31 refused", "lost lock"},
		{"a renewal that does nothing", lock, held + "1 renew 100 80 81 ok; 2 acquire 100 130 131 ok", "two holders"},
		{"a renewal that adds", lock + `, "renew_adds": true`, held + "1 renew 100 30 31 ok; 2 acquire 100 200 201 refused", "pass"},
		{"renewals that add do not add up the tolerance", lock + `, "renew_adds": true`, held + "1 renew 100 30 30 ok; 1 renew 100 31 31 ok; 2 acquire 100 299 300 ok", "two holders"},
		{"a second acquire", lock, held + "1 acquire 100 30 31 ok", "two holders"},
		{"a second acquire allowed", lock + `, "reacquire": true`, held + "1 acquire 100 30 31 ok", "pass"},
		{"an unknown's lease has no upper end", lock, held + "3 acquire 100 30 31 unknown; 2 acquire 100 9000 9001 refused", "pass"},
		{"an unknown cannot take a live lock", lock, held + "2 acquire 100 30 31 unknown; 1 release 0 40 41 refused", "lost lock"},
		{"no expiry, but nobody refused", lock, held + "2 ttl 0 30 31 ok -1", "pass"},
		{"one unknown cannot excuse two leases", lock, held + "1 release 0 21 22 ok; 3 acquire 100 30 31 unknown; 2 acquire 100 200 201 refused; 2 acquire 100 310 311 refused", "stuck: 1 keys stuck"},
		{"but two can", lock, held + "4 acquire 100 30 31 unknown; 3 acquire 100 30 31 unknown; 2 acquire 100 200 201 refused; 2 acquire 100 310 311 refused", "pass"},
		{"unless the key has no expiry", lock, held + "4 acquire 100 30 31 unknown; 3 acquire 100 30 31 unknown; 2 acquire 100 200 201 refused; 2 acquire 100 310 311 refused; 5 ttl 0 400 401 ok -1", "stuck: 1 keys stuck"},
		{"fencing tokens rise", lock, "1 acquire 100 1 2 ok 5; 1 release 0 3 4 ok; 2 acquire 100 5 6 ok 9", "pass"},
		{"a fencing token comes again", lock, "1 acquire 100 1 2 ok 5; 1 release 0 3 4 ok; 2 acquire 100 5 6 ok 5", "stale token"},
		{"a margin", lock + `, "margin": true`, held + "2 acquire 100 1100 1101 refused", "pass"},
		{"a margin is never shorter", lock + `, "margin": true`, held + "2 acquire 100 90 91 ok", "two holders"},
		{"a silent release frees nothing of another's", lock + `, "release_silent": true`, held + "2 acquire 100 200 201 ok; 1 release 0 202 203 ok; 3 acquire 100 204 205 ok", "two holders"},
		{"a renewal retakes only a free lock", lock + `, "renew_retakes": true`, held + "2 acquire 100 200 201 ok; 1 renew 100 202 203 ok", "two holders"},
		{"nothing succeeded", lock, "1 release 0 1 2 refused; 2 ttl 0 3 4 ok -2", "undecided"},
	})
}

func TestReentrantLockVerdicts(t *testing.T) {
	const (
		reentrant = `"workload": "reentrant-lock"`
		held      = "1 acquire 100 10 20 ok;"
	)
	checkVerdicts(t, []verdictCase{
		{"free after as many releases", reentrant, held + "1 acquire 100 21 22 ok; 1 release 0 23 24 ok; 1 release 0 25 26 ok; 2 acquire 100 27 28 ok", "pass"},
		{"free too early", reentrant, held + "1 acquire 100 21 22 ok; 1 release 0 23 24 ok; 2 acquire 100 27 28 ok", "two holders"},
		{"an acquire as the lease ends may start afresh", reentrant, held + "1 acquire 100 110 111 ok; 1 release 0 112 113 ok; 2 acquire 100 114 115 ok", "pass"},
		{"a partial release may restart the lease", reentrant, held + "1 acquire 100 20 21 ok; 1 release 0 100 101 ok; 2 acquire 100 150 151 refused", "pass"},
		{"or leave it", reentrant, held + "1 acquire 100 20 21 ok; 1 release 0 100 101 ok; 2 acquire 100 160 161 ok", "pass"},
		{"but not both", reentrant, held + "1 acquire 100 20 21 ok; 1 release 0 100 101 ok; 2 acquire 100 150 151 refused; 2 acquire 100 160 161 ok", "two holders"},
		{"the holder is refused", reentrant, held + "1 acquire 100 21 22 refused", "turned away"},
	})
}
