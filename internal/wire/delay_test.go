package wire_test

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestSleepUntilWakesEveryoneAndNoOneEarly(t *testing.T) {
	var sleepers sync.WaitGroup
	for seed := range uint64(200) {
		sleepers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 20 {
				due := time.Now().Add(time.Duration(random.IntN(2000)-100) * time.Microsecond)
				wire.SleepUntil(due)
				if early := time.Until(due); early > 0 {
					t.Errorf("woke %v early", early)
				}
			}
		})
	}
	sleepers.Wait()
}

func TestDelayAddsToARoundTrip(t *testing.T) {
	const rtt = 20 * time.Millisecond
	conn := over(t, wire.Delay(redistest.Start(t).Transport(nil), rtt), nil)
	start := time.Now()
	expect(t, conn, "1 2 3", "INCR n", "INCR n", "INCR n")
	if took := time.Since(start); took < rtt {
		t.Errorf("took %v", took)
	}
}
