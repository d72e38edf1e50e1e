package words_test

import (
	"testing"
	"time"

	"github.com/atombench/atombench/internal/words"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{words.Number(121_456.5), "121,000"},
		{words.Number(2.346), "2.35"},
		{words.Count(1412), "1,412"},
		{words.Duration(0), "0 ns"},
		{words.Duration(480_400), "480 µs"},
		{words.Duration(999_900), "1 ms"},
		{words.Duration(1254 * time.Microsecond), "1.25 ms"},
		{words.Duration(time.Hour), "3,600 s"},
		{words.Percent(0.005), "0.5%"},
		{words.Change(0.88), "-12%"},
		{words.Change(0.999), "0%"},
		{words.Change(3.52), "×3.5"},
		{words.Plural(1, "key") + ", " + words.Plural(2000, "strategy"), "1 key, 2,000 strategies"},
		{words.Sentence("the key has no expiry"), "The key has no expiry."},
		{words.Sentence("add(1) was lost."), "add(1) was lost."},
		{words.Printable("é\x1b[2J\n\u202e\u0085"), `é\x1b[2J\n\u202e\u0085`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
