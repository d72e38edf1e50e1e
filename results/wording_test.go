package results_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{results.FormatNumber(121_456.5), "121,000"},
		{results.FormatNumber(2.346), "2.35"},
		{results.FormatCount(1412), "1,412"},
		{results.FormatDuration(0), "0 ns"},
		{results.FormatDuration(480_400), "480 µs"},
		{results.FormatDuration(999_900), "1 ms"},
		{results.FormatDuration(1254 * time.Microsecond), "1.25 ms"},
		{results.FormatDuration(time.Hour), "3,600 s"},
		{results.FormatPercent(0.005), "0.5%"},
		{results.FormatChange(0.88), "-12%"},
		{results.FormatChange(0.999), "0%"},
		{results.FormatChange(3.52), "×3.5"},
		{results.Plural(1, "key") + ", " + results.Plural(2000, "strategy"), "1 key, 2,000 strategies"},
		{results.FormatDamage([]checker.Damage{{Count: 1, What: "units oversold"}, {Count: 2, What: "hits lost"}}), "1 unit oversold, 2 hits lost"},
		{results.Sentence("the key has no expiry"), "The key has no expiry."},
		{results.Sentence("add(1) was lost."), "add(1) was lost."},
		{results.Printable("é\x1b[2J\n\u202e\u0085"), `é\x1b[2J\n\u202e\u0085`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestShellReadsCommandsBack(t *testing.T) {
	args := []string{"plain", "", "two words", "it's", `"$HOME"`, "a;b&c|d", "*", "~", "#", "{a,b}", `back\slash`, "é"}
	out, err := exec.Command("sh", "-c", results.ShellCommand(append([]string{"printf", `%s\n`}, args...)...)).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n"); err != nil || !slices.Equal(got, args) {
		t.Errorf("got %q, %v", got, err)
	}
}
