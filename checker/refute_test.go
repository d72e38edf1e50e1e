package checker_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/workloads"
)

// Local proofs forget the past, so they are the likeliest source of a false accusation.
func TestLocalProofsNeverAccuseWhatPorcupineAccepts(t *testing.T) {
	for _, name := range []string{"counter", "stock", "lock", "reentrant-lock"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, err := workloads.Find(name)
			if err != nil {
				t.Fatal(err)
			}
			w.Audit = nil
			r, accused := rand.New(rand.NewPCG(historytest.Seed(), 1)), 0
			for range historytest.Cases() {
				h := historytest.Simulate(r, historytest.SmallShape(r, name))
				if r.IntN(2) == 0 {
					historytest.Damage(r, h)
				}
				slices.SortFunc(h.Ops, func(a, b history.Op) int { return cmp.Compare(a.Call, b.Call) })
				if !w.Model(h.Rules, h.Ops).(checker.Shortcutter).Shortcuts(t.Context(), h.Ops) {
					continue
				}
				accused++
				// Even a dozen unknowns can be too many for porcupine alone, which the budget cuts short.
				if reference := w.Check(t.Context(), h, checker.Options{Unaided: true, Memory: 1 << 20}); reference.Verdict == checker.Pass {
					t.Fatalf("accused, but porcupine says %s:\n%s", reference.Verdict, historytest.Text(h))
				}
			}
			if accused < historytest.Cases()/20 {
				t.Errorf("only %d histories were accused, so the proofs were hardly tried", accused)
			}
		})
	}
}

// With more clients than porcupine can follow, the history is known to be legal from how it was made.
func TestLocalProofsNeverAccuseALegalHistory(t *testing.T) {
	for _, name := range []string{"counter", "stock", "lock", "reentrant-lock"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, err := workloads.Find(name)
			if err != nil {
				t.Fatal(err)
			}
			r := rand.New(rand.NewPCG(historytest.Seed(), 2))
			for range historytest.Cases() / 4 {
				shape := historytest.SmallShape(r, name)
				shape.Ops, shape.Clients, shape.Reads, shape.Valueless = 30, 3+r.IntN(6), 0.5, 0.3
				h := historytest.Simulate(r, shape)
				historytest.Widen(r, h)
				slices.SortFunc(h.Ops, func(a, b history.Op) int { return cmp.Compare(a.Call, b.Call) })
				if w.Model(h.Rules, h.Ops).(checker.Shortcutter).Shortcuts(t.Context(), h.Ops) {
					t.Fatalf("accused:\n%s", historytest.Text(h))
				}
			}
		})
	}
}
