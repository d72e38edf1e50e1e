package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of a history file.
const (
	MaxLineBytes = 1 << 20
	MaxOps       = 100_000_000
)

// Schema is what a workload allows in its histories. Several goroutines use it at once.
type Schema struct {
	Names
	// Variants are those that a header may switch on.
	Variants Variants
	// Valued are the kinds of operation whose reply is a number.
	Valued []Kind
	// Validate rejects an operation that makes no sense, such as a negative quantity.
	Validate func(*Op) error
}

// SchemaFor finds the schema that a header calls for, or says what is wrong with the header.
type SchemaFor func(Header) (Schema, error)

// ReadFile reads a history file, compressed if path ends in ".zst".
func ReadFile(path string, schemaFor SchemaFor) (h *History, err error) {
	expected := min(guessLines(path), MaxOps)
	err = withContent(path, math.MaxInt64, func(r io.Reader) error {
		h, err = read(path, r, schemaFor, int(expected))
		return err
	})
	return h, err
}

// guessLines goes by the start of a file. A little too many spares growing
// the slice of operations, which would double the peak of memory.
func guessLines(path string) int64 {
	const (
		sample = 1 << 20
		// mostUnpacked keeps a small file that unpacks to a huge one from delaying its error.
		mostUnpacked = 256 << 20
	)
	// A pipe cannot be read twice.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	var lines lineCounter
	// Any true error will come up again, with its line.
	_ = withContent(path, sample, func(r io.Reader) error {
		_, err := io.Copy(&lines, io.LimitReader(r, mostUnpacked))
		return err
	})
	if info.Size() <= sample {
		return int64(lines)
	}
	return int64(1.2 * float64(lines) * float64(info.Size()) / sample)
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, newline))
	return len(text), nil
}

// withContent unpacks at most that many bytes of the file.
func withContent(path string, most int64, use func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !compressed(path) {
		return use(io.LimitReader(file, most))
	}
	decoder, err := zstd.NewReader(io.LimitReader(file, most))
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
	text := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, chunkBytes), unicode.BOMOverride(transform.Nop)))
	text.Buffer(make([]byte, 1<<12), MaxLineBytes)
	reading := &reading{schemaFor: schemaFor, expectedOps: expectedOps}
	text.Split(reading.cut)
	for text.Scan() {
		// After a read error the scanner still yields the partial line, which is not the cause.
		if text.Err() != nil && !bytes.HasSuffix(text.Bytes(), newline) {
			break
		}
		if err := reading.add(text.Bytes()); err != nil {
			return nil, fmt.Errorf("%s:%w", name, err)
		}
	}
	if err := reading.finish(); err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	switch err, line := text.Err(), reading.lines+1; {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is longer than %d bytes", name, line, MaxLineBytes)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s:%d: the file is truncated", name, line)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	h := &reading.history
	h.Keys = reading.keys.names
	h.numberClients(reading.clients.names)
	h.widenWholeSeconds()
	return h, nil
}

// numberClients gives each named client a number that no other client has.
func (h *History) numberClients(names []string) {
	if len(names) == 0 {
		return
	}
	taken := map[int32]bool{}
	for i := range h.Ops {
		taken[h.Ops[i].Client] = true
	}
	h.ClientNames = map[int32]string{}
	var numbers []int32
	for next := int32(0); len(numbers) < len(names); next++ {
		if !taken[next] {
			h.ClientNames[next] = names[len(numbers)]
			numbers = append(numbers, next)
		}
	}
	for i := range h.Ops {
		if op := &h.Ops[i]; op.Client < 0 {
			op.Client = numbers[-1-op.Client]
		}
	}
}

// widenWholeSeconds moves each return to the end of its second, if the clock shows
// nothing finer. The tolerance on durations covers a clock in milliseconds, but not that.
func (h *History) widenWholeSeconds() {
	const second = int64(time.Second)
	isFiner := func(op Op) bool { return op.Call%second != 0 || op.Return != Never && op.Return%second != 0 }
	if h.TimeUnit != time.Second || slices.ContainsFunc(h.Ops, isFiner) {
		return
	}
	for i := range h.Ops {
		if op := &h.Ops[i]; op.Return < Never-second {
			op.Return += second - 1
		}
	}
}
