package history_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

const (
	header = `{"format": 1, "workload": "stock"}` + "\n"
	sample = header + `{"client": 0, "key": "a", "op": "init", "arg": 9007199254740993, "call": -100, "return": 250, "outcome": "ok"}
{"client": 3, "key": "ä\"", "op": "reserve", "arg": 2, "call": 300, "return": 420, "outcome": "ok", "value": 8, "reserved": 2}
{"client": 1, "key": "a", "op": "reserve", "arg": 1, "call": 310, "outcome": "unknown"}
`
)

var sampleHistory = &history.History{
	Header: history.Header{Format: 1, Workload: "stock"}, Names: history.Names{Kinds: []string{"init", "reserve", "read"}, Value2: "reserved"}, Keys: []string{"a", `ä"`},
	Ops: []history.Op{
		{Arg: 1<<53 + 1, HasArg: true, Call: -100, Return: 250, Outcome: history.OK},
		{Client: 3, Key: 1, Kind: 1, Arg: 2, HasArg: true, Call: 300, Return: 420, Outcome: history.OK, Value: 8, HasValue: true, Value2: 2, HasValue2: true},
		{Client: 1, Kind: 1, Arg: 1, HasArg: true, Call: 310, Return: history.Never},
	},
}

func read(text string) (*history.History, error) {
	return history.Read("h.jsonl", strings.NewReader(text), workloads.SchemaFor)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":               sample,
		"CRLF":                strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":                 "\ufeff" + sample,
		"UTF-16":              utf16,
		"blank lines":         "\n" + strings.ReplaceAll(sample, "\n", "\n \t\n"),
		"no last newline":     strings.TrimSpace(sample),
		"letter case":         strings.NewReplacer(`"ok"`, `"OK"`, `"reserve"`, `"Reserve"`, `"value"`, `"Value"`, `"stock"`, `"Stock"`).Replace(sample),
		"an unknown's return": strings.Replace(sample, `"outcome": "unknown"`, `"return": 0, "outcome": "unknown", "value": null`, 1),
		"fields of one's own": strings.ReplaceAll(sample, `"op":`, `"note": {"a": [1]}, "op":`),
	} {
		got, err := read(text)
		if diff := cmp.Diff(sampleHistory, got, cmp.Transformer("lower", strings.ToLower)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestBadFilesNameTheLineAndTheCause(t *testing.T) {
	op := func(old, replacement string) string {
		return header + "\n" + strings.Replace(`{"client": 0, "key": "a", "op": "reserve", "arg": 1, "call": 5, "return": 9, "outcome": "ok"}`, old, replacement, 1)
	}
	for text, want := range map[string]string{
		op(`"ok"}`, `"o`):                          "h.jsonl:3: truncated",
		op(`, "key"`, ` "key"`):                    "h.jsonl:3: malformed line",
		op(`}`, `} {}`):                            "h.jsonl:3: malformed line",
		header + "[1]":                             "h.jsonl:2: malformed line",
		op("reserve", "buy"):                       `h.jsonl:3: unknown operation "buy"; expected init, reserve, read`,
		op(`"ok"`, `"fine"`):                       `h.jsonl:3: unknown outcome "fine"`,
		op("9", "4"):                               "h.jsonl:3: return (4) is before call (5)",
		op(`"return": 9, `, ""):                    `h.jsonl:3: "return" is missing`,
		op(`"arg": 1, `, ""):                       `h.jsonl:3: reserve needs an "arg"`,
		op(`"arg": 1`, `"arg": 0`):                 `h.jsonl:3: reserve needs an "arg" of 1 or more`,
		op(`"arg": 1`, `"arg": 1.5`):               `h.jsonl:3: "arg" must be a whole number`,
		op("5", "9223372036854775808"):             `h.jsonl:3: "call" must be a whole number`,
		op("0", "-1"):                              "h.jsonl:3: client -1",
		op(`"a"`, "7"):                             `h.jsonl:3: "key" must be a string`,
		op(`}`, `, "vaule": 3}`):                   `h.jsonl:3: unknown field "vaule"; did you mean "value"?`,
		op(`}`, `, "call": 3}`):                    `h.jsonl:3: "call" is given twice`,
		header + strings.Repeat("x", 2<<20):        "h.jsonl:2: the line is longer",
		`{"format": 2, "workload": 7}`:             "h.jsonl:1: format 2 is newer",
		`{"format": 1, "workload": "stok"}`:        `h.jsonl:1: unknown workload "stok"; did you mean "stock"?`,
		`{"format": 1, "limit": "5"}`:              `h.jsonl:1: malformed header: "limit" has the wrong type (string)`,
		`{"client": 1}`:                            "h.jsonl:1: the first line must be a header",
		`{"format":1,"workload":"sliding-window"}`: `h.jsonl:1: a sliding-window header needs a "limit"`,
		`{"format":1,"workload":"fixed-window","limit":1,"window_ms":49}`: `h.jsonl:1: the header's "window_ms" must be from 50`,
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.150s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestCompressedFilesRoundTripAndTruncationIsNoticed(t *testing.T) {
	long := *sampleHistory
	for range 40_000 {
		long.Ops = append(long.Ops, sampleHistory.Ops...)
	}
	path := filepath.Join(t.TempDir(), "h.jsonl.zst")
	if err := long.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	got, err := history.ReadFile(path, workloads.SchemaFor)
	if err != nil || len(got.Ops) != len(long.Ops) || got.Ops[len(got.Ops)-2] != sampleHistory.Ops[1] {
		t.Fatalf("got %d operations of %d: %v", len(got.Ops), len(long.Ops), err)
	}
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, whole[:len(whole)/2], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := history.ReadFile(path, workloads.SchemaFor); err == nil || !strings.Contains(err.Error(), "truncated") {
		t.Errorf("half a file: %v", err)
	}
}

// Whatever the reader accepts can be written back unchanged, and judged without a panic.
func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add(`{"format":1,"workload":"fixed-window","limit":1,"window_ms":50}
{"client":0,"key":"","op":"hit","call":9223372036854775806,"return":9223372036854775807,"outcome":"ok"}`)
	f.Add(`{"format":1,"workload":"reentrant-lock"}
{"client":0,"key":"","op":"acquire","arg":50,"call":-9223372036854775808,"return":1,"outcome":"ok"}
{"client":1,"key":"","op":"release","call":2,"return":3,"outcome":"ok"}`)
	f.Fuzz(func(t *testing.T, text string) {
		h, err := read(text)
		if err != nil || len(h.Ops) == 0 || len(h.Ops) > 12 {
			return
		}
		var written bytes.Buffer
		if err := h.Write(&written); err != nil {
			t.Fatal(err)
		}
		again, err := read(written.String())
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(h.Ops, again.Ops, cmpopts.IgnoreFields(history.Op{}, "Key")); diff != "" {
			t.Fatal(diff)
		}
		w, err := workloads.Find(h.Workload)
		if err != nil {
			t.Fatal(err)
		}
		guided := w.Check(t.Context(), h, checker.Options{})
		w.Audit = nil
		if alone := w.Check(t.Context(), h, checker.Options{Unaided: true}); alone.Verdict != guided.Verdict && guided.Harm != "stuck" {
			t.Fatalf("got %+v, porcupine says %s", guided, alone.Verdict)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const line = `{"client":37,"key":"2.0","op":"reserve","arg":1,"call":1234567890,"return":1234987654,"outcome":"ok","value":123456}` + "\n"
	text := header + strings.Repeat(line, 100_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := read(text); err != nil {
			b.Fatal(err)
		}
	}
}
