package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckReadsHistoriesAsPeopleWriteThem(t *testing.T) {
	// Client "ann" takes a lock for a second at start, and "bob" asks for it later.
	lock := func(header string, start, later, takes int64, outcome string) string {
		const line = `{"client": %q, "key": "L", "op": "acquire", "arg": 1000, "call": %d, "return": %d, "outcome": %q}` + "\n"
		return `{"format": 1, "workload": "lock"` + header + "}\n" +
			fmt.Sprintf(line, "ann", start, start+takes, "ok") + fmt.Sprintf(line, "bob", start+later, start+later+takes, outcome)
	}
	const inMS, today = `, "time_unit": "ms"`, 1_700_000_000_000
	for name, c := range map[string]struct {
		text, says string
		status     int
	}{
		"sound in ms":               {text: lock(inMS, today, 5000, 2, "ok"), status: exitHeld},
		"stuck in ms":               {text: lock(inMS, today, 5000, 2, "refused"), status: exitBroken, says: `after client "ann"'s lease`},
		"sound in ms, not said":     {text: lock("", today, 5000, 2, "ok"), status: exitUsage, says: "(violation in ns, pass in ms)"},
		"stuck in ms, not said":     {text: lock("", 0, 5000, 2, "refused"), status: exitUsage, says: "(pass in ns, violation in ms)"},
		"stuck in us, not said":     {text: lock("", today*1000, 5e6, 200, "refused"), status: exitUsage, says: "violation in us"},
		"stuck in s, not said":      {text: lock("", today/1000, 5, 0, "refused"), status: exitUsage, says: "violation in s"},
		"broken in any unit":        {text: lock("", 0, 50, 2, "ok"), status: exitBroken, says: `The key that fails is "L"`},
		"small numbers, said in ns": {text: lock(`, "time_unit": "ns"`, 0, 5000, 2, "ok"), status: exitBroken, says: "bob"},
		"a real clock in ns":        {text: lock("", 0, 5e6, 80_000, "ok"), status: exitBroken},
		"round numbers in ns":       {text: lock("", 0, 2e9, 10, "ok"), status: exitHeld},
		"a counter with no values": {status: exitUndecided, says: `has a "value"`, text: `{"format": 1, "workload": "counter"}
			{"client": 1, "key": "k", "op": "add", "arg": 1, "call": 1, "return": 2, "outcome": "ok", "total": 1}`},
	} {
		path := filepath.Join(t.TempDir(), "h.jsonl")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		status, stdout, stderr := invoke(t, "check "+path)
		if said := strings.Join(strings.Fields(stdout+stderr), " "); status != c.status || !strings.Contains(said, c.says) {
			t.Errorf("%s: exit %d, %s", name, status, said)
		}
	}
}
