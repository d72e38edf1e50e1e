package workloads_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// parse reads operations written as "client op arg call return outcome [value [reserved]]", in milliseconds, between semicolons.
func parse(t *testing.T, header, ops string) *history.History {
	t.Helper()
	var file strings.Builder
	file.WriteString(`{"format": 1, ` + header + "}\n")
	for op := range strings.SplitSeq(ops, ";") {
		f := append(strings.Fields(op), "null", "null")
		fmt.Fprintf(&file, `{"client":%s,"key":"k","op":%q,"arg":%s,"call":%s000000,"return":%s000000,"outcome":%q,"value":%s,"reserved":%s}`+"\n",
			f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7])
	}
	h, err := history.Read("test", strings.NewReader(file.String()), workloads.SchemaFor)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestVerdicts(t *testing.T) {
	const (
		counter   = `"workload": "counter"`
		stock     = `"workload": "stock"`
		lock      = `"workload": "lock"`
		reentrant = `"workload": "reentrant-lock"`
		sliding   = `"workload": "sliding-window", "limit": 2, "window_ms": 100`
		fixed     = `"workload": "fixed-window", "limit": 2, "window_ms": 100`
		visit     = `"workload": "first-visit"`
		bucket    = `"workload": "token-bucket", "limit": 4, "window_ms": 400`
		semaphore = `"workload": "semaphore", "limit": 2`
		queue     = `"workload": "queue"`
		weighted  = `"workload": "sliding-window", "limit": 2, "window_ms": 1000, "approximate": true`
		lateBurst = "1 hit 0 980 981 ok; 1 hit 0 982 983 ok;"
		emptied   = "1 hit 4 1 2 ok;"
		bothHeld  = "1 acquire 100 10 11 ok; 2 acquire 500 12 13 ok;"
		claimed   = "1 push 7 1 2 ok; 2 claim 100 10 11 ok 7;"
		held      = "1 acquire 100 10 20 ok;"
		slowHit   = "1 hit 0 0 1 ok; 2 hit 0 10 1050 ok; 3 hit 0 1060 1061 ok"
		stocked   = "1 init 2 1 2 ok;"
	)
	// want is "pass", "undecided" or a harm, and then any damage.
	tests := []struct{ name, header, ops, want string }{
		{"equal times are concurrent", counter, "1 add 1 1 2 ok 2; 2 add 1 2 3 ok 1", "pass"},
		{"a stale read", counter, "1 add 1 1 2 ok 1; 2 read 0 3 4 ok 0; 2 read 0 5 6 ok 1", "lost update"},
		{"a lost increment", counter, "1 add 1 1 4 ok 1; 2 add 1 2 3 ok 1; 1 read 0 5 6 ok 1", "lost update: 1 increments lost"},
		{"an add applied twice", counter, "1 add 3 1 2 ok; 1 read 0 5 6 ok 6", "counted twice: 3 increments counted twice"},
		{"a value from the future", counter, "1 read 0 1 2 ok 5; 1 add 5 3 4 ok; 1 read 0 5 6 ok 5", "counted twice"},
		{"an unknown applies late", counter, "1 add 5 1 2 unknown; 2 add 1 3 4 ok 1; 2 read 0 900 901 ok 6", "pass"},
		{"an unknown applies in part", counter, "1 add 5 1 2 unknown; 2 add 1 3 4 ok 1; 2 read 0 5 6 ok 3", "wrong reply"},
		{"an unknown is undone", counter, "1 add 5 1 2 unknown; 2 add 1 3 4 ok 6; 2 read 0 5 6 ok 1", "lost update"},
		{"a failed add applies", counter, "1 add 5 1 2 failed; 2 add 1 3 4 ok 6", "counted twice: 5 increments counted twice"},
		{"rounding above 2^53", counter, "1 add 9007199254740992 1 2 ok; 1 add 1 3 4 ok 9007199254740992", "wrong reply"},
		{"overflow", counter, "1 add 9223372036854775807 1 2 ok; 1 add 1 3 4 ok -9223372036854775808", "wrong reply"},
		{"one kind never answered", counter, "1 add 1 1 2 unknown; 2 read 0 3 4 ok 0", "undecided"},

		{"sold out", stock, stocked + "1 reserve 2 3 4 ok 0 2; 2 reserve 1 3 5 refused; 2 init 9 6 7 refused", "pass"},
		{"a missing item", stock, "1 reserve 1 1 2 refused; 1 read 0 3 4 ok 0 0", "pass"},
		{"oversold", stock, stocked + "1 reserve 2 3 6 ok; 2 reserve 1 4 5 ok", "oversold: 1 units oversold"},
		{"an order that fitted", stock, stocked + "1 reserve 3 3 6 refused; 2 reserve 2 4 5 refused; 1 read 0 7 8 ok 2 0", "turned away: 1 orders turned away"},
		{"half a move", stock, stocked + "1 reserve 1 3 4 unknown; 1 reserve 9 3 4 refused; 2 read 0 5 6 ok 1 0", "wrong reply"},
		{"taken twice", stock, stocked + "1 reserve 1 3 4 ok; 2 read 0 5 6 ok 0 2", "counted twice: 1 units taken with no order"},
		{"taken for an order that was refused", stock, stocked + "1 reserve 2 3 4 refused; 2 read 0 5 6 ok 0 2", "units lost: 2 units taken with no order"},
		{"an init's value means nothing", stock, "1 init 10 1 2 ok 1", "pass"},
		{"stocked twice", stock, stocked + "2 init 2 3 4 ok", "lost update"},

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

		{"free after as many releases", reentrant, held + "1 acquire 100 21 22 ok; 1 release 0 23 24 ok; 1 release 0 25 26 ok; 2 acquire 100 27 28 ok", "pass"},
		{"free too early", reentrant, held + "1 acquire 100 21 22 ok; 1 release 0 23 24 ok; 2 acquire 100 27 28 ok", "two holders"},
		{"an acquire as the lease ends may start afresh", reentrant, held + "1 acquire 100 110 111 ok; 1 release 0 112 113 ok; 2 acquire 100 114 115 ok", "pass"},
		{"a partial release may restart the lease", reentrant, held + "1 acquire 100 20 21 ok; 1 release 0 100 101 ok; 2 acquire 100 150 151 refused", "pass"},
		{"or leave it", reentrant, held + "1 acquire 100 20 21 ok; 1 release 0 100 101 ok; 2 acquire 100 160 161 ok", "pass"},
		{"but not both", reentrant, held + "1 acquire 100 20 21 ok; 1 release 0 100 101 ok; 2 acquire 100 150 151 refused; 2 acquire 100 160 161 ok", "two holders"},
		{"the holder is refused", reentrant, held + "1 acquire 100 21 22 refused", "turned away"},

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

		{"two counters let a late burst in again", weighted, lateBurst + "1 hit 0 1600 1601 ok; 1 hit 0 1602 1603 ok; 1 hit 0 1604 1605 refused", "pass"},
		{"but not at once", weighted, lateBurst + "1 hit 0 1100 1101 ok; 1 hit 0 1102 1103 ok", "over limit: 1 hits admitted over the limit"},
		{"and they forget it", weighted, lateBurst + "1 hit 0 1900 1901 refused", "turned away"},

		{"tokens come back evenly", bucket, emptied + "1 hit 1 50 51 refused; 1 hit 2 210 211 ok; 1 hit 1 212 213 refused; 1 hit 1 310 311 ok", "pass"},
		{"a token too soon", bucket, emptied + "1 hit 1 90 91 ok", "over limit: 1 hits admitted over the limit"},
		{"a bucket holds no more than its limit", bucket, "1 hit 1 1 2 ok; 1 hit 4 9000 9001 ok; 1 hit 1 9002 9003 ok", "over limit: 1 hits admitted over the limit"},
		{"a cost above the limit", bucket, "1 hit 5 1 2 ok", "over limit: 1 hits admitted over the limit"},
		{"a cost that is left out is 1", bucket, "1 hit 3 1 2 ok; 1 hit null 3 4 ok; 1 hit null 5 6 refused", "pass"},
		{"the tolerance does not excuse the last token", bucket, "1 hit 3 1 2 ok; 1 hit 1 3 4 refused", "turned away: 1 hits turned away"},
		{"a fraction thrown away", bucket, emptied + "1 hit 1 160 161 ok; 1 hit 1 220 221 refused", "turned away: 1 hits turned away"},
		{"a refusal that takes tokens", bucket, "1 hit 2 1 2 ok; 1 hit 3 3 4 refused; 1 hit 1 5 6 refused", "turned away: 1 hits turned away"},
		{"an unknown may take tokens", bucket, "1 hit 2 1 2 ok; 2 hit 2 3 4 unknown; 1 hit 1 5 6 refused", "pass"},
		{"but not for ever", bucket, emptied + "2 hit 4 3 4 unknown; 1 hit 1 500 501 refused; 1 hit 1 950 951 refused", "stuck: 1 keys stuck"},
		{"a beat brings a token early", bucket + `, "whole_tokens": true`, emptied + "1 hit 1 10 11 ok", "pass"},
		{"but only one", bucket + `, "whole_tokens": true`, emptied + "1 hit 2 10 11 ok", "over limit: 1 hits admitted over the limit"},
		{"a slow hit finds the key expired", bucket + `, "caller_clock": true`, emptied + "2 hit 1 3 450 ok; 1 hit 4 451 452 ok", "pass"},
		{"which the server's clock does not excuse", bucket, emptied + "2 hit 1 3 450 ok; 1 hit 4 451 452 ok", "over limit: 1 hits admitted over the limit"},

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
		{"a permit that never lapses", `"workload": "semaphore", "limit": 1`,
			"1 acquire 100 1 2 ok; 1 release 0 3 4 ok; 1 acquire 100 5 6 unknown; 2 acquire 100 200 201 refused; 2 acquire 100 310 311 refused", "stuck: 1 keys stuck"},

		{"a lapsed claim comes back", queue, claimed + "3 claim 100 50 51 refused; 3 claim 100 120 121 ok 7; 3 ack 7 122 123 ok; 2 ack 7 124 125 refused; 2 claim 100 900 901 refused", "pass"},
		{"in any order", queue, "1 push 7 1 2 ok; 1 push 8 3 4 ok; 2 claim 100 10 11 ok 8; 3 claim 100 12 13 ok 7", "pass"},
		{"a job for two", queue, claimed + "3 claim 100 50 51 ok 7", "given twice"},
		{"a job after its ack", queue, claimed + "2 ack 7 200 201 ok; 3 claim 100 202 203 ok 7", "given after its ack"},
		{"unless the ack was late and says nothing", queue + `, "ack_silent": true`, claimed + "2 ack 7 200 201 ok; 3 claim 100 202 203 ok 7", "pass"},
		{"an ack in time counts even so", queue + `, "ack_silent": true`, claimed + "2 ack 7 20 21 ok; 3 claim 100 202 203 ok 7", "given after its ack"},
		{"an ack refused in time", queue, claimed + "2 ack 7 20 21 refused", "wrong reply"},
		{"a job from nowhere", queue, "1 push 7 1 2 failed; 2 claim 100 10 11 ok 7", "never pushed"},
		{"a pushed job is lost", queue, "1 push 7 1 2 ok; 1 push 8 3 4 ok; 2 claim 100 10 11 refused", "job lost: 2 jobs lost"},
		{"a claimed job is lost", queue, claimed + "3 claim 100 120 121 refused", "job lost: 1 jobs lost"},
		{"a job is overlooked", queue, claimed + "3 claim 100 120 121 refused; 3 claim 100 122 123 ok 7", "turned away"},
		{"a reap that came too soon", queue, claimed + "3 reap 0 50 51 ok; 3 claim 100 120 121 refused", "pass"},
		{"a reap that missed it", queue, claimed + "3 reap 0 118 119 ok; 3 claim 100 120 121 refused", "job lost: 1 jobs lost"},
		{"an unknown claim may hide a job", queue, "1 push 7 1 2 ok; 2 claim 100 3 4 unknown; 3 claim 100 500 501 refused", "pass"},
		{"but not for two leases", queue, "1 push 7 1 2 ok; 2 claim 100 3 4 unknown; 3 claim 100 5 6 refused; 3 claim 100 120 121 refused", "job lost: 1 jobs lost"},
		{"nor two jobs", queue, "1 push 7 1 2 ok; 1 push 8 1 2 ok; 2 claim 100 3 4 unknown; 3 claim 100 5 6 refused", "job lost: 1 jobs lost"},
		{"one number for two jobs", queue, claimed + "1 push 7 20 21 ok; 3 claim 100 50 51 ok 7", "undecided"},

		{"one first visit", visit, "1 visit 0 1 4 refused; 2 visit 0 2 3 ok", "pass"},
		{"two first visits", visit, "1 visit 0 1 4 ok; 2 visit 0 2 3 ok", "duplicate: 1 duplicates admitted"},
		{"refused before the first", visit, "1 visit 0 1 2 refused; 2 visit 0 3 4 ok", "turned away"},
	}
	for _, test := range tests {
		h := parse(t, test.header, test.ops)
		t.Run(h.Workload+"/"+test.name, func(t *testing.T) {
			w := find(t, h.Workload)
			result := w.Judge(t.Context(), h, checker.Options{})
			got := string(result.Verdict)
			if result.Verdict == checker.Violation {
				got = result.Harm
			}
			for _, damage := range result.Damage {
				got += fmt.Sprintf(": %d %s", damage.Count, damage.What)
			}
			if got != test.want {
				t.Errorf("got %q (%s), want %q", got, result.Explanation, test.want)
			}
			if alone := w.Judge(t.Context(), h, checker.Options{Unaided: true}); alone.Verdict != result.Verdict {
				t.Errorf("porcupine alone says %s", alone.Verdict)
			}
		})
	}
}

