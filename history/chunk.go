package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
)

// chunkBytes is about how much of a file one goroutine parses at a time.
const chunkBytes = 256 << 10

var (
	newline = []byte{'\n'}
	// byteOrderMark starts a line where files were joined.
	byteOrderMark = []byte("\ufeff")
)

func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)) }

// reading is a history being read. Chunks of lines are parsed side by side, and
// added to it in order. Its errors start with the number of their line.
type reading struct {
	schemaFor   SchemaFor
	expectedOps int

	history History
	// schema is nil until the header has been read.
	schema        *Schema
	keys, clients numbering
	// lines counts those taken so far.
	lines int
	// parsing are the chunks not yet in the history, the oldest first.
	parsing []*chunk
}

// cut is a bufio.SplitFunc. It gives one line at a time up to the header, and then many.
func (r *reading) cut(data []byte, atEOF bool) (advance int, token []byte, err error) {
	switch {
	case r.schema == nil:
		advance = bytes.Index(data, newline) + 1
	case len(data) >= chunkBytes || atEOF:
		advance = bytes.LastIndex(data, newline) + 1
	}
	if advance == 0 && atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

// add takes what cut gave.
func (r *reading) add(text []byte) error {
	firstLine := r.lines + 1
	r.lines += bytes.Count(text, newline)
	if r.schema == nil {
		return atLine(firstLine, r.start(trimLine(text)))
	}
	c, err := r.freeChunk()
	if err != nil {
		return err
	}
	c.text = append(c.text[:0], text...)
	c.firstLine = firstLine
	c.parsed.Go(func() { c.err = c.parse(r.schemaFor) })
	r.parsing = append(r.parsing, c)
	return nil
}

func (r *reading) start(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	header, schema, err := readHeader(line, r.schemaFor)
	if err != nil {
		return err
	}
	r.schema = &schema
	r.history = History{Header: header, Names: schema.Names, Ops: make([]Op, 0, r.expectedOps)}
	return nil
}

// freeChunk makes a chunk or, once there are enough to keep every core busy, reuses the oldest.
func (r *reading) freeChunk() (*chunk, error) {
	if len(r.parsing) < 2*runtime.GOMAXPROCS(0) {
		return &chunk{header: r.history.Header, parser: newOpParser(*r.schema, r.history.TimeUnit)}, nil
	}
	oldest := r.parsing[0]
	r.parsing = r.parsing[1:]
	return oldest, r.merge(oldest)
}

func (r *reading) finish() error {
	for _, c := range r.parsing {
		if err := r.merge(c); err != nil {
			return err
		}
	}
	return nil
}

// merge adds a chunk's operations to the history, with the history's numbers for their keys and named clients.
func (r *reading) merge(c *chunk) error {
	c.parsed.Wait()
	h := &r.history
	if c.err != nil {
		return c.err
	}
	if len(h.Ops)+len(c.ops) > MaxOps {
		return atLine(c.firstLine, fmt.Errorf("more than %d operations; split the file by key", MaxOps))
	}
	keys, clients := r.keys.absorb(&c.parser.keys), r.clients.absorb(&c.parser.clients)
	for i := range c.ops {
		op := &c.ops[i]
		op.Key = keys[op.Key]
		if op.Client < 0 {
			op.Client = -1 - clients[-1-op.Client]
		}
	}
	h.Ops = append(h.Ops, c.ops...)
	h.Error = cmp.Or(h.Error, c.header.Error)
	return nil
}

// chunk is some whole lines of a file.
type chunk struct {
	text      []byte
	firstLine int
	header    Header
	parser    *opParser

	parsed sync.WaitGroup
	ops    []Op
	err    error
}

func (c *chunk) parse(schemaFor SchemaFor) error {
	c.ops = c.ops[:0]
	number := c.firstLine - 1
	for line := range bytes.Lines(c.text) {
		number++
		line = trimLine(line)
		if len(line) == 0 {
			continue
		}
		last := len(c.ops)
		c.ops = append(c.ops, Op{})
		err := c.parser.parse(line, &c.ops[last])
		if errors.Is(err, errNotAnOperation) {
			c.ops = c.ops[:last]
			err = c.header.join(line, schemaFor)
		}
		if err != nil {
			return atLine(number, err)
		}
	}
	return nil
}

func atLine(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%d: %w", number, err)
}
