package wire

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxBatchesInFlight is how far a pipe's writer may run ahead of its reader.
const maxBatchesInFlight = 1024

var errSharedClosed = notSentError{errors.New("the shared connections are closed")}

// pipe is one shared connection. A writer sends whatever has queued up as one
// batch, without waiting for earlier replies; a reader hands replies out in order.
type pipe struct {
	endpoint Endpoint
	running  sync.WaitGroup
	// unanswered counts the batches that have been written and not yet read.
	unanswered atomic.Int32

	mu          sync.Mutex
	first, last *request      // the queue
	queued      chan struct{} // has a token when the queue is not empty; nil until the writer starts
	closed      bool
}

func (p *pipe) enqueue(r *request) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errSharedClosed
	}
	if p.queued == nil {
		p.queued = make(chan struct{}, 1)
		p.running.Go(p.writeBatches)
	}
	if p.first == nil {
		p.first = r
		p.queued <- struct{}{}
	} else {
		p.last.next = r
	}
	p.last = r
	return nil
}

func (p *pipe) takeBatch() *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	batch := p.first
	p.first, p.last = nil, nil
	return batch
}

func (p *pipe) close() {
	p.mu.Lock()
	if !p.closed && p.queued != nil {
		close(p.queued)
	}
	p.closed = true
	p.mu.Unlock()
	p.running.Wait()
}

func (p *pipe) writeBatches() {
	var (
		l        *link
		inFlight chan *request
	)
	hangUp := func() {
		if l != nil {
			close(inFlight)
			l = nil
		}
	}
	defer hangUp()
	for range p.queued {
		// Clients that were answered together are about to ask again: let them join.
		runtime.Gosched()
		if l != nil && (l.broken() || p.unanswered.Load() == 0 && l.expired()) {
			hangUp()
		}
		if l == nil {
			dialled, err := p.endpoint.dial()
			if err != nil {
				finish(p.takeBatch(), func(*request) error { return err })
				continue
			}
			batches := make(chan *request, maxBatchesInFlight)
			p.running.Go(func() { p.readBatches(dialled, batches) })
			l, inFlight = dialled, batches
		}
		batch := p.takeBatch()
		for r := batch; r != nil; r = r.next {
			r.meter.Bytes += l.encode(r.commands)
		}
		p.unanswered.Add(1)
		inFlight <- batch
		if l.write() != nil {
			_ = l.close() // the reader fails what is in flight
		}
	}
}

func (p *pipe) readBatches(l *link, batches <-chan *request) {
	defer func() { _ = l.close() }()
	var lost error
	for batch := range batches {
		finish(batch, func(r *request) error {
			if lost == nil {
				size, err := l.read(r.replies)
				r.meter.Bytes += size
				if err != nil {
					lost = l.fail(err)
				}
			}
			return lost
		})
		p.unanswered.Add(-1)
	}
}

// finish gives each request of a batch its outcome, in order.
func finish(batch *request, outcome func(*request) error) {
	for batch != nil {
		r := batch
		batch = r.next // before r is its client's again
		r.done <- outcome(r)
	}
}