func TestAnUnexplainedErrorCannotPass(t *testing.T) {
	h := parse(t, `"workload": "counter", "error": "OOM"`, "1 add 1 1 2 ok 1")
	if got := find(t, "counter").Judge(t.Context(), h, checker.Options{}); got.Verdict != checker.Undecided || !strings.Contains(got.Explanation, "OOM") {
		t.Errorf("got %+v", got)
	}
}

func TestAKeyThatStaysIsALeak(t *testing.T) {
	const fixed = `"workload": "fixed-window", "limit": 2, "window_ms": 100`
	for ttl, want := range map[string]string{"-1": "no expiry", "3600000000": "wrong unit", "90": "", "-2": ""} {
		got := find(t, "fixed-window").Leak(parse(t, fixed, "1 hit 0 1 2 ok; 1 ttl 0 3 4 ok "+ttl))
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("a TTL of %s: got %q, want %q", ttl, got, want)
		}
	}
}

func TestOverruns(t *testing.T) {
	h := parse(t, `"workload": "lock"`, "1 acquire 100 0 1 ok; 2 acquire 100 110 111 ok; 1 release 0 120 121 refused;"+
		"2 release 0 300 301 refused; 3 acquire 100 310 311 ok; 3 renew 100 400 401 ok; 3 release 0 480 481 ok")
	if got, want := find(t, "lock").Overruns(h), (workloads.Overrun{Outlived: 2, Overlapped: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
