package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
)

const (
	// A run needs room for leastKeyBytes of keys to start, and keeps at most about mostKeyBytes.
	leastKeyBytes = 4 << 20
	mostKeyBytes  = 128 << 20
	// How often memory is read, on a server with a limit and on one without.
	closeWatch = 5 * time.Millisecond
	looseWatch = 50 * time.Millisecond
)

// memoryWatch is what a site remembers of its server's memory.
type memoryWatch struct {
	sync.Mutex
	// swept is the memory in use when the run last had no keys.
	swept int64
	// used is what Headroom last read, and err what it made of that. It does not read again before next.
	used int64
	next time.Time
	err  error
}

func (s *Site) guardsMemory() bool { return !s.Server.Private && !s.AllowEviction }

// Headroom returns an error that ends the run if the user's server has no room
// for twice what was added since it last looked. It may be called often and
// concurrently, since it asks the server only now and then. It removes no keys: Sweep does.
func (s *Site) Headroom() error {
	if !s.guardsMemory() {
		return nil
	}
	w := &s.memory
	w.Lock()
	defer w.Unlock()
	if w.err != nil || time.Now().Before(w.next) {
		return w.err
	}
	now, err := s.readMemory()
	if err != nil {
		return err
	}
	// The connections' buffers come only once, and were allowed for at the start.
	added := now.Used - max(w.used, w.swept+s.Buffers)
	w.err = now.Require(2 * max(added, 0))
	w.used = now.Used
	w.next = time.Now().Add(watchInterval(now))
	return w.err
}

func watchInterval(m server.Memory) time.Duration {
	if m.Limited() {
		return closeWatch
	}
	return looseWatch
}

func (s *Site) readMemory() (server.Memory, error) {
	now, err := s.Server.Memory()
	if err != nil && !errors.Is(err, server.ErrMemoryUnknown) {
		err = s.Diagnose(err)
	}
	return now, err
}

// keyBudget is how much a stretch of work may add: half the room, as an estimate may be wrong.
func (s *Site) keyBudget(m server.Memory) int64 {
	if !s.guardsMemory() {
		return mostKeyBytes
	}
	return min(m.Room/2, mostKeyBytes)
}

// Measure returns how much memory is in use, and how much a stretch of work may add. A server that does not say is taken to be roomy.
func (s *Site) Measure() (used, budget int64) {
	now, err := s.Server.Memory()
	if err != nil {
		return 0, mostKeyBytes
	}
	return now.Used, s.keyBudget(now)
}

// Sweep removes the keys made by Key, so nothing may be at work on them. That scans the
// whole database, so it is put off until ours are a fair share of it or of the memory left.
func (s *Site) Sweep() {
	all, uncounted := s.Server.KeyCount()
	due := uncounted != nil && server.Unavailable(uncounted) || all-s.OtherKeys > s.OtherKeys/4
	if !due && uncounted == nil {
		now, unknown := s.Server.Memory()
		const usualKeyBytes = 256
		if unknown != nil {
			now = server.Memory{Room: 2 * mostKeyBytes, Used: s.memory.swept + usualKeyBytes*int64(all-s.OtherKeys)}
		}
		due = now.Used-s.memory.swept > s.keyBudget(now)/2
	}
	if due {
		// After an error, the end of the run tries again, and reports.
		deleted, _ := s.Server.DeleteKeys(s.Prefix + "work:")
		_ = s.Server.EachPrimary(func(conn redis.Conn) error {
			for _, c := range s.AfterDeleting(deleted) {
				_ = conn.Send(c.Name, c.Args...) // it only queues
			}
			return conn.Flush()
		})
		s.markSwept()
	}
}

// markSwept notes the memory in use, once the server has freed what was deleted.
func (s *Site) markSwept() {
	now, _ := s.Server.Memory()
	for end := time.Now().Add(time.Second); now.Freeing && time.Now().Before(end); {
		time.Sleep(closeWatch)
		now, _ = s.Server.Memory()
	}
	s.memory.Lock()
	defer s.memory.Unlock()
	s.memory.swept, s.memory.used = now.Used, now.Used
}

// Allowance is the memory that one round of load may add to the server.
type Allowance struct {
	Bytes int64
	// Strict is set on the user's server, which going beyond it could harm.
	Strict bool

	site   *Site
	before server.Memory
	known  bool
}

// Allow returns the allowance for a round that starts now, or an error that ends the run.
func (s *Site) Allow() (Allowance, error) {
	if !s.guardsMemory() {
		now, err := s.Server.Memory()
		return Allowance{Bytes: mostKeyBytes, site: s, before: now, known: err == nil}, nil
	}
	now, err := s.readMemory()
	if err == nil {
		err = now.Require(leastKeyBytes / 4)
	}
	return Allowance{Bytes: s.keyBudget(now), Strict: true, site: s, before: now, known: true}, err
}

// Watch returns a context that ends when the allowance is spent, whoever wrote.
// stop ends the watch, and returns the most that was seen to be added.
func (a Allowance) Watch(parent context.Context) (ctx context.Context, stop func() (added int64)) {
	ctx, cancel := context.WithCancel(parent)
	var added int64
	var watching sync.WaitGroup
	look := func() bool {
		now, err := a.site.Server.Memory()
		added = max(added, now.Used-a.before.Used)
		return err == nil && added < a.Bytes || err != nil && !a.Strict
	}
	watching.Go(func() {
		for a.known {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchInterval(a.before)):
			}
			if !look() {
				cancel()
			}
		}
	})
	return ctx, func() int64 {
		cancel()
		watching.Wait()
		if a.Strict {
			look()
		}
		return added
	}
}
