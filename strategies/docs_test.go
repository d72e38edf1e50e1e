package strategies_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func TestTheManualDescribesEveryWorkloadAndStrategy(t *testing.T) {
	page, err := os.ReadFile("../docs/workloads.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range workloads.All() {
		_, section, _ := strings.Cut(string(page), "\n## "+w.Name+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		for _, op := range w.OpNames() {
			if op != workloads.TTL && !strings.Contains(section, "`"+op) {
				t.Errorf("the section on %s does not mention %s", w.Name, op)
			}
		}
		if want := strategyTable(w.Name); !strings.HasSuffix(section, want) {
			t.Errorf("the section on %s should end with:\n%s", w.Name, want)
		}
	}
}

func strategyTable(workload string) string {
	var table strings.Builder
	table.WriteString("| Strategy | How | Breaks under | Needs |\n|---|---|---|---|\n")
	for _, s := range strategies.For(workload) {
		var breaks []string
		for _, hazard := range history.Hazards() {
			if hazard != history.Failover && !slices.Contains(s.Claims, hazard) {
				breaks = append(breaks, string(hazard))
			}
		}
		if len(s.Claims) == 0 {
			breaks = breaks[:1]
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", s.Name, s.Summary, strings.Join(breaks, ", "), strings.Join(s.Requirements(), "; "))
	}
	return table.String()
}
