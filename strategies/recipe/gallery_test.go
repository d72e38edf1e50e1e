package recipe_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
)

// explore runs the recipes on one server, under the given hazards or else the default ones.
func explore(t *testing.T, recipes []strategies.Strategy, hazards ...history.Hazard) *results.Run {
	t.Helper()
	config := harnesstest.Config(recipes...)
	if config.Load = nil; hazards != nil {
		config.Explore.Hazards = hazards
	}
	run, err := harness.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// breaks lists the hazards that break a recipe, as the examples do, with the first explanation.
func breaks(t *testing.T, run *results.Run, s strategies.Strategy) (hazards, why string) {
	t.Helper()
	var found []string
	for _, e := range run.Explorations {
		switch {
		case e.Workload != s.Workload || e.Strategy != s.Name || e.Verdict == checker.Pass:
		case e.Verdict != checker.Violation:
			t.Errorf("%s is %s under %s: %s", s.Name, e.Verdict, e.Hazard, e.Explanation)
		case !e.Inherited:
			if found = append(found, string(e.Hazard)); why == "" {
				why = e.Explanation
			}
		}
	}
	if found == nil {
		return "nothing", ""
	}
	return strings.Join(found, ", "), why
}

var breaksUnder = regexp.MustCompile(`(?m)^# Breaks under: (.*)$`)

func TestExamplesEarnTheVerdictsThatTheyState(t *testing.T) {
	t.Parallel()
	// These must also be broken for the reason that they give.
	reasons := map[string]string{
		"setnx-then-expire": "no expiry", "window-recreated": "no expiry", "timestamp-as-member": "already full",
		"rounded-reply": "not the stored value", "decrement-then-undo": "turned away", "wrong-unit": "outlives its lease",
	}
	for folder, standing := range map[string]checker.Verdict{"recipes": checker.Pass, "broken": checker.Violation} {
		paths, _ := filepath.Glob(filepath.Join("..", "..", "examples", folder, "*.yaml"))
		if len(paths) == 0 {
			t.Fatal("no examples in", folder)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				s, err := recipe.Load(path)
				if err != nil {
					t.Fatal(err)
				}
				run := explore(t, []strategies.Strategy{s})
				got, why := breaks(t, run, s)
				if stated := breaksUnder.FindStringSubmatch(s.Recipe.Text); stated == nil || stated[1] != got || !strings.Contains(why, reasons[s.Name]) {
					t.Errorf("it breaks under %s (%s), but states %q", got, why, stated)
				}
				if got := run.Standing().Verdict; got != standing {
					t.Errorf("its claims come to %s, want %s", got, standing)
				}
			})
		}
	}
}
