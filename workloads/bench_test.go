package workloads_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/workloads"
)

// BenchmarkCheck is for profiling. The published figures come from recorded histories, by make perf.
func BenchmarkCheck(b *testing.B) {
	for _, w := range workloads.All() {
		b.Run(w.Name, func(b *testing.B) {
			shape := historytest.Shape{Header: history.Header{Rules: history.Rules{Terms: history.Terms{Limit: 1000, Window: 100 * time.Millisecond}}}}
			if w.Holds() {
				shape.Limit = 8 // as under load, where each client holds one
			}
			h := historytest.Simulate(rand.New(rand.NewPCG(1, 1)), shape.OrUsual(w.Name, 100_000))
			recorded := slices.Clone(h.Ops)
			for b.Loop() {
				copy(h.Ops, recorded)
				if result := w.Check(b.Context(), h, checker.Options{}); result.Verdict != checker.Pass {
					b.Fatal(result)
				}
			}
			b.ReportMetric(float64(b.N*len(recorded))/b.Elapsed().Seconds(), "checked/s")
		})
	}
}
