package acceptance_test

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

// expectation is a recipe's first line: # exit N[, caveat KIND][, under HAZARD][, harm HARM][, says `TEXT`]: the reason
var expectation = regexp.MustCompile("^# exit (\\d)(?:, caveat (\\w+))?(?:, under ([\\w-]+))?(?:, harm ([\\w ]+))?(?:, says `(.+?)`)?: ")

var claims = regexp.MustCompile(`(?m)^claims: \[(.*)\]`)

func TestRecipesGetTheVerdictsOnTheirFirstLines(t *testing.T) {
	t.Parallel()
	eachFile(t, "testdata/*/*.yaml", oneIn(5), func(t *testing.T, path, text string) {
		if strings.Contains(path, "costly") && !thorough {
			t.Skip("set ATOMBENCH_THOROUGH to run it")
		}
		want := expectation.FindStringSubmatch(text)
		if want == nil {
			t.Fatal("the first line does not say what to expect")
		}
		status, caveat, hazard, harm, says := want[1], want[2], want[3], want[4], want[5]
		hazards := "contention,crash,expiry"
		if claimed := claims.FindStringSubmatch(text); claimed != nil {
			hazards = claimed[1]
		}
		args := []string{"explore", "--recipe", path, "--hazard", cmp.Or(hazard, hazards)}
		// Sound code takes the whole search, and reference runs make a custom recipe costly.
		if !thorough && (status == "0" || strings.Contains(text, "workload: custom")) {
			args = append(args, "--depth", "1")
		}
		got := bench(t, args...)
		violates := func(e results.Exploration) bool {
			return e.Verdict == checker.Violation && (hazard == "" || string(e.Hazard) == hazard) && (harm == "" || e.Harm == harm)
		}
		switch {
		case strconv.Itoa(got.status) != status:
			t.Errorf("exit %d: %s", got.status, got.printed)
		case caveat != "" && !slices.ContainsFunc(got.run.Caveats, func(c results.Caveat) bool { return string(c.Kind) == caveat }):
			t.Errorf("no %s caveat: %s", caveat, got.printed)
		case hazard+harm != "" && !slices.ContainsFunc(got.run.Explorations, violates):
			t.Errorf("no such violation: %s", got.printed)
		case !strings.Contains(got.printed, says):
			t.Errorf("it does not say %q: %s", says, got.printed)
		}
	})
}

var breaksUnder = regexp.MustCompile(`(?m)^# Breaks under: (.*)$`)

func TestExamplesEarnTheVerdictsThatTheyState(t *testing.T) {
	t.Parallel()
	// These must also be diagnosed with the cause that they give.
	causes := map[string]string{
		"setnx-then-expire": "crashed after its SETNX", "window-recreated": "with no expiry", "timestamp-as-member": "changed nothing",
		"decrement-then-undo": "half-done", "wrong-unit": "expiring in 16h40m", "get-then-del": "the lease ended",
		"exists-then-set": "Between client", "compared-as-text": "with reserve(9) in place of reserve(10)", "zero-is-true": "HEXISTS {key} token2 → 0",
		"bucket-expires-early": "over limit", "fraction-thrown-away": "turned away", "refusal-takes-tokens": "turned away",
		"time-turned-back": "over limit", "permit-given-back-twice": "too many holders", "pop-then-note": "job lost",
		"sale-refused-late": "`int(stock) + buyers == 2` does not hold", "cache-filled-late": "`cache == nil || cache == source` does not hold",
	}
	for folder, status := range map[string]int{"recipes": 0, "broken": 1, "custom": 0, "custom/broken": 1} {
		eachFile(t, "../examples/"+folder+"/*.yaml", oneIn(8), func(t *testing.T, path, text string) {
			depth := "2"
			if strings.HasPrefix(folder, "custom") {
				depth = "1"
			}
			got := bench(t, "explore", "--recipe", path, "--depth", depth)
			if got.status != status {
				t.Fatalf("exit %d: %s", got.status, got.printed)
			}
			var broken []string
			for _, e := range got.run.Explorations {
				if e.Verdict != checker.Pass && !e.Inherited {
					broken = append(broken, string(e.Hazard))
				}
			}
			if len(broken) == 0 {
				broken = []string{"nothing"}
			}
			if stated := breaksUnder.FindStringSubmatch(text); stated == nil || stated[1] != strings.Join(broken, ", ") {
				t.Errorf("it breaks under %s, but states %q", strings.Join(broken, ", "), stated)
			}
			if cause := causes[got.run.Strategies[0].Name]; !strings.Contains(got.printed, cause) {
				t.Errorf("it does not say %q: %s", cause, got.printed)
			}
		})
	}
}

func TestStrictTurnsACaveatIntoAFailure(t *testing.T) {
	t.Parallel()
	for path, status := range map[string]int{"testdata/sound/counter-ttl-60s.yaml": 1, "testdata/sound/counter-plain-incr.yaml": 0} {
		if got := bench(t, "explore", "--strict", "--depth", "1", "--hazard", "contention", "--recipe", path); got.status != status {
			t.Errorf("%s: exit %d: %s", path, got.status, got.printed)
		}
	}
}

// What exploration passes on the code's own terms, load must pass on the same.
func TestLoadKeepsToTheTermsThatWereFound(t *testing.T) {
	t.Parallel()
	eachFile(t, "testdata/sound/*.yaml", oneIn(10), func(t *testing.T, path, _ string) {
		name := strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], ".yaml")
		got := bench(t, "run", "--recipe", path, "--strategy", name, "--no-explore", "--depth", "1", "-c", "16", "--repeat", "1", "-n", "3000")
		if got.status != 0 || got.run.Cells[0].Verdict != checker.Pass {
			t.Errorf("exit %d: %s", got.status, got.printed)
		}
	})
}
