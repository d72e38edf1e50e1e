package wire_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

// closedLoop shares b.N calls out among clients.
func closedLoop(b *testing.B, clients int, call func(client, i int)) {
	var (
		next    atomic.Int64
		running sync.WaitGroup
	)
	b.ReportAllocs()
	b.ResetTimer()
	for client := range clients {
		running.Go(func() {
			for i := int(next.Add(1)); i <= b.N; i = int(next.Add(1)) {
				call(client, i-1)
			}
		})
	}
	running.Wait()
	b.StopTimer()
}

func BenchmarkRoundTrip(b *testing.B) {
	srv := redistest.Start(b)
	for _, size := range []struct{ clients, connections int }{{1, 1}, {16, 16}, {64, 64}, {256, 256}, {64, 4}} {
		b.Run(fmt.Sprintf("clients=%d/connections=%d", size.clients, size.connections), func(b *testing.B) {
			transport := srv.Transport
			if size.connections < size.clients {
				shared := srv.Shared(size.connections)
				defer shared.Close()
				transport = shared.Transport
			}
			conns := make([]*wire.Conn, size.clients)
			for i := range conns {
				conns[i] = over(b, transport(nil), nil)
				redistest.Do(b, conns[i], "PING")
			}
			args := []any{"n", 1}
			closedLoop(b, size.clients, func(client, _ int) {
				if _, err := conns[client].Do("INCRBY", args...); err != nil {
					b.Error(err)
				}
			})
		})
	}
}

func BenchmarkSleepUntil(b *testing.B) {
	for _, clients := range []int{1, 64, 2000} {
		for _, wait := range []time.Duration{200 * time.Microsecond, 5 * time.Millisecond} {
			b.Run(fmt.Sprintf("clients=%d/wait=%v", clients, wait), func(b *testing.B) {
				late := make([]time.Duration, b.N)
				closedLoop(b, clients, func(_, i int) {
					due := time.Now().Add(wait)
					wire.SleepUntil(due)
					late[i] = time.Since(due)
				})
				slices.Sort(late)
				b.ReportMetric(float64(late[b.N/2]), "p50-late-ns")
				b.ReportMetric(float64(late[b.N*99/100]), "p99-late-ns")
			})
		}
	}
}
