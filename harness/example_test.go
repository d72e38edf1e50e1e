package harness_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Judge your own code on a built-in workload.
func Example() {
	mine := strategies.Strategy{Workload: "counter", Name: "hincrby", Ops: strategies.Ops{
		"add": func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
			total, err := redis.Int64(env.Conn.Do("HINCRBY", req.Key, "views", req.Arg))
			return strategies.Reply{Value: total, HasValue: true}, err
		},
	}}
	config := harnesstest.Config(mine) // harness.NewConfig has the command line's defaults
	config.Explore.Hazards = []history.Hazard{history.Contention, history.LostReply}
	run, err := harness.Run(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("under load:", run.Cells[0].Verdict)
	for _, e := range run.Explorations {
		fmt.Printf("%s: %s\n", e.Hazard, e.Verdict)
	}
	// Output:
	// under load: pass
	// contention: pass
	// lost-reply: violation
}

// Define a workload of your own: a high score, which only ever rises.
func Example_workload() {
	const submit history.Kind = 0
	highScore := &workloads.Workload{
		Name: "high-score", Unit: "scores",
		Ops: []workloads.OpSpec{{Name: "submit", Arg: workloads.Count}},
		Model: func(history.Rules, []history.Op) checker.Judge {
			return &checker.Model[int64]{Step: func(best int64, op *history.Op, _ int) (int64, bool) {
				return max(best, op.Arg), (op.Arg <= best) == (op.Outcome == history.Refused)
			}}
		},
		Traffic: func(c workloads.Client, _ workloads.Params) {
			if c.Do(c.Pick(), submit, c.Rand().Int64N(1000)).Answered() {
				c.Score()
			}
		},
		Scenarios: func(workloads.Params) []workloads.Scenario {
			return []workloads.Scenario{{
				Race:  []workloads.Action{{Client: 1, Op: "submit", Arg: 5}, {Client: 2, Op: "submit", Arg: 9}},
				After: []workloads.Action{{Client: 3, Op: "submit", Arg: 7}},
			}}
		},
	}
	getThenSet := strategies.Strategy{Workload: "high-score", Name: "get-set", Ops: strategies.Ops{
		"submit": func(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
			best, err := redis.Int64(env.Conn.Do("GET", req.Key))
			if err != nil && !errors.Is(err, redis.ErrNil) {
				return strategies.Reply{}, err
			}
			if req.Arg <= best {
				return strategies.Reply{Refused: true}, nil
			}
			_, err = env.Conn.Do("SET", req.Key, req.Arg)
			return strategies.Reply{}, err
		},
	}}
	config := harnesstest.Config(getThenSet)
	config.Workloads = []*workloads.Workload{highScore}
	run, err := harness.Run(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Explorations[0].Explanation)
	// Output:
	// no order of the other operations explains client 3's submit(7) → ok
}

// verdictOnly lets a test see Check fail.
type verdictOnly struct {
	testing.TB
	report string
}

func (v *verdictOnly) Errorf(format string, args ...any) { v.report = fmt.Sprintf(format, args...) }

func TestCheckFailsWithTheTranscript(t *testing.T) {
	t.Parallel()
	harnesstest.Check(t, counterWith(command("INCRBY")))
	failing := &verdictOnly{TB: t}
	harnesstest.Check(failing, builtIn(t, "counter/naive")[0])
	if !strings.Contains(failing.report, "SET {key}") {
		t.Errorf("got %q", failing.report)
	}
}
