package execute

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func executorOf(t *testing.T, srv *server.Server, full string) Executor {
	t.Helper()
	workload, name, _ := strings.Cut(full, "/")
	w, _ := workloads.Find(workload)
	all := strategies.For(workload)
	site, err := client.NewSite(srv, server.DefaultPrefix, client.SiteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	candidate, err := client.Enter(w, all[slices.IndexFunc(all, func(s strategies.Strategy) bool { return s.Name == name })])
	if err != nil {
		t.Fatal(err)
	}
	pool := &Pool{Site: site}
	t.Cleanup(pool.Close)
	executor, err := New(pool, candidate, 200)
	if err != nil {
		t.Fatal(err)
	}
	executor.Observe = Commands
	return executor
}

func TestMovesDecideWhatIsSent(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	type move = schedule.Move
	add := func(client int, n int64) workloads.Action { return workloads.Action{Client: client, Op: "add", Arg: n} }
	race := workloads.Scenario{Race: []workloads.Action{add(1, 1), add(2, 10)}, After: []workloads.Action{{Client: 3, Op: "read"}}}
	first, second := move{Client: 1}, move{Client: 2}
	struck := func(hazard history.Hazard) move { return move{Client: 1, Hazard: hazard} }
	for _, test := range []struct {
		name, strategy string
		moves          []move
		// sent has the last command of each step, and final the counter at the end.
		sent     string
		final    int64
		diverged bool
	}{
		{name: "the plain order", strategy: "naive", sent: "GET SET GET SET GET", final: 11, diverged: true},
		{name: "a preemption", strategy: "naive", moves: []move{first, second, second, first}, sent: "GET GET SET SET GET", final: 1},
		{name: "a move that cannot be made", strategy: "native", moves: []move{first, first, second}, sent: "INCRBY INCRBY GET", final: 11, diverged: true},
		{name: "a crash between commands", strategy: "naive", moves: []move{struck(history.Crash), second, second}, sent: "GET GET SET GET", final: 10},
		{name: "a crash in one round trip", strategy: "native", moves: []move{struck(history.Crash), second}, sent: "INCRBY INCRBY GET", final: 11},
		{name: "a lost reply repeats the operation", strategy: "naive", moves: []move{first, struck(history.LostReply), first, first, second, second}, sent: "GET SET GET SET GET SET GET", final: 12},
		{name: "a resend repeats the flush", strategy: "naive", moves: []move{first, struck(history.Resend), first, second, second}, sent: "GET SET SET GET SET GET", final: 11},
		{name: "a WATCH holds", strategy: "watch", moves: []move{first, first, second, second, second, first, first, first, first}, sent: "WATCH GET WATCH GET EXEC EXEC WATCH GET EXEC GET", final: 11},
		{name: "a reconnect loses it", strategy: "watch", moves: []move{first, first, second, second, second, struck(history.Reconnect)}, sent: "WATCH GET WATCH GET EXEC EXEC GET", final: 1},
		{name: "a hazard with nowhere to strike", strategy: "native", moves: []move{struck(history.Reconnect), second}, sent: "INCRBY INCRBY GET", final: 11, diverged: true},
		{name: "a script flush", strategy: "lua", moves: []move{struck(history.ScriptFlush), first, second}, sent: "EVALSHA EVAL EVALSHA GET", final: 11},
	} {
		run, err := executorOf(t, srv, "counter/"+test.strategy).Run(t.Context(), schedule.Schedule{Scenario: race, Moves: test.moves})
		if err != nil || run.Fault != nil {
			t.Fatal(test.name, err, run)
		}
		var sent []string
		for _, event := range run.Events {
			if event.Kind == results.Sent {
				sent = append(sent, event.Commands[len(event.Commands)-1].Name)
			}
		}
		if got := strings.Join(sent, " "); got != test.sent || run.Ops[2].Value != test.final || run.Diverged != test.diverged {
			t.Errorf("%s: sent %s, ends at %d, diverged %t", test.name, got, run.Ops[2].Value, run.Diverged)
		}
		if crashed := slices.Contains(test.moves, struck(history.Crash)); crashed != (run.Ops[0].Outcome == history.Unknown) {
			t.Errorf("%s: the first outcome is %s", test.name, run.Ops[0].Outcome)
		}
	}
	if keys, err := srv.KeyCount(); keys != 0 {
		t.Errorf("%d keys are left (%v)", keys, err)
	}
}

func TestAStallIsOfferedPastALeaseButNotDuringARepeat(t *testing.T) {
	t.Parallel()
	executor := executorOf(t, redistest.Start(t), "lock/check-del")
	scenario := workloads.Scenario{
		Before: []workloads.Action{{Client: 1, Op: "acquire", Arg: 5000}}, Race: []workloads.Action{{Client: 1, Op: "release"}},
	}
	for hazard, offered := range map[history.Hazard]bool{"": true, history.LostReply: false} {
		run, err := executor.Run(t.Context(), schedule.Schedule{Scenario: scenario, Moves: []schedule.Move{{Client: 1, Hazard: hazard}}})
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.ContainsFunc(run.Points[1].Stalls, func(m schedule.Move) bool { return m.By == 5001*time.Millisecond }); got != offered {
			t.Errorf("after %q, the stalls are %v", hazard, run.Points[1].Stalls)
		}
	}
}

// someLibrary makes a strategy count as a library's.
type someLibrary struct{ strategies.Library }

func TestALockThatWasTakenTooSlowlyAndGivenBackMayHaveBeenHeld(t *testing.T) {
	t.Parallel()
	executor := executorOf(t, redistest.Start(t), "lock/lua")
	strategy := executor.Candidate.Strategy
	strategy.Library, strategy.ServerClock = someLibrary{}, true
	strategy.Ops["acquire"] = func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
		_, taking := env.Conn.Do("SET", req.Key, req.Owner)
		_, givingBack := env.Conn.Do("DEL", req.Key)
		return strategies.Reply{Refused: true}, errors.Join(taking, givingBack)
	}
	var err error
	if executor.Candidate, err = client.Enter(executor.Candidate.Workload, strategy); err != nil {
		t.Fatal(err)
	}
	lease := executor.Params().Lease
	run, err := executor.Run(t.Context(), schedule.Schedule{
		Scenario: workloads.Scenario{Race: []workloads.Action{{Client: 1, Op: "acquire", Arg: lease.Milliseconds()}}},
		Moves:    []schedule.Move{{Client: 1}, {Kind: schedule.Stall, Client: 1, Hazard: history.Expiry, By: lease}},
	})
	if err != nil || run.Ops[0].Outcome != history.Unknown {
		t.Errorf("got %+v, %v", run, err)
	}
}
