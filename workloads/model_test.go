package workloads_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// parse reads operations written as "client op arg call return outcome [value [reserved]]", in milliseconds, between semicolons.
func parse(t *testing.T, header, ops string) *history.History {
	t.Helper()
	var file strings.Builder
	file.WriteString(`{"format": 1, ` + header + "}\n")
	for op := range strings.SplitSeq(ops, ";") {
		f := append(strings.Fields(op), "null", "null")
		fmt.Fprintf(&file, `{"client":%s,"key":"k","op":%q,"arg":%s,"call":%s000000,"return":%s000000,"outcome":%q,"value":%s,"reserved":%s}`+"\n",
			f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7])
	}
	h, err := history.Read("test", strings.NewReader(file.String()), workloads.SchemaFor)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// verdictCase is a history for parse. Its want is "pass", "undecided" or a harm, and then any damage.
type verdictCase struct{ name, header, ops, want string }

func checkVerdicts(t *testing.T, tests []verdictCase) {
	t.Helper()
	for _, test := range tests {
		h := parse(t, test.header, test.ops)
		t.Run(h.Workload+"/"+test.name, func(t *testing.T) {
			w := find(t, h.Workload)
			result := w.Judge(t.Context(), h, checker.Options{})
			got := string(result.Verdict)
			if result.Verdict == checker.Violation {
				got = result.Harm
			}
			for _, damage := range result.Damage {
				got += fmt.Sprintf(": %d %s", damage.Count, damage.What)
			}
			if got != test.want {
				t.Errorf("got %q (%s), want %q", got, result.Explanation, test.want)
			}
			if alone := w.Judge(t.Context(), h, checker.Options{Unaided: true}); alone.Verdict != result.Verdict {
				t.Errorf("porcupine alone says %s", alone.Verdict)
			}
		})
	}
}

func TestAnUnexplainedErrorCannotPass(t *testing.T) {
	h := parse(t, `"workload": "counter", "error": "OOM"`, "1 add 1 1 2 ok 1")
	if got := find(t, "counter").Judge(t.Context(), h, checker.Options{}); got.Verdict != checker.Undecided || !strings.Contains(got.Explanation, "OOM") {
		t.Errorf("got %+v", got)
	}
}

func TestAKeyThatStaysIsALeak(t *testing.T) {
	const fixed = `"workload": "fixed-window", "limit": 2, "window_ms": 100`
	for ttl, want := range map[string]string{"-1": "no expiry", "3600000000": "wrong unit", "90": "", "-2": ""} {
		got := find(t, "fixed-window").Leak(parse(t, fixed, "1 hit 0 1 2 ok; 1 ttl 0 3 4 ok "+ttl))
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("a TTL of %s: got %q, want %q", ttl, got, want)
		}
	}
}

func TestOverruns(t *testing.T) {
	h := parse(t, `"workload": "lock"`, "1 acquire 100 0 1 ok; 2 acquire 100 110 111 ok; 1 release 0 120 121 refused;"+
		"2 release 0 300 301 refused; 3 acquire 100 310 311 ok; 3 renew 100 400 401 ok; 3 release 0 480 481 ok")
	if got, want := find(t, "lock").Overruns(h), (workloads.Overrun{Outlived: 2, Overlapped: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
