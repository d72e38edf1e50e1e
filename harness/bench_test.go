package harness_test

import "testing"

// BenchmarkExplore is for profiling. The published figures come from make perf.
func BenchmarkExplore(b *testing.B) {
	for _, name := range []string{"lock/lua", "stock/lua", "counter/watch", "counter/fenced"} {
		b.Run(name, func(b *testing.B) {
			config := exploring(b, builtIn(b, name)...)
			config.OwnsProcess = true
			schedules := 0
			for b.Loop() {
				for _, e := range mustRun(b, config).Explorations {
					if !e.Inherited {
						schedules += e.Schedules
					}
				}
			}
			b.ReportMetric(float64(schedules)/b.Elapsed().Seconds(), "schedules/s")
		})
	}
}
