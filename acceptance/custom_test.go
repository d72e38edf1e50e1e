package acceptance_test

import (
	"path/filepath"
	"testing"

	"github.com/atombench/atombench/checker"
)

const (
	soundSale        = "../examples/custom/sale.yaml"
	saleCheckedFirst = "../examples/custom/broken/sale-checked-first.yaml"
)

func TestACustomFailureShowsWhatWasPossibleAndReplays(t *testing.T) {
	t.Parallel()
	got := bench(t, "explore", "--recipe", saleCheckedFirst, "--depth", "1")
	got.expect(t, 1, "It gave: - buy(", `→ ok; leaving stock = "0", buyers = 1`, "could give: - buy(", `→ refused; leaving stock = "1", buyers = 1`)
	schedule := filepath.Join(got.dir, got.run.Explorations[0].Transcript.File)
	bench(t, "explore", "--depth", "1", "--replay", schedule).expect(t, 1, "broken invariant")
	bench(t, "explore", "--depth", "1", "--replay", schedule, "--recipe", soundSale).expect(t, 0, "does not break")
	bench(t, "explore", "--depth", "1", "--replay", schedule, "--recipe", "../examples/custom/cart.yaml").expect(t, 2, `operation "buy"`)
}

func TestLoadChecksTheInvariantsOfCustomRivals(t *testing.T) {
	t.Parallel()
	load := func(args ...string) outcome {
		return bench(t, append([]string{"run", "--no-explore", "--depth", "1", "-c", "8", "--repeat", "1", "-n", "3000"}, args...)...)
	}
	// Hazards spare the setup, or the invariants would break on keys that were half prepared.
	load("--recipe", "../examples/custom/cart.yaml", "--hazard", "crash,lost-reply").expect(t, 0, "only the invariants were checked")
	got := load("--recipe", "../examples/custom/broken/sale-refused-late.yaml")
	got.expect(t, 1, "`int(stock) + buyers == 2` does not hold for stock = ")

	got = load("--recipe", soundSale, "--recipe", saleCheckedFirst)
	if cells := got.run.Cells; len(cells) != 2 || cells[0].Verdict != checker.Pass || cells[0].Setting != cells[1].Setting {
		t.Errorf("they were not timed as rivals: %s", got.printed)
	}
	load("--recipe", soundSale, "--recipe", "../examples/custom/cart.yaml").expect(t, 2, "cannot be timed as rivals")
	load("--recipe", "testdata/custom/torn-read.yaml").expect(t, 3, "it has no invariants")
	load("--recipe", "testdata/custom/never.yaml").expect(t, 3, "cancel never succeeded")
}
