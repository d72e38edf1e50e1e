package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of a history file.
const (
	MaxLineBytes = 1 << 20
	MaxOps       = 100_000_000
)

// Schema is what a workload allows in its histories.
type Schema struct {
	Names
	// Variants are those that a header may switch on.
	Variants Variants
	// Validate rejects an operation that makes no sense, such as a negative quantity.
	Validate func(*Op) error
}

// SchemaFor finds the schema that a header calls for, or says what is wrong with the header.
type SchemaFor func(Header) (Schema, error)

// ReadFile reads a history file, compressed if path ends in ".zst".
func ReadFile(path string, schemaFor SchemaFor) (h *History, err error) {
	// Counting lines first spares growing the slice, which would double the peak of memory.
	// A pipe cannot be read twice, and any error will come up again with its line.
	var lines lineCounter
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		_ = withContent(path, func(r io.Reader) error {
			_, err := io.Copy(&lines, io.LimitReader(r, maxCountedBytes))
			return err
		})
	}
	err = withContent(path, func(r io.Reader) error {
		h, err = read(path, r, schemaFor, min(int(lines), MaxOps))
		return err
	})
	return h, err
}

// maxCountedBytes keeps a small file that unpacks to a huge one from delaying its error.
const maxCountedBytes = 2 << 30

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte{'\n'}))
	return len(text), nil
}

func withContent(path string, use func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !compressed(path) {
		return use(file)
	}
	decoder, err := zstd.NewReader(file)
	if err != nil {
		return err
	}
	defer decoder.Close()
	return use(decoder)
}

// Read reads a history. Errors start with name and the line. Input with no
// lines at all gives an empty history of no workload.
func Read(name string, r io.Reader, schemaFor SchemaFor) (*History, error) {
	return read(name, r, schemaFor, 0)
}

func read(name string, r io.Reader, schemaFor SchemaFor, expectedOps int) (*History, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 1<<16), MaxLineBytes)
	var (
		h      History
		parser *opParser
		number int
	)
	take := func(line []byte) (err error) {
		switch {
		case len(line) == 0:
			return nil
		case parser == nil:
			if parser, err = h.readHeader(line, schemaFor); err == nil {
				h.Ops = make([]Op, 0, expectedOps)
			}
			return err
		case len(h.Ops) == MaxOps:
			return fmt.Errorf("more than %d operations; split the file by key", MaxOps)
		}
		h.Ops = append(h.Ops, Op{})
		return parser.parse(line, &h.Ops[len(h.Ops)-1])
	}
	for lines.Scan() {
		number++
		// After a read error the scanner still yields the partial line, which is not the cause.
		if err := take(bytes.TrimSpace(lines.Bytes())); err != nil && lines.Err() == nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is longer than %d bytes", name, number+1, MaxLineBytes)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s:%d: the file is truncated", name, max(number, 1))
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, max(number, 1), err)
	}
	if parser != nil {
		h.Keys = parser.keys
	}
	return &h, nil
}
