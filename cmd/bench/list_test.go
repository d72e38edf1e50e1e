package main

import (
	"strings"
	"testing"

	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func listed(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if status := execute(t.Context(), append([]string{"list"}, args...), &out, &out); status != wantStatus {
		t.Fatalf("list %v: exit %d\n%s", args, status, out.String())
	}
	return out.String()
}

func TestListShowsEveryStrategyAndItsLuaVerbatim(t *testing.T) {
	overview := listed(t, exitHeld)
	for _, w := range workloads.Names() {
		whole := listed(t, exitHeld, w)
		for _, s := range strategies.For(w) {
			one := listed(t, exitHeld, w+"/"+strings.ToUpper(s.Name))
			if !strings.Contains(overview, s.Summary) || !strings.Contains(one, s.Summary) {
				t.Errorf("%s/%s is not listed", w, s.Name)
			}
			for _, script := range s.Scripts {
				if !strings.Contains(one, "\n"+script.Source) || !strings.Contains(whole, "\n"+script.Source) {
					t.Errorf("%s/%s does not show %s", w, s.Name, script.Name)
				}
			}
		}
	}
}

func TestListSuggestsTheNearestName(t *testing.T) {
	for name, want := range map[string]string{"stok": `did you mean "stock"?`, "lock/lau": `did you mean "lua"?`} {
		if got := listed(t, exitUsage, name); !strings.Contains(got, want) {
			t.Errorf("list %s: %s", name, got)
		}
	}
}
