package history_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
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
		"clean":                     sample,
		"CRLF":                      strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":                       "\ufeff" + sample,
		"UTF-16":                    utf16,
		"blank lines":               "\n" + strings.ReplaceAll(sample, "\n", "\n \t\n"),
		"no last newline":           strings.TrimSpace(sample),
		"letter case":               strings.NewReplacer(`"ok"`, `"OK"`, `"reserve"`, `"Reserve"`, `"value"`, `"Value"`, `"stock"`, `"Stock"`).Replace(sample),
		"an unknown's return":       strings.Replace(sample, `"outcome": "unknown"`, `"return": 0, "outcome": "unknown", "value": null`, 1),
		"numbers as floats or text": strings.NewReplacer(`"format": 1`, `"format": "1.0"`, `: 2,`, `: "2",`, `300`, `3e2`, `420`, `420.0`, `740993`, `740993.0`, `: 3,`, `: "3",`).Replace(sample),
		"joined files":              strings.Replace(sample, `{"client": 1`, "\ufeff"+header+`{"client": 1`, 1),
		"a reply in words":          strings.Replace(sample, `"outcome": "ok"}`, `"outcome": "ok", "reply": "OK"}`, 1),
		"fields of one's own":       strings.ReplaceAll(sample, `"op":`, `"note": {"a": [1]}, "op":`),
	} {
		got, err := read(text)
		if diff := cmp.Diff(sampleHistory, got, cmp.Transformer("lower", strings.ToLower)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestTimesAreReadInTheHeadersUnit(t *testing.T) {
	for _, c := range []struct {
		unit, times string
		call, ret   int64
	}{
		{unit: "ns", times: `"call": 1, "return": 2.5`, call: 1, ret: 2},
		{unit: "us", times: `"call": -1, "return": "2"`, call: -1000, ret: 2000},
		{unit: "MS", times: `"call": 1700000000000, "return": 1700000000000.25`, call: 1700000000000e6, ret: 1700000000000250000},
		{unit: "s", times: `"call": 1700000000, "return": 1700000000.000000001`, call: 1700000000e9, ret: 1700000000000000001},
		{unit: "s", times: `"call": 5, "return": 5`, call: 5e9, ret: 6e9 - 1},
	} {
		h, err := read(`{"format": 1, "workload": "stock", "time_unit": "` + c.unit + `"}
			{"client": 0, "key": "a", "op": "read", "outcome": "ok", ` + c.times + "}")
		if err != nil || h.Ops[0].Call != c.call || h.Ops[0].Return != c.ret {
			t.Errorf("%s in %s: got %+v, %v", c.times, c.unit, h, err)
		}
	}
}

// The file is long enough to be parsed in many chunks, and every other line takes the slow way through the parser.
func TestKeysAndClientsKeepTheirNamesThroughoutAFile(t *testing.T) {
	clients := []string{`"ann"`, `0`, `"bob"`, `2`, `140234567890123`, `"1.0"`}
	random := rand.New(rand.NewPCG(1, 2))
	var want []string
	var text strings.Builder
	text.WriteString(header)
	for i := range 20_000 {
		client, key := clients[random.IntN(len(clients))], random.IntN(5000)
		want = append(want, fmt.Sprint(strings.Trim(client, `"`), " ", key, " ", i))
		fmt.Fprintf(&text, `{"client": %s, "key": "%d", "op": "read", "call": %d, "outcome": "unknown"%s}`+"\n", client, key, i, strings.Repeat(" ", i%2))
	}
	text.WriteString(`{"format": 1, "workload": "stock", "error": "late"}`)
	h, err := read(text.String())
	if err != nil || len(h.Ops) != len(want) || h.Error != "late" || len(h.Keys) > 5000 || len(h.ClientNames) != 4 {
		t.Fatal(err)
	}
	for i, op := range h.Ops {
		client, named := h.ClientNames[op.Client]
		if !named {
			client = fmt.Sprint(op.Client)
		}
		if got := fmt.Sprint(client, " ", h.Keys[op.Key], " ", op.Call); got != want[i] {
			t.Fatalf("got %s, want %s", got, want[i])
		}
	}
}

func TestBadFilesNameTheLineAndTheCause(t *testing.T) {
	op := func(old, replacement string) string {
		return header + "\n" + strings.Replace(`{"client": 0, "key": "a", "op": "reserve", "arg": 1, "call": 5, "return": 9, "outcome": "ok"}`, old, replacement, 1)
	}
	for text, want := range map[string]string{
		op(`"ok"}`, `"o`):                               "h.jsonl:3: truncated",
		op(`, "key"`, ` "key"`):                         "h.jsonl:3: malformed line",
		op(`}`, `} {}`):                                 "h.jsonl:3: malformed line",
		header + "[1]":                                  "h.jsonl:2: malformed line",
		op("reserve", "buy"):                            `h.jsonl:3: unknown operation "buy"; expected init, reserve, read`,
		op(`"ok"`, `"fine"`):                            `h.jsonl:3: unknown outcome "fine"`,
		op("9", "4"):                                    "h.jsonl:3: return (4) is before call (5)",
		op(`"return": 9, `, ""):                         `h.jsonl:3: "return" is missing`,
		op(`"arg": 1, `, ""):                            `h.jsonl:3: reserve needs an "arg"`,
		op(`"arg": 1`, `"arg": 0`):                      `h.jsonl:3: reserve needs an "arg" of 1 or more`,
		op(`"arg": 1`, `"arg": 1.5`):                    `h.jsonl:3: "arg" must be a whole number`,
		op("5", "9223372036854775808"):                  `h.jsonl:3: "call" must be a number that fits in 64 bits`,
		op("0", "1.5"):                                  `h.jsonl:3: "client" must be a string or an integer`,
		op(`"a"`, "[7]"):                                `h.jsonl:3: "key" must be a string`,
		op(`}`, `, "vaule": 3}`):                        `h.jsonl:3: unknown field "vaule"; did you mean "value"?`,
		op(`}`, `, "call": 3}`):                         `h.jsonl:3: "call" is given twice`,
		op("5", "5.5"):                                  `h.jsonl:3: "call" is 5.5, which is no whole number of nanoseconds; give the header a "time_unit"`,
		op(`"arg": 1`, `"arg": ""`):                     `h.jsonl:3: "arg" must be a whole number`,
		op(`"arg": 1`, `"arg": 1e999999999`):            `h.jsonl:3: "arg" must be a whole number`,
		op(`}`, `, "Reply": [8, 2]}`):                   `h.jsonl:3: "Reply" looks like the reply`,
		header + `{"format": 1, "workload": "counter"}`: "h.jsonl:2: this header differs from the first",
		header + `{"format": 1, "workload": "stock", "time_unit": "ms"}`: "h.jsonl:2: this header differs from the first",
		header + `{"note": 1}`: "h.jsonl:2: the line is no operation",
		`{"format": 1, "workload": "stock", "time_unit": "ticks"}`:                    `h.jsonl:1: unknown "time_unit" "ticks"`,
		sample + strings.Repeat(sample, 2_000) + "{" + strings.Repeat("\n[", 500_000): "h.jsonl:8005: truncated",
		header + strings.Repeat("x", 2<<20):                                           "h.jsonl:2: the line is longer",
		`{"format": 2, "workload": 7}`:                                                "h.jsonl:1: format 2 is newer",
		`{"format": 1, "workload": "stok"}`:                                           `h.jsonl:1: unknown workload "stok"; did you mean "stock"?`,
		`{"format": 1, "limit": "five"}`:                                              `h.jsonl:1: malformed header: "limit" has the wrong type (it is a whole number)`,
		`{"client": 1}`:                                                               "h.jsonl:1: the first line must be a header",
		`{"format":1,"workload":"sliding-window"}`:                                    `h.jsonl:1: a sliding-window header needs a "limit"`,
		`{"format":1,"workload":"fixed-window","limit":1,"window_ms":49}`:             `h.jsonl:1: the header's "window_ms" must be from 50`,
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
		// A space before the closing brace keeps a line from the parser's quick way, which must not matter.
		slowly, slowErr := read(strings.ReplaceAll(text, "}\n", " }\n"))
		if len(text) < 1000 && ((err == nil) != (slowErr == nil) || !cmp.Equal(h, slowly)) {
			t.Fatalf("got %v, %v the quick way, and %v, %v the slow way", h, err, slowly, slowErr)
		}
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
