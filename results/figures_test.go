package results_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/atombench/atombench/results"
)

func repeats(goodputs ...float64) []results.Repeat {
	var list []results.Repeat
	for _, goodput := range goodputs {
		list = append(list, results.Repeat{Speed: results.Speed{OpsPerSec: 2 * goodput, Goodput: goodput}})
	}
	return list
}

func TestDerive(t *testing.T) {
	cell := results.Cell{
		Counts: results.Counts{
			Ops: 100, Successes: 50, Retries: 25, RoundTrips: 250, Commands: 400, Bytes: 9000,
			Busy: time.Second, ClientCPU: time.Second, ServerCPU: time.Second / 2,
		},
		Repeats:       repeats(30, 10, 20),
		HoldsByClient: []int64{50, 0, 0, 0},
	}
	cell.Derive()
	want := results.Figures{
		OpsPerSec: 40, Goodput: 20, GoodputInterval: &results.Interval{Low: 10, High: 30, Confidence: 0.75},
		RoundTripsPerOp: 2.5, RetriesPerOp: 0.25, CommandsPerOp: 4, BytesPerOp: 90, AttemptsPerSuccess: 2.5,
		ClientCPUPerOp: 10 * time.Millisecond, ServerCPUPerOp: 5 * time.Millisecond,
		Fairness: 0.25, LimitedBy: results.ByGenerator,
	}
	if diff := cmp.Diff(want, cell.Figures); diff != "" {
		t.Error(diff)
	}
	if cell.Repeats[0].Goodput != 30 {
		t.Error("the repeats lost their order")
	}
}

func TestDeriveOfNothingIsZero(t *testing.T) {
	var cell results.Cell
	if cell.Derive(); cell.Figures != (results.Figures{}) {
		t.Errorf("got %+v", cell.Figures)
	}
}

func TestBottleneck(t *testing.T) {
	for _, c := range []struct {
		name           string
		rate           int
		missed         int64
		server, client time.Duration
		want           results.Bottleneck
	}{
		{name: "busy server", server: 95, client: 99, want: results.ByServer},
		{name: "busy generator", server: 60, client: 99, want: results.ByGenerator},
		{name: "both idle", server: 10, client: 10, want: results.ByWaiting},
		{name: "silent server", client: 99},
		{name: "rate held", rate: 1000, server: 95, want: results.ByRate},
		{name: "rate too high", rate: 2000, server: 95, want: results.ByServer},
		{name: "starts missed", rate: 1000, missed: 1, server: 95, want: results.ByServer},
	} {
		cell := results.Cell{
			Setting: results.Setting{Rate: c.rate}, Repeats: repeats(495),
			Counts: results.Counts{Ops: 1, Missed: c.missed, Busy: 100, ServerCPU: c.server, ClientCPU: c.client},
		}
		cell.Derive()
		if cell.LimitedBy != c.want || (cell.RateHeld != nil) != (c.rate > 0) || (c.rate > 0 && *cell.RateHeld != (c.want == results.ByRate)) {
			t.Errorf("%s: limited by %q, rate held %v", c.name, cell.LimitedBy, cell.RateHeld)
		}
	}
}

func TestAddLeavesOutNoCount(t *testing.T) {
	filled := func(n int64) results.Counts {
		counts := results.Counts{Errors: map[string]int64{"OOM": n}, Outcomes: map[string]int64{"add ok": n}}
		for _, field := range reflect.ValueOf(&counts).Elem().Fields() {
			if field.CanInt() {
				field.SetInt(n)
			}
		}
		return counts
	}
	var sum results.Counts
	sum.Add(filled(1))
	sum.Add(filled(2))
	if diff := cmp.Diff(filled(3), sum); diff != "" {
		t.Error(diff)
	}
}
