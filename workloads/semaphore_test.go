package workloads_test

import "testing"

func TestSemaphoreVerdicts(t *testing.T) {
	const (
		semaphore = `"workload": "semaphore", "limit": 2`
		bothHeld  = "1 acquire 100 10 11 ok; 2 acquire 500 12 13 ok;"
	)
	checkVerdicts(t, []verdictCase{
		{"a release makes room", semaphore, bothHeld + "3 acquire 100 20 21 refused; 1 release 0 22 23 ok; 3 acquire 100 24 25 ok", "pass"},
		{"so does a lapse", semaphore, bothHeld + "3 acquire 100 120 121 ok; 1 release 0 122 123 refused", "pass"},
		{"and so may an unknown release", semaphore, bothHeld + "1 release 0 20 21 unknown; 3 acquire 100 24 25 ok; 3 release 0 26 27 ok", "pass"},
		{"a third holder", semaphore, bothHeld + "3 acquire 100 20 21 ok", "too many holders: 1 permits over the limit"},
		{"a third holder after a renewal", semaphore, bothHeld + "1 renew 100 90 91 ok; 3 acquire 100 150 151 ok", "too many holders"},
		{"a lapsed permit frees another's", semaphore + `, "release_silent": true`,
			bothHeld + "3 acquire 100 120 121 ok; 1 release 0 122 123 ok; 4 acquire 100 124 125 ok", "too many holders: 1 permits over the limit"},
		{"refused with a permit free", semaphore, bothHeld + "3 acquire 100 120 121 refused", "turned away: 1 acquires turned away"},
		{"a live permit is not known", semaphore, bothHeld + "1 release 0 20 21 refused", "lost lock"},
		{"a lapsed permit is renewed", semaphore, bothHeld + "1 renew 100 200 201 ok", "wrong reply"},
		{"which is harmless while nobody needs it", semaphore + `, "lapses_lazily": true`, bothHeld + "1 renew 100 200 201 ok", "pass"},
		{"but not once somebody has", semaphore + `, "lapses_lazily": true`, bothHeld + "3 acquire 100 150 151 ok; 1 renew 100 200 201 ok", "too many holders"},
		{"a silent renewal brings back no lapsed permit", semaphore + `, "renew_silent": true`,
			bothHeld + "1 renew 100 200 201 ok; 3 acquire 100 210 211 refused", "turned away: 1 acquires turned away"},
		{"unless they lapse lazily", semaphore + `, "renew_silent": true, "lapses_lazily": true`, bothHeld + "1 renew 100 200 201 ok; 3 acquire 100 210 211 refused", "pass"},
		{"and even then not one whose place is taken", semaphore + `, "renew_silent": true, "lapses_lazily": true`,
			bothHeld + "3 acquire 100 150 151 ok; 1 renew 100 200 201 ok; 3 release 0 202 203 ok; 4 acquire 100 210 211 refused", "turned away: 1 acquires turned away"},
		{"a permit that never lapses", `"workload": "semaphore", "limit": 1`,
			"1 acquire 100 1 2 ok; 1 release 0 3 4 ok; 1 acquire 100 5 6 unknown; 2 acquire 100 200 201 refused; 2 acquire 100 310 311 refused", "stuck: 1 keys stuck"},
	})
}
