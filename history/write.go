package history

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Format is the version of the history file that this build writes.
const Format = 1

func compressed(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zst") }

// WriteFile saves the history, compressed if path ends in ".zst". It leaves no
// file behind on failure, since a shortened history might pass.
func (h *History) WriteFile(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	write := h.Write
	if compressed(path) {
		write = h.writeCompressed
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (h *History) writeCompressed(w io.Writer) error {
	encoder, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18))
	if err != nil {
		return err
	}
	return errors.Join(h.Write(encoder), encoder.Close())
}

// Write writes the history as JSON Lines: the header, then one operation a line.
func (h *History) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := out.Write(h.line()); err != nil {
		return err
	}
	keys, kinds := quoteAll(h.Keys), quoteAll(h.Kinds)
	arg2, value2 := fieldLabel(h.Arg2), fieldLabel(h.Value2)
	for i := range h.Ops {
		op := &h.Ops[i]
		if _, err := out.Write(appendOp(out.AvailableBuffer(), op, keys[op.Key], kinds[op.Kind], arg2, value2)); err != nil {
			return err
		}
	}
	return out.Flush()
}

func quoteAll(names []string) [][]byte {
	quoted := make([][]byte, len(names))
	for i, name := range names {
		quoted[i], _ = json.Marshal(name) // a string always marshals
	}
	return quoted
}

// fieldLabel is what comes before a field's value in a line, or empty for a field with no name.
func fieldLabel(name string) string {
	if name == "" {
		return ""
	}
	return "," + string(quoteAll([]string{name})[0]) + ":"
}

func appendOp(line []byte, op *Op, key, kind []byte, arg2, value2 string) []byte {
	number := func(label string, n int64, present bool) {
		if present && label != "" {
			line = strconv.AppendInt(append(line, label...), n, 10)
		}
	}
	number(`{"client":`, int64(op.Client), true)
	line = append(append(line, `,"key":`...), key...)
	line = append(append(line, `,"op":`...), kind...)
	number(`,"arg":`, op.Arg, op.HasArg)
	number(arg2, op.Arg2, op.Arg2 != 0)
	number(`,"call":`, op.Call, true)
	number(`,"return":`, op.Return, op.Outcome != Unknown)
	line = append(append(append(line, `,"outcome":"`...), op.Outcome.String()...), '"')
	number(`,"value":`, op.Value, op.HasValue)
	number(value2, op.Value2, op.HasValue2)
	return append(line, "}\n"...)
}
