package main

import (
	"sync"
	"testing"

	"github.com/redis/rueidis"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/harness/proxy"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
)

// check holds a library to surviving contention, under load and in exploration, and returns what it does under resend.
func check(t *testing.T, workload string, ops proxy.Ops) results.Finding {
	t.Helper()
	p := proxy.New(proxy.Options{
		Strategy: strategies.Strategy{Workload: workload, Name: t.Name(), Claims: []history.Hazard{history.Contention}},
		Ops:      ops,
	})
	defer p.Close()
	config := harnesstest.Config(p.Strategy())
	config.Explore.Depth, config.Explore.Hazards = 1, []history.Hazard{history.Contention, history.Resend}
	findings := harnesstest.CheckConfig(t, config).Findings()
	return findings[len(findings)-1]
}

func TestGoRedisSendsALostCommandAgain(t *testing.T) {
	t.Parallel()
	if resend := check(t, "lock", redislockOps(t.Context())); resend.Verdict != checker.Violation {
		t.Errorf("under %s: %s", resend.Hazard, resend.Label())
	}
}

func TestRueidisDoesNotSendAWriteAgain(t *testing.T) {
	t.Parallel()
	var clients sync.Map
	add := func(call proxy.Call) (strategies.Reply, error) {
		made, found := clients.Load(call.Addr)
		if !found {
			client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{call.Addr}, DisableCache: true})
			if err != nil {
				return strategies.Reply{}, err
			}
			t.Cleanup(client.Close)
			clients.Store(call.Addr, client)
			made = client
		}
		client := made.(rueidis.Client)
		total, err := client.Do(t.Context(), client.B().Incrby().Key(call.Key).Increment(call.Arg).Build()).AsInt64()
		return strategies.Reply{Value: total, HasValue: true}, err
	}
	if resend := check(t, "counter", proxy.Ops{"add": add}); resend.Hazard != history.Resend || resend.Verdict != checker.Pass {
		t.Errorf("under %s: %s", resend.Hazard, resend.Explanation)
	}
}
