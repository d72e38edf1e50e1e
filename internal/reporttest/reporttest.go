// Package reporttest makes up runs for the tests of whatever reads one.
package reporttest

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// Hostile is a name that would add an img element wherever it was taken for markup.
const Hostile = `</script></text></svg>"'><img src=x onerror=alert(1)><!--{{.}}$&` + "\x1b\x00\u202e"

// Long is a name that no column holds, in scripts that the charts' font lacks.
var Long = strings.Repeat("在庫の予約é🔒W", 12)

// Contestant is a strategy with the results that it is to have.
type Contestant struct {
	Name    string
	Goodput float64
	// Fails is the hazard that breaks it, if any.
	Fails history.Hazard
}

// Rivals are a field in which the fastest is unsafe, and two safe ones tie.
func Rivals() []Contestant {
	return []Contestant{
		{"naive", 150_000, history.Contention},
		{"watch", 9_000, history.LostReply},
		{"lua", 100_000, history.LostReply},
		{"function", 97_000, history.LostReply},
		{"lua-once", 70_000, ""},
	}
}

// Run explores the contestants as the workload "counter", and times them at each setting.
func Run(contestants []Contestant, settings ...results.Setting) *results.Run {
	run := &results.Run{
		Format:    results.Format,
		Command:   []string{"bench", "run", "--workload", "counter"},
		Server:    results.Server{Name: "Redis", Version: "7.0.15", Private: true},
		Bounds:    &results.Bounds{Preemptions: 2, Schedules: 1000},
		Workloads: []results.Workload{{Name: "counter", Unit: "increments"}},
	}
	for _, c := range contestants {
		run.Strategies = append(run.Strategies, results.Strategy{
			Workload: "counter", Name: c.Name, Summary: "How " + c.Name + " adds",
			Code: []results.Listing{{Title: c.Name, Language: "lua", Text: "-- " + c.Name + "\r\n\treturn 1"}},
		})
		for _, hazard := range append(history.Essential(), history.LostReply) {
			run.Explorations = append(run.Explorations, c.explore(hazard))
		}
		for _, setting := range settings {
			run.Cells = append(run.Cells, c.Cell(history.Contention, setting))
		}
	}
	return run
}

// Load is a setting with this many clients on one key.
func Load(clients int) results.Setting {
	return results.Setting{Clients: clients, Connections: clients, Keys: 1}
}

// On is a setting on one of several servers.
func On(server string) results.Setting {
	setting := Load(64)
	setting.Server = server
	return setting
}

// Cell is eight repeats within 2% of the contestant's goodput.
func (c Contestant) Cell(hazard history.Hazard, setting results.Setting) results.Cell {
	const ops = 2000
	cell := results.Cell{
		Subject: c.subject(hazard), Setting: setting, Result: c.result(hazard),
		Counts: results.Counts{Ops: ops, CheckedOps: ops, OK: ops, Successes: ops, RoundTrips: ops},
	}
	random := rand.New(rand.NewPCG(1, uint64(c.Goodput)))
	latency := results.NewHistogram()
	for range ops {
		latency.Record(time.Duration(float64(setting.Clients) * 1e9 / max(c.Goodput, 1) * math.Exp(random.NormFloat64()/2)))
	}
	cell.Latency = latency.Latency()
	for range 8 {
		goodput := c.Goodput * (0.98 + 0.04*random.Float64())
		cell.Repeats = append(cell.Repeats, results.Repeat{Speed: results.Speed{OpsPerSec: goodput, Goodput: goodput, P99: cell.Latency.P99}})
	}
	cell.Derive()
	return cell
}

func (c Contestant) subject(hazard history.Hazard) results.Subject {
	return results.Subject{Workload: "counter", Strategy: c.Name, Hazard: hazard}
}

// result puts the contestant's name wherever a recipe's replies could appear.
func (c Contestant) result(hazard history.Hazard) checker.Result {
	if c.Fails != hazard && c.Fails != history.Contention {
		return checker.Result{Verdict: checker.Pass}
	}
	return checker.Result{
		Verdict: checker.Violation, Harm: "lost update", Explanation: c.Name + " told two clients 1.",
		Counterexample: &checker.Counterexample{Key: c.Name, Start: "before " + c.Name, Ops: []checker.Shown{
			{Client: 0, Call: 0, Return: 30, Text: "add(1) → 1 by " + c.Name, After: "after " + c.Name},
			{Client: 1, Call: 10, Return: 40, Text: "add(1) → 1 by " + c.Name, Culprit: true},
		}},
	}
}

func (c Contestant) explore(hazard history.Hazard) results.Exploration {
	e := results.Exploration{Subject: c.subject(hazard), Result: c.result(hazard), Schedules: 12}
	switch c.Fails {
	case hazard:
		e.Transcript = &results.Transcript{Clients: []string{"A", "B"}, File: c.Name + ".json", Debug: "redis-cli " + c.Name, Events: []results.Event{
			{Client: 0, Kind: results.Called, Text: "add(1)"},
			{Client: 1, Kind: results.Sent, Text: "GET " + c.Name, Reply: c.Name},
			{Client: results.Everyone, Kind: results.Struck, Text: "time passes"},
			{Client: 0, Kind: results.Returned, Text: "add(1) → 1"},
		}}
	case history.Contention:
		e.Inherited, e.Counterexample = true, nil
	}
	return e
}

// Diagnosed is one strategy, "mine", which breaks its claim to survive expiry, with all that a survey and a diagnosis add.
// The text goes wherever a recipe's own could appear.
func Diagnosed(text string) *results.Run {
	run := Run([]Contestant{{Name: "mine", Fails: history.Expiry}})
	run.Strategies[0].Claims, run.Strategies[0].JudgedBy = history.Essential(), []string{"Its lease is 30s, as measured. " + text}
	run.Caveats = []results.Caveat{{Workload: "counter", Strategy: "mine", Kind: results.CaveatLeak, Text: "Its key never expires. " + text}}
	run.Explorations[0].Scenarios, run.Explorations[0].Sampled = 140, true
	run.Explorations[1].NotApplicable, run.Explorations[1].Inherited = true, true
	failed := &run.Explorations[2]
	failed.Diagnosis = &results.Diagnosis{Cause: "The lease ended before GET. " + text, Hint: "Set the option renew.", Survivor: "lua"}
	failed.Transcript.Events[1].Harmful, failed.Transcript.Events[1].Change = true, "{key}: 1 → missing "+text
	return run
}
