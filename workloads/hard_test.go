package workloads_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/workloads"
)

// The histories on which porcupine alone gives no answer. The deadline only keeps a failure from hanging.
func TestHardHistoriesAreDecided(t *testing.T) {
	type shape = historytest.Shape
	limit := func(n int64) history.Header {
		return history.Header{Rules: history.Rules{Terms: history.Terms{Limit: n, Window: 50 * time.Millisecond}}}
	}
	approximate := limit(100)
	approximate.Variants = history.Variants{"approximate"}
	tests := []struct {
		workload, name string
		shape
	}{
		{"counter", "unknowns of equal size", shape{Unknown: 0.01}},
		{"counter", "unknowns of mixed sizes, some late", shape{Unknown: 0.01, Sizes: 100, Late: 0.2}},
		{"counter", "dozens of timed-out writes in a short history", shape{Ops: 400, Clients: 8, Unknown: 0.2, Sizes: 5, Reads: 0.3}},
		{"counter", "replies with no value", shape{Valueless: 1, Reads: 0.3, Unknown: 0.01}},
		{"counter", "replies with no value, mixed sizes", shape{Valueless: 1, Reads: 0.2, Sizes: 5}},
		{"counter", "replies with no value, mixed sizes, unknowns", shape{Valueless: 1, Reads: 0.5, Sizes: 5, Unknown: 0.01}},
		{"counter", "256 clients, half reads", shape{Clients: 256, Reads: 0.5, Sizes: 5}},
		{"stock", "unknowns of mixed sizes", shape{Unknown: 0.01, Sizes: 5, Reads: 0.2}},
		{"stock", "replies with no value", shape{Valueless: 1, Reads: 0.1, Sizes: 5}},
		{"lock", "leases that run out", shape{Latency: 30 * time.Millisecond}},
		{"lock", "unknowns", shape{Unknown: 0.01}},
		{"reentrant-lock", "leases that run out", shape{Latency: 30 * time.Millisecond}},
		{"reentrant-lock", "unknowns", shape{Unknown: 0.002}},
		{"sliding-window", "limit 5", shape{Header: limit(5), Unknown: 0.0001}},
		{"sliding-window", "limit 1000", shape{Header: limit(1000), Unknown: 0.01}},
		{"sliding-window", "approximate", shape{Header: approximate, Unknown: 0.001}},
		{"token-bucket", "limit 5", shape{Header: limit(5), Sizes: 3, Unknown: 0.001}},
		{"token-bucket", "limit 1000", shape{Header: limit(1000), Sizes: 5, Unknown: 0.01}},
		{"semaphore", "limit 2", shape{Header: limit(2), Unknown: 0.002}},
		{"semaphore", "limit 16", shape{Header: limit(16), Unknown: 0.002}},
		{"semaphore", "leases that run out", shape{Header: limit(16), Latency: 30 * time.Millisecond}},
		{"queue", "unknowns", shape{Unknown: 0.01}},
		{"queue", "leases that run out", shape{Latency: 30 * time.Millisecond}},
		{"fixed-window", "limit 5", shape{Header: limit(5)}},
		{"fixed-window", "limit 1000", shape{Header: limit(1000)}},
	}
	for _, test := range tests {
		t.Run(test.workload+"/"+test.name, func(t *testing.T) {
			t.Parallel()
			s := test.OrUsual(test.workload, 15_000)
			w, h := find(t, test.workload), historytest.Simulate(rand.New(rand.NewPCG(1, 1)), s)
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			if got := w.Judge(ctx, h, checker.Options{}); got.Verdict != checker.Pass {
				t.Fatalf("legal: got %+v", got)
			}
			historytest.BreakNearEnd(h)
			got := w.Judge(ctx, h, checker.Options{})
			if got.Verdict != checker.Violation || len(got.Counterexample.Ops) > 10 {
				t.Fatalf("broken near the end: got %+v %+v", got, got.Counterexample)
			}
		})
	}
}

func find(t *testing.T, name string) *workloads.Workload {
	t.Helper()
	w, err := workloads.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return w
}
