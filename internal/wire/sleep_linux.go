package wire

import (
	"container/heap"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// SleepUntil returns at t or some tens of microseconds after, never before.
//
// time.Sleep is up to a millisecond late in an idle process, because the runtime
// waits in epoll, whose timeout counts milliseconds. Here all sleepers share one
// timerfd, which ends that wait on time and holds neither a thread nor a core.
func SleepUntil(t time.Time) {
	wait := time.Until(t)
	if wait <= 0 {
		return
	}
	clock := sharedAlarm()
	if clock == nil {
		time.Sleep(wait)
		return
	}
	wake := wakeChannels.Get().(chan struct{})
	clock.add(sleeper{t, wake})
	<-wake
	wakeChannels.Put(wake)
}

// minAlarmGap lets sleepers that are due close together share one wake-up.
const minAlarmGap = 10 * time.Microsecond

var wakeChannels = sync.Pool{New: func() any { return make(chan struct{}, 1) }}

// sharedAlarm is nil if the process had no file descriptor to spare.
var sharedAlarm = sync.OnceValue(func() *alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil
	}
	return &alarm{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}
})

type alarm struct {
	fd   int
	file *os.File // fd, registered with the runtime's poller

	mu       sync.Mutex
	sleepers sleepers
}

func (a *alarm) add(s sleeper) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Fix in place of Push, which would allocate.
	a.sleepers = append(a.sleepers, s)
	heap.Fix(&a.sleepers, len(a.sleepers)-1)
	if a.sleepers[0].wake == s.wake {
		a.set()
	}
	if len(a.sleepers) == 1 {
		go a.ring()
	}
}

// set aims the timer at the earliest sleeper.
func (a *alarm) set() {
	wait := max(time.Until(a.sleepers[0].due), minAlarmGap)
	// This only fails for a bad descriptor or a negative time.
	_ = unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(wait))}, nil)
}

// ring runs for as long as anyone sleeps.
func (a *alarm) ring() {
	var expirations [8]byte
	for more := true; more; more = a.wakeDue() {
		_, _ = a.file.Read(expirations[:])
	}
}

// wakeDue reports whether any sleeper is left.
func (a *alarm) wakeDue() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for now := time.Now(); len(a.sleepers) > 0; heap.Pop(&a.sleepers) {
		if a.sleepers[0].due.After(now) {
			a.set()
			return true
		}
		a.sleepers[0].wake <- struct{}{}
	}
	return false
}

type sleeper struct {
	due  time.Time
	wake chan struct{}
}

// sleepers is a heap with the earliest first.
type sleepers []sleeper

func (s *sleepers) Len() int           { return len(*s) }
func (s *sleepers) Less(i, j int) bool { return (*s)[i].due.Before((*s)[j].due) }
func (s *sleepers) Swap(i, j int)      { (*s)[i], (*s)[j] = (*s)[j], (*s)[i] }
func (s *sleepers) Push(x any)         { *s = append(*s, x.(sleeper)) }

// Pop returns nothing, which saves an allocation.
func (s *sleepers) Pop() any {
	*s = (*s)[:len(*s)-1]
	return nil
}
