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

// pipe is one shared connection. Whatever has queued up is sent as one batch,
// without waiting for earlier replies; a reader hands replies out in order.
type pipe struct {
	endpoint Endpoint
	running  sync.WaitGroup
	// unanswered counts the batches that have been written and not yet read.
	unanswered atomic.Int32

	mu          sync.Mutex
	first, last *request      // the queue
	queued      chan struct{} // wakes the writer when the queue is no longer empty; nil until the writer starts
	closed      bool

	// These belong to the writer.
	link     *link
	inFlight chan *request
}

func (p *pipe) send(r *request) error {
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
		select {
		case p.queued <- struct{}{}:
		default: // it has yet to wake for an earlier batch
		}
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
	for range p.queued {
		// Clients that were answered together are about to ask again: let them join.
		runtime.Gosched()
		p.writeBatch()
	}
	p.hangUp()
}

func (p *pipe) hangUp() {
	if p.link != nil {
		close(p.inFlight)
		p.link = nil
	}
}

func (p *pipe) writeBatch() {
	batch := p.takeBatch()
	if batch == nil {
		return
	}
	if p.link != nil && (p.link.broken() || p.unanswered.Load() == 0 && p.link.expired()) {
		p.hangUp()
	}
	if p.link == nil {
		dialled, err := p.endpoint.dial()
		if err != nil {
			p.finish(batch, func(*request) error { return err })
			return
		}
		batches := make(chan *request, maxBatchesInFlight)
		p.running.Go(func() { p.readBatches(dialled, batches) })
		p.link, p.inFlight = dialled, batches
	}
	for r := batch; r != nil; r = r.next {
		r.meter.Bytes += p.link.encode(r.commands)
	}
	p.unanswered.Add(1)
	p.inFlight <- batch
	if p.link.write() != nil {
		_ = p.link.close() // the reader fails what is in flight
	}
}

func (p *pipe) readBatches(l *link, batches <-chan *request) {
	defer func() { _ = l.close() }()
	var lost error
	for batch := range batches {
		p.finish(batch, func(r *request) error {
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
func (p *pipe) finish(batch *request, outcome func(*request) error) {
	for batch != nil {
		r := batch
		batch = r.next // before r is its client's again
		r.done <- outcome(r)
	}
}
