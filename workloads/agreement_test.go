package workloads_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/historytest"
	"github.com/atombench/atombench/workloads"
)

var (
	cases = flag.Int("cases", 1500, "random histories a workload in TestAgreesWithPorcupine")
	seed  = flag.Uint64("seed", 1, "seed of the random histories")
)

func oneOf[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// smallShape is about as long as a lease, so that leases and windows end in mid-history.
func smallShape(r *rand.Rand, workload string) historytest.Shape {
	return historytest.Shape{
		Header: history.Header{Workload: workload, Rules: history.Rules{
			Limit: 1 + r.Int64N(3), WindowMS: 50, Reacquire: r.IntN(5) == 0, RenewAdds: r.IntN(5) == 0,
		}},
		Ops: 2 + r.IntN(18), Clients: 1 + r.IntN(4),
		Latency: oneOf[time.Duration](r, 2, 10, 30) * time.Millisecond, Tick: oneOf[time.Duration](r, 0, 0, 4) * time.Millisecond,
		Sizes: oneOf[int64](r, 1, 3), Signed: r.IntN(3) == 0, Lease: 50 * time.Millisecond,
		Reads: oneOf(r, 0, 0.3), Unknown: oneOf(r, 0, 0.1, 0.3), Valueless: oneOf(r, 0, 0.5, 1), Late: 0.2,
	}
}

func text(h *history.History) string {
	var out strings.Builder
	if err := h.Write(&out); err != nil {
		return err.Error()
	}
	return out.String()
}

// The search, its hints and the audits must all agree with porcupine on the bare model.
func TestAgreesWithPorcupine(t *testing.T) {
	for _, w := range workloads.All() {
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			bare := *w
			bare.Audit = nil
			r := rand.New(rand.NewPCG(*seed, 0))
			verdicts := map[checker.Verdict]int{}
			for range *cases {
				h := historytest.Simulate(r, smallShape(r, w.Name))
				damages := r.IntN(3)
				for range damages {
					historytest.Damage(r, h)
				}
				want := bare.Check(t.Context(), h, checker.Options{Unaided: true}).Verdict
				if damages == 0 && want != checker.Pass {
					t.Fatalf("the model gives %s for a legal history:\n%s", want, text(h))
				}
				for _, judge := range []*workloads.Workload{&bare, w} {
					got := judge.Check(t.Context(), h, checker.Options{})
					if got.Verdict != want {
						t.Fatalf("got %s (%s), porcupine says %s:\n%s", got.Verdict, got.Explanation, want, text(h))
					}
					if want == checker.Violation && (got.Harm == "" || len(got.Counterexample.Ops) == 0) {
						t.Fatalf("a violation without grounds: %+v\n%s", got, text(h))
					}
				}
				verdicts[want]++
			}
			if verdicts[checker.Violation] < *cases/10 || verdicts[checker.Pass] < *cases/10 {
				t.Errorf("the cases are one-sided: %v", verdicts)
			}
		})
	}
}
