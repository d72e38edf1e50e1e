package acceptance_test

import (
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// Bugs that people have shipped, each beside its cure.
func TestBugsFromTheField(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, broken, cured string
		hazard              history.Hazard
		harm                string
		shows               []string
	}{
		{name: "dies between SETNX and PEXPIRE", broken: "lock/naive", cured: "lock/lua", hazard: history.Crash, harm: "stuck", shows: []string{"SETNX", "crashes", "passes", "refused"}},
		{name: "bare DEL after the lease", broken: "lock/naive", cured: "lock/lua", hazard: history.Expiry, harm: "two holders", shows: []string{"SETNX", "pass", "SETNX", "DEL"}},
		{name: "SET NX is resent", broken: "lock/watch", cured: "lock/lua-once", hazard: history.LostReply, harm: "false refusal", shows: []string{"NX", "lost", "NX", "refused"}},
		{name: "INCR is resent", broken: "counter/native", cured: "counter/lua-once", hazard: history.LostReply, harm: "counted twice", shows: []string{"INCRBY", "lost", "INCRBY"}},
		{name: "EXEC on a new connection", broken: "counter/watch", cured: "counter/lua", hazard: history.Reconnect, harm: "lost update", shows: []string{"WATCH", "EXEC", "replaced", "EXEC"}},
		{name: "a reentrant release is resent", broken: "reentrant-lock/lua-ttl", cured: "reentrant-lock/lua-once", hazard: history.LostReply, harm: "two holders", shows: []string{"acquire", "acquire", "release", "lost", "→ ok"}},
		{name: "dies between INCR and PEXPIRE", broken: "fixed-window/incr-expire", cured: "fixed-window/multi", hazard: history.Crash, harm: "stuck", shows: []string{"INCR", "crashes", "passes", "refused"}},
		{name: "a worker pops a job and dies", broken: "queue/pop", cured: "queue/lmove", hazard: history.Crash, harm: "job lost", shows: []string{"LPUSH", "RPOP", "crashes", "refused"}},
		{name: "the replica never got the lock", broken: "lock/lua", cured: "lock/lua-wait", hazard: history.Failover, harm: "two holders", shows: []string{"behind", "→ ok", "takes over", "→ ok"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			run := bench(t, "explore", "--strategy", test.broken+","+test.cured, "--hazard", string(test.hazard)).run
			broken, cured := run.Explorations[0], run.Explorations[1]
			if broken.Verdict != checker.Violation || broken.Harm != test.harm || cured.Verdict != checker.Pass {
				t.Fatalf("broken: %+v\ncured: %+v", broken.Result, cured.Result)
			}
			for _, event := range broken.Transcript.Events {
				if len(test.shows) > 0 && strings.Contains(event.Text, test.shows[0]) {
					test.shows = test.shows[1:]
				}
			}
			if len(test.shows) > 0 {
				t.Errorf("the transcript lacks %q: %+v", test.shows, broken.Transcript.Events)
			}
		})
	}
}
