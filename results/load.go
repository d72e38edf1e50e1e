package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// maxFileSize has room for some 20,000 cells.
const maxFileSize = 256 << 20

// Locate returns the result file of a run that is named by its folder or by that file.
func Locate(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, FileName)
	}
	return path
}

// Load reads a saved run, given its folder or its result file.
func Load(path string) (*Run, error) {
	path = Locate(path)
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("no saved run: %w", err)
	}
	defer file.Close()
	// PowerShell redirects output as UTF-16, and editors add byte order marks.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	run, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return run, nil
}

func decode(data []byte) (*Run, error) {
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("larger than the %d MB that a result may be", maxFileSize>>20)
	}
	// The version is read first, since a newer document need not fit our types.
	var outline struct {
		Format              int
		Cells, Explorations json.RawMessage
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&outline)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the file is truncated: its JSON breaks off at line %d", lineAt(data, int64(len(data))))
	case malformed:
		return nil, fmt.Errorf("not an atombench result: line %d is not JSON: %w", lineAt(data, syntax.Offset), err)
	case outline.Format > Format:
		return nil, fmt.Errorf("format %d is newer than format %d, which this version reads: upgrade bench", outline.Format, Format)
	case err != nil || outline.Format < 1:
		return nil, errors.New(`not an atombench result: it has no whole number as its "format"`)
	case outline.Cells == nil && outline.Explorations == nil:
		return nil, errors.New(`not an atombench result: it has no "cells" or "explorations"`)
	case decoder.More():
		return nil, fmt.Errorf("more text follows the result, which ends at line %d", lineAt(data, decoder.InputOffset()))
	}
	var run Run
	if err = json.Unmarshal(data, &run); err != nil {
		data, run = withWholeNumbers(data), Run{}
		err = json.Unmarshal(data, &run)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(data, mistyped.Offset), mistyped.Field, mistyped.Value)
	} else if _, ok := errors.AsType[*time.ParseError](err); ok {
		return nil, errors.New("started_at is not a time such as 2030-01-02T15:04:05Z")
	} else if err != nil {
		return nil, err
	}
	run.migrate()
	return &run, run.validate()
}

var (
	// decimalField cannot match inside a string, where the name's closing quote would be escaped.
	decimalField  = regexp.MustCompile(`"(\w+)"\s*:\s*(-?\d+[.eE][-+.\deE]*)`)
	durationField = regexp.MustCompile(`_ns$|^(p\d+|max)$`)
)

// withWholeNumbers mends what a script's arithmetic leaves: 5.0 becomes 5, and a duration is rounded to the nanosecond. Lines keep their numbers.
func withWholeNumbers(data []byte) []byte {
	return decimalField.ReplaceAllFunc(data, func(field []byte) []byte {
		parts := decimalField.FindSubmatch(field)
		name, number := parts[1], parts[2]
		value, err := strconv.ParseFloat(string(number), 64)
		if err != nil || (value != math.Round(value) && !durationField.Match(name)) {
			return field
		}
		return fmt.Appendf(nil, "%s%.0f", bytes.TrimSuffix(field, number), value)
	})
}

func lineAt(data []byte, offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }

// validate refuses what would otherwise be misread, or make a renderer fail.
func (r *Run) validate() error {
	if s := r.Shard; s != nil && (s.Index < 0 || s.Index >= s.Count) {
		return fmt.Errorf("there is no shard %d of %d", s.Index, s.Count)
	}
	if twice := lo.FindDuplicatesBy(lo.ToSlicePtr(r.Cells), (*Cell).Key); len(twice) > 0 {
		return fmt.Errorf("cells: %q is there twice at one setting", twice[0].Name())
	}
	if twice := lo.FindDuplicatesBy(r.Explorations, func(e Exploration) Subject { return e.Subject }); len(twice) > 0 {
		return fmt.Errorf("explorations: %q is there twice under %s", twice[0].Name(), twice[0].Hazard)
	}
	for i, cell := range r.Cells {
		_, damage := cell.Latency.Histogram()
		if err := cmp.Or(validateVerdict(cell.Subject, cell.Verdict), damage); err != nil {
			return fmt.Errorf("cells[%d]: %w", i, err)
		}
	}
	for i, e := range r.Explorations {
		if err := cmp.Or(validateVerdict(e.Subject, e.Verdict), lo.FromPtr(e.Transcript).validate()); err != nil {
			return fmt.Errorf("explorations[%d]: %w", i, err)
		}
	}
	return nil
}

func validateVerdict(subject Subject, verdict checker.Verdict) error {
	switch {
	case subject.Workload == "" || subject.Strategy == "":
		return errors.New("it names no workload or no strategy")
	case !slices.Contains(history.AllHazards(), subject.Hazard):
		return fmt.Errorf("unknown hazard %q", subject.Hazard)
	case !slices.Contains([]checker.Verdict{checker.Pass, checker.Violation, checker.Undecided, checker.Skipped}, verdict):
		return fmt.Errorf("unknown verdict %q", verdict)
	}
	return nil
}

func (t Transcript) validate() error {
	for _, event := range t.Events {
		if event.Client < Everyone || event.Client >= len(t.Clients) {
			return fmt.Errorf("its transcript has no client %d", event.Client)
		}
	}
	return nil
}
