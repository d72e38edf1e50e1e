package merge_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/merge"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func shards() []merge.Part {
	parts := make([]merge.Part, 3)
	for i := range parts {
		name := fmt.Sprint("s", i)
		run := reporttest.Run([]reporttest.Contestant{{Name: "lua", Goodput: float64(1000 * (i + 1)), Fails: history.LostReply}}, reporttest.Load(4))
		run.Shard = &results.Shard{Index: i, Count: len(parts)}
		run.Command = []string{"bench", "run", "--shard", fmt.Sprint(i, "/3"), "--out=" + name, "-c", "4"}
		run.Cells[0].Latency = reporttest.HistogramOf(time.Duration(i+1) * time.Second).Latency()
		run.Cells[0].LatencyByOp = map[string]results.Latency{"add": run.Cells[0].Latency, name: run.Cells[0].Latency}
		run.Cells[0].Requests, run.Cells[0].FewestRoundTrips = 250, map[string]int64{"add ok": int64(3 + i%2), name: 1}
		for j := range run.Cells[0].Repeats {
			run.Cells[0].Repeats[j].VisitsPerSec = 10
		}
		parts[i] = merge.Part{Run: run, Name: name, Folder: "../" + name}
	}
	return parts
}

func join(t *testing.T, parts []merge.Part) *results.Run {
	t.Helper()
	merged, err := merge.Shards(parts)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func TestMergeAddsUp(t *testing.T) {
	parts := shards()
	slices.Reverse(parts)
	merged := join(t, parts)
	var goodput float64
	for _, part := range parts {
		goodput += part.Cells[0].Goodput
	}
	cell, whole := merged.Cells[0], reporttest.HistogramOf(time.Second, 2*time.Second, 3*time.Second).Latency()
	if cell.Verdict != pass || cell.Ops != 3*parts[0].Cells[0].Ops || math.Abs(cell.Goodput-goodput) > 1e-6 {
		t.Errorf("%s with %d operations at %g, want goodput %g", cell.Verdict, cell.Ops, cell.Goodput, goodput)
	}
	if cell.Latency != whole || cell.LatencyByOp["add"] != whole || cell.LatencyByOp["s2"].Count != 1 {
		t.Errorf("latencies %+v and %+v", cell.Latency, cell.LatencyByOp)
	}
	if cell.Requests != 250 || cell.FewestRoundTrips["add ok"] != 3 || len(cell.FewestRoundTrips) != 4 || cell.Repeats[0].VisitsPerSec != 30 || len(analysis.Contradictions(&cell)) > 0 {
		t.Errorf("%d requests, round trips %v, %+v, %v", cell.Requests, cell.FewestRoundTrips, cell.Repeats[0], analysis.Contradictions(&cell))
	}
	if merged.Shard != nil || merged.Merged != 3 || strings.Join(merged.Command, " ") != "bench run -c 4" || len(merged.Explorations) != 4 {
		t.Errorf("shard %v of %d by %q, with %d explorations", merged.Shard, merged.Merged, strings.Join(merged.Command, " "), len(merged.Explorations))
	}
	if folder := merged.Explorations[3].Transcript.Folder; folder != "../s0" {
		t.Errorf("the transcript is in %q", folder)
	}
}

func TestMergeKeepsTheWorst(t *testing.T) {
	parts := shards()
	broken := checker.Result{Verdict: violation, Damage: []checker.Damage{{Count: 2, What: "increments lost"}}}
	parts[0].Cells[0].Verdict, parts[0].Cells[0].Histories = undecided, []string{"u.zst"}
	parts[1].Cells[0].Result, parts[1].Cells[0].ChargedTo = broken, history.Expiry
	parts[2].Cells[0].Result, parts[2].Cells[0].Histories = broken, []string{"v.zst"}
	parts[1].Explorations[1].Verdict = violation
	merged := join(t, parts)
	cell := merged.Cells[0]
	if cell.Verdict != violation || cell.Charged() != history.Contention || cell.Damage[0].Count != 4 || !slices.Equal(cell.Histories, []string{"../s2/v.zst", "../s0/u.zst"}) {
		t.Errorf("got %+v, charged to %s, in %v", cell.Result, cell.Charged(), cell.Histories)
	}
	if merged.Explorations[1].Verdict != violation {
		t.Errorf("got %+v", merged.Explorations[1])
	}
}

func TestMergeOfAStoppedShardIsNoPass(t *testing.T) {
	parts := shards()
	parts[1].Stopped, parts[1].Cells = "interrupted", nil
	if merged := join(t, parts); merged.Cells[0].Verdict != undecided || merged.Standing().Verdict != undecided {
		t.Errorf("got %+v", merged.Cells[0].Result)
	}
}

func TestMergeSaysWhenShardsDidNotOverlap(t *testing.T) {
	for delay, want := range map[time.Duration]bool{time.Second: false, time.Hour: true} {
		parts := shards()
		for _, part := range parts {
			part.Time.Total = time.Minute
		}
		parts[1].StartedAt = parts[0].StartedAt.Add(delay)
		if got := join(t, parts).ShardsApart; got != want {
			t.Errorf("after %s: got %v", delay, got)
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	for want, change := range map[string]func([]merge.Part){
		"shard 3/4 is missing":                 func(p []merge.Part) { p[0].Shard.Count, p[1].Shard.Count, p[2].Shard.Count = 4, 4, 4 },
		"shard 0/3 is repeated: s0 and s2":     func(p []merge.Part) { p[2].Shard.Index = 0 },
		"s1 is not a shard":                    func(p []merge.Part) { p[1].Shard = nil },
		"s1 is one of 5":                       func(p []merge.Part) { p[1].Shard.Count = 5 },
		"different servers":                    func(p []merge.Part) { p[1].Server.Name = "Valkey" },
		"made by atombench":                    func(p []merge.Part) { p[1].Version = "2" },
		"--keys 1 against --keys 9":            func(p []merge.Part) { p[1].Cells[0].Keys = 9 },
		"s0 has no measurement of counter/lua": func(p []merge.Part) { p[0].Cells = nil },
		"8 repeats in one and 3":               func(p []merge.Part) { p[2].Cells[0].Repeats = p[2].Cells[0].Repeats[:3] },
		"250 against --duration 1s":            func(p []merge.Part) { p[2].Cells[0].Requests, p[2].Cells[0].Duration = 0, time.Second },
		"counter/lua differ":                   func(p []merge.Part) { p[2].Strategies[0].Code[0].Text = "return 2" },
	} {
		parts := shards()
		change(parts)
		_, err := merge.Shards(parts)
		reporttest.MustContain(t, fmt.Sprint(err), want)
	}
}

const pass, violation, undecided = checker.Pass, checker.Violation, checker.Undecided

func TestMergeKeepsEveryCaveatOnce(t *testing.T) {
	parts := shards()
	leak := results.Caveat{Workload: "counter", Strategy: "lua", Kind: results.CaveatLeak}
	parts[1].Caveats, parts[2].Caveats, parts[2].Strict = []results.Caveat{leak}, []results.Caveat{leak}, true
	parts[1].Strategies[0].JudgedBy = []string{"As measured."}
	merged := join(t, parts)
	if len(merged.Caveats) != 1 || len(merged.Strategies[0].JudgedBy) != 1 || merged.Standing().Verdict != violation {
		t.Errorf("caveats %v, judged by %q, %+v", merged.Caveats, merged.Strategies[0].JudgedBy, merged.Standing())
	}
}
