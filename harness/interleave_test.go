package harness

import (
	"slices"
	"testing"

	"github.com/atombench/atombench/history"
)

func TestTimeGoesToCloseRaces(t *testing.T) {
	safe, retrying := history.Essential(), append(history.Essential(), history.LostReply)
	got := share([]standing{
		{goodput: 100, claims: safe}, {goodput: 95, claims: safe},
		// The choice for clients that retry is a race of its own.
		{goodput: 40, claims: retrying}, {goodput: 38, claims: retrying},
		{goodput: 1, own: true},
		{goodput: 10, claims: safe}, {goodput: 10, claims: safe}, {goodput: 100}, {goodput: 100, claims: safe, out: true}, {goodput: 5, claims: retrying},
	})
	if want := []float64{1.3, 1.3, 1.3, 1.3, 1.3, 0.5, 0.5, 0.5, 0.5, 0.5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
