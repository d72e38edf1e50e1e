// Package driver makes a strategy from a program, in any language, that calls a client library.
// docs/drivers.md describes the protocol, which is one JSON object a line on its standard input and output.
package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/atombench/atombench/harness/proxy"
	"github.com/atombench/atombench/internal/process"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

const (
	// mostLogBytes is how much of the end of its log is kept, and longestLine the most that a message may take.
	mostLogBytes = 1 << 20
	longestLine  = 1 << 20
	// exitTime is how long it has to exit once its input has ended.
	exitTime = time.Second
)

// Options describe a driver.
type Options struct {
	// Command is a line for the shell.
	Command string
	// Patience is how long it may be silent during an operation. The default is 10 seconds. It gets twice that to start.
	Patience time.Duration
}

// Driver is a program that is running.
type Driver struct {
	options Options
	process *process.Process
	input   io.WriteCloser
	log     process.Tail
	// hello gets its first message.
	hello chan []byte
	// ended is cancelled once it can answer no more, with the reason.
	ended context.Context
	end   context.CancelCauseFunc
	// read is closed once all its output has been read.
	read  chan struct{}
	proxy *proxy.Proxy

	writing sync.Mutex

	mutex   sync.Mutex
	lastID  int64
	pending map[int64]chan<- answer
}

// Error is a driver's failure, with what it printed.
type Error struct {
	Cause error
	Log   string
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// errClosed ends a driver that did nothing wrong.
var errClosed = errors.New("it was closed")

// Start runs the program and reads what it says of itself. The caller closes it. An error is an *Error, unless ctx has ended.
func Start(ctx context.Context, options Options) (*Driver, error) {
	if options.Patience == 0 {
		options.Patience = 10 * time.Second
	}
	d := &Driver{options: options, hello: make(chan []byte, 1), read: make(chan struct{}), pending: map[int64]chan<- answer{}}
	d.log.Keep = mostLogBytes
	d.ended, d.end = context.WithCancelCause(context.Background())
	if err := d.launch(); err != nil {
		return nil, d.failure(err)
	}
	if err := d.greet(ctx); err != nil {
		_ = d.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, d.failure(err)
	}
	return d, nil
}

func (d *Driver) failure(cause error) error {
	return &Error{Cause: fmt.Errorf("the driver %q: %w", d.options.Command, cause), Log: d.Log()}
}

func (d *Driver) launch() (err error) {
	if strings.TrimSpace(d.options.Command) == "" {
		return errors.New("the command is empty")
	}
	cmd := process.Shell(d.options.Command)
	output, written := io.Pipe()
	cmd.Stdout, cmd.Stderr = written, &d.log
	if d.input, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if d.process, err = process.Start(cmd); err != nil {
		return fmt.Errorf("it will not start: %w", err)
	}
	go func() {
		<-d.process.Exited
		_ = written.Close()
	}()
	go d.listen(output)
	return nil
}

func (d *Driver) greet(ctx context.Context) error {
	var line []byte
	select {
	case line = <-d.hello:
	case <-d.ended.Done():
		return context.Cause(d.ended)
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(2 * d.options.Patience):
		return fmt.Errorf(`it hangs: after %s it had not printed its first line, {"protocol": 1, …}; it must speak first, and flush its output`, workloads.Brief(2*d.options.Patience))
	}
	declared, names, w, err := readHello(line)
	if err != nil {
		return err
	}
	declared.Summary = cmp.Or(declared.Summary, "The library behind the driver "+d.options.Command)
	ops := proxy.Ops{}
	for _, name := range names {
		kind, _ := w.Kind(name) // they have been checked
		ops[name] = func(call proxy.Call) (strategies.Reply, error) { return d.do(w, &w.Ops[kind], call) }
	}
	d.proxy = proxy.New(proxy.Options{Strategy: declared, Ops: ops, Driver: d.options.Command, Patience: d.options.Patience})
	context.AfterFunc(d.ended, func() { d.proxy.Fail(context.Cause(d.ended)) })
	return nil
}

// listen takes the messages from its output, and puts all else in the log.
func (d *Driver) listen(output io.Reader) {
	defer close(d.read)
	greeted := false
	lines := bufio.NewReaderSize(output, longestLine)
	for {
		line, err := lines.ReadSlice('\n')
		var m message
		text := bytes.TrimPrefix(line, []byte("\uFEFF"))
		switch isJSON := json.Unmarshal(text, &m) == nil; {
		case isJSON && !greeted && m["protocol"] != nil:
			greeted = true
			d.hello <- bytes.Clone(text)
		case isJSON && greeted && m.isAnswer():
			d.deliver(m)
		default:
			_, _ = d.log.Write(line)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
	}
	when := "in the middle of the run"
	if !greeted {
		when = `before it printed its first line, {"protocol": 1, …}`
	}
	d.end(fmt.Errorf("it ended with %v %s", d.process.Cmd.ProcessState, when))
}

func (d *Driver) deliver(m message) {
	id, _ := m.id()
	d.mutex.Lock()
	waiting, asked := d.pending[id], id >= 1 && id <= d.lastID
	delete(d.pending, id)
	d.mutex.Unlock()
	switch {
	case waiting != nil:
		waiting <- answer(m)
	case asked:
		d.end(fmt.Errorf("it answered request %d twice", id))
	default:
		d.end(fmt.Errorf("it answered request %d, which was never made", id))
	}
}

func (d *Driver) do(w *workloads.Workload, spec *workloads.OpSpec, call proxy.Call) (strategies.Reply, error) {
	answers := make(chan answer, 1)
	d.mutex.Lock()
	d.lastID++
	id := d.lastID
	d.pending[id] = answers
	d.mutex.Unlock()

	line := requestLine(id, w, spec, call)
	d.writing.Lock()
	_, _ = d.input.Write(line) // One that reads no more has ended, or will be found to hang.
	d.writing.Unlock()

	select {
	case got := <-answers:
		if failure := got.failure(); failure != nil {
			return strategies.Reply{}, failure
		}
		reply, err := got.reply(w, spec)
		if err != nil {
			d.end(fmt.Errorf("its answer to %s, %s, %w", spec.Name, got, err))
			d.proxy.Fail(context.Cause(d.ended))
		}
		return reply, err
	case <-d.ended.Done():
		d.proxy.Fail(context.Cause(d.ended))
		return strategies.Reply{}, context.Cause(d.ended)
	}
}

// Strategy is the driver as the harness takes it.
func (d *Driver) Strategy() strategies.Strategy { return d.proxy.Strategy() }

// Log is the end of all that it has printed besides the protocol.
func (d *Driver) Log() string { return d.log.String() }

// Close ends its input, and kills it and its children unless it exits soon. It returns what the driver had done wrong, if anything.
func (d *Driver) Close() error {
	d.end(errClosed)
	_ = d.input.Close()
	select {
	case <-d.process.Exited:
	case <-time.After(exitTime):
		d.process.Kill()
	}
	<-d.read
	if d.proxy != nil {
		d.proxy.Close()
	}
	if cause := context.Cause(d.ended); !errors.Is(cause, errClosed) {
		return d.failure(cause)
	}
	return nil
}
