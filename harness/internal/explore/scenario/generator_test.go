package scenario

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func generatorFor(w *workloads.Workload) *Generator {
	return &Generator{
		Workload: w, Implements: func(history.Kind) bool { return true }, Start: time.UnixMilli(2_100_000_000_900), Horizon: 1000 * time.Hour, Depth: 1,
		Params: workloads.Params{Terms: history.Terms{Lease: time.Minute, Window: time.Minute}, Early: time.Millisecond, Late: time.Second},
	}
}

func everything(g *Generator) []workloads.Scenario {
	all := g.Walks(true)
	for _, race := range slices.Concat(g.Races(), g.Contests(), g.Repeats(10*time.Second)) {
		all = append(all, g.Closed(race, history.Crash))
	}
	return all
}

func TestScenariosAreValidRepeatableAndTryEveryPair(t *testing.T) {
	for _, w := range workloads.All() {
		g := generatorFor(w)
		all := everything(g)
		if !reflect.DeepEqual(all, everything(generatorFor(w))) {
			t.Errorf("%s: they differ from one time to the next", w.Name)
		}
		follows, races := map[[2]string]bool{}, map[[2]string]bool{}
		for _, s := range all {
			if err := w.ValidScenario(s); err != nil {
				t.Fatalf("%s: %v: %+v", w.Name, err, s)
			}
			for i := 1; i < len(s.Before); i++ {
				follows[[2]string{s.Before[i-1].Op, s.Before[i].Op}] = true
			}
			for _, a := range s.Race {
				for _, b := range s.Race {
					races[[2]string{a.Op, b.Op}] = races[[2]string{a.Op, b.Op}] || a.Client != b.Client
				}
			}
		}
		for _, a := range g.ops() {
			for _, b := range g.ops() {
				if pair := [2]string{a.Name, b.Name}; !follows[pair] || !races[pair] {
					t.Errorf("%s: %v in turn %t, in a race %t", w.Name, pair, follows[pair], races[pair])
				}
			}
		}
	}
}

func TestScenariosKeepToTheStrategysOwnTerms(t *testing.T) {
	stock, _ := workloads.Find("stock")
	g := generatorFor(stock)
	g.Variants, g.Horizon = history.Variants{"seeded_first", "seeded_once", workloads.StepsOfOne}, time.Minute
	for _, s := range everything(g) {
		var waited time.Duration
		seeded := false
		for _, a := range s.Actions() {
			waited += a.Wait
			if a.Op != "" && (a.Op == "init") == seeded || a.Op == "reserve" && a.Arg != 1 || waited > time.Minute {
				t.Fatalf("%+v is out of bounds in %+v", a, s)
			}
			seeded = seeded || a.Op == "init"
		}
	}
}
