package checker_test

import (
	"math/rand/v2"
	"testing"

	"github.com/atombench/atombench/checker"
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
				reference := w.Check(t.Context(), h, checker.Options{Unaided: true})
				if !w.Model(h.Rules, h.Ops).(checker.Shortcutter).Shortcuts(t.Context(), h.Ops) {
					continue
				}
				if accused++; reference.Verdict != checker.Violation {
					t.Fatalf("accused, but porcupine says %s:\n%s", reference.Verdict, historytest.Text(h))
				}
			}
			if accused < historytest.Cases()/20 {
				t.Errorf("only %d histories were accused, so the proofs were hardly tried", accused)
			}
		})
	}
}
