package workloads_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/workloads"
)

// checkSoon keeps a check that would not end from hanging the test.
func checkSoon(t *testing.T, w *workloads.Workload, h *history.History, unaided bool) checker.Result {
	t.Helper()
	patience := time.Minute
	if unaided {
		patience = time.Second
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return w.Check(ctx, h, checker.Options{Unaided: unaided})
}

// The search, its hints and the audits must all agree with porcupine on the bare model.
func TestAgreesWithPorcupine(t *testing.T) {
	for _, w := range workloads.All() {
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			bare := *w
			bare.Audit = nil
			r := rand.New(rand.NewPCG(historytest.Seed(), 0))
			verdicts := map[checker.Verdict]int{}
			for range historytest.Cases() {
				h := historytest.Simulate(r, historytest.SmallShape(r, w.Name))
				damages := r.IntN(3)
				for range damages {
					historytest.Damage(r, h)
				}
				want := checkSoon(t, &bare, h, true).Verdict
				if verdicts[want]++; want == checker.Undecided {
					continue // even a dozen unknowns can be too many for porcupine alone
				}
				if damages == 0 && want != checker.Pass {
					t.Fatalf("the model gives %s for a legal history:\n%s", want, historytest.Text(h))
				}
				for _, judge := range []*workloads.Workload{&bare, w} {
					got := checkSoon(t, judge, h, false)
					if w.Name == "queue" && judge == w && damages > 0 && want == checker.Pass {
						continue // only its audit sees refusals, and TestQueueAgreesWithAWholeQueue tests that
					}
					if got.Verdict != want {
						t.Fatalf("got %s (%s), porcupine says %s:\n%s", got.Verdict, got.Explanation, want, historytest.Text(h))
					}
					if want == checker.Violation && (got.Harm == "" || len(got.Counterexample.Ops) == 0) {
						t.Fatalf("a violation without grounds: %+v\n%s", got, historytest.Text(h))
					}
				}
			}
			t.Log(verdicts)
			if verdicts[checker.Violation] < historytest.Cases()/10 || verdicts[checker.Pass] < historytest.Cases()/10 {
				t.Errorf("the cases are one-sided: %v", verdicts)
			}
		})
	}
}
