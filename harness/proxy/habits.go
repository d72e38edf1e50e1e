package proxy

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// habits are what the library has been seen to do, over all its clients.
type habits struct {
	// sends is set once it has sent a command.
	sends atomic.Bool
	// signs goes up with each command and answer of an operation.
	signs atomic.Int64
	// underWay and begun count its operations.
	underWay, begun atomic.Int64

	mutex sync.Mutex
	// trailing has the operations that leave commands behind them, and watched counts the looks for that.
	trailing map[string]bool
	watched  map[outcome]int
	// renewals has the signature of each flush that it sent by itself during a hold.
	renewals  map[string]bool
	overheads []time.Duration
}

type outcome struct {
	op      string
	refused bool
}

// mayTrail reports whether to wait for more commands after an answer: the first few times, and always if any ever came.
func (h *habits) mayTrail(op string, refused bool) bool {
	const looks = 4
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.watched == nil {
		h.watched = map[outcome]int{}
	}
	key := outcome{op: op, refused: refused}
	h.watched[key] = min(h.watched[key], looks) + 1
	return h.trailing[op] || h.watched[key] <= looks
}

func (h *habits) trailed(op string) { h.add(&h.trailing, op) }

func (h *habits) renewed(signature string) { h.add(&h.renewals, signature) }

func (h *habits) add(set *map[string]bool, name string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[name] = true
}

func (h *habits) renews(signature string) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.renewals[signature]
}

// stopwatch times one operation.
type stopwatch struct {
	habits *habits
	start  time.Time
	number int64
	alone  bool
}

func (h *habits) begin() stopwatch {
	return stopwatch{habits: h, start: time.Now(), number: h.begun.Add(1), alone: h.underWay.Add(1) == 1}
}

// end says how long it took, or 0 if others ran beside it.
func (s stopwatch) end() time.Duration {
	s.habits.underWay.Add(-1)
	s.habits.signs.Add(1)
	if !s.alone || s.habits.begun.Load() != s.number {
		return 0
	}
	return time.Since(s.start)
}

func (h *habits) timed(overhead time.Duration) {
	const enough = 1000
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.overheads) < enough && overhead > 0 {
		h.overheads = append(h.overheads, overhead)
	}
}

// overhead is the lower quartile, since the first operations also connect and warm the library up.
func (h *habits) overhead() time.Duration {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.overheads) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(h.overheads))[len(h.overheads)/4]
}
