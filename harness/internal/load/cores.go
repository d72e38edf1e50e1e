package load

import (
	"runtime"
	"sync"
)

// sparing counts the rounds under way that leave a core to their server.
var sparing struct {
	sync.Mutex
	rounds, procs int
}

// spareACore keeps Go's scheduler off one core until the returned function is
// called. Its idle threads spin, and would otherwise take turns with a server on
// this machine, which costs throughput and adds milliseconds to the tail.
func spareACore() (restore func()) {
	sparing.Lock()
	defer sparing.Unlock()
	if sparing.rounds++; sparing.rounds == 1 {
		sparing.procs = runtime.GOMAXPROCS(0)
		runtime.GOMAXPROCS(min(sparing.procs, max(runtime.NumCPU()-1, 1)))
	}
	return func() {
		sparing.Lock()
		defer sparing.Unlock()
		if sparing.rounds--; sparing.rounds == 0 {
			runtime.GOMAXPROCS(sparing.procs)
		}
	}
}
