// Package export writes a run in the formats of other tools: spreadsheets, CI
// servers, benchstat and HdrHistogram's.
package export

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

// field is one column of one row.
type field struct{ name, value string }

// WriteCSV writes a row for each cell, with its strategy's row of
// the safety matrix. A run without cells gets a row for each exploration.
func WriteCSV(w io.Writer, run *results.Run) error {
	safeties := lo.KeyBy(analysis.Safeties(run), (*analysis.Safety).Name)
	rows := lo.Map(run.Cells, func(cell results.Cell, _ int) []field {
		return append(cellFields(&cell, safeties[cell.Name()]), plain("server", cmp.Or(cell.Server, run.Server.Label())))
	})
	if len(rows) == 0 {
		rows = lo.Map(run.Explorations, func(e results.Exploration, _ int) []field { return explorationFields(&e, safeties[e.Name()]) })
	}
	header := lo.FirstOr(rows, explorationFields(&results.Exploration{}, &analysis.Safety{}))
	records := make([][]string, 1+len(rows))
	for i, column := range header {
		records[0] = append(records[0], column.name)
		for j, row := range rows {
			records[1+j] = append(records[1+j], row[i].value)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func subjectFields(s results.Subject) []field {
	return []field{plain("workload", s.Workload), plain("strategy", s.Strategy), plain("hazard", s.Hazard)}
}

func explorationFields(e *results.Exploration, safety *analysis.Safety) []field {
	diagnosis := lo.FromPtr(e.Diagnosis)
	fields := append(subjectFields(e.Subject),
		plain("verdict", e.Verdict), whole("schedules", e.Schedules), plain("harm", e.Harm), plain("explanation", e.Explanation))
	fields = append(fields, known(e.Scenarios > 0, whole("scenarios", e.Scenarios))...)
	fields = append(fields, truth("sampled", e.Sampled), truth("not_applicable", e.NotApplicable),
		plain("cause", diagnosis.Cause), plain("hint", diagnosis.Hint), plain("survivor", diagnosis.Survivor), truth("one_at_a_time", diagnosis.OneAtATime))
	return append(fields, termFields(safety)...)
}

// termFields say what the strategy was judged by, and what its limits are.
func termFields(safety *analysis.Safety) []field {
	caveats := lo.Map(safety.Caveats, func(c results.Caveat, _ int) string { return string(c.Kind) + ": " + c.Text })
	return []field{plain("judged_by", strings.Join(safety.Strategy.JudgedBy, " ")), plain("caveats", strings.Join(caveats, " "))}
}

func cellFields(c *results.Cell, safety *analysis.Safety) []field {
	fields := append(subjectFields(c.Subject), plain("verdict", c.Verdict),
		whole("clients", c.Clients), whole("connections", c.Connections), whole("keys", c.Keys), whole("rtt_ns", c.RTT), whole("rate", c.Rate),
		plain("distribution", c.Distribution), decimal("reads", c.Reads), whole("lease_ns", c.Lease), whole("hold_ns", c.Hold),
		whole("limit", c.Limit), whole("window_ns", c.Window), decimal("hazard_rate", c.HazardRate))
	fields = append(fields, known(c.Measured(), measuredFields(c)...)...)
	label := safety.Label()
	if c.Outlives() && c.Verdict == checker.Pass {
		label = (&analysis.Entry{Cell: c, Safety: safety}).Label()
	}
	fields = append(fields, plain("harm", c.Harm), plain("damage", prose.Damage(c.Damage)),
		plain("explanation", c.Explanation), plain("charged_to", c.ChargedTo), plain("safety", label))
	for _, hazard := range history.AllHazards() {
		fields = append(fields, plain("under_"+strings.ReplaceAll(string(hazard), "-", "_"), safety.Under(hazard).Verdict))
	}
	fields = append(fields, known(c.Waited(), whole("outlived", c.Outlived), whole("overlapped", c.Overlapped))...)
	return append(fields, termFields(safety)...)
}

func measuredFields(c *results.Cell) []field {
	interval, wait := lo.FromPtr(c.GoodputInterval), lo.FromPtr(c.Wait)
	fields := []field{whole("ops", c.Ops), whole("checked_ops", c.CheckedOps), whole("repeats", len(c.Repeats)),
		decimal("ops_per_sec", c.OpsPerSec), decimal("goodput", c.Goodput)}
	fields = append(fields, known(c.GoodputInterval != nil, decimal("goodput_low", interval.Low), decimal("goodput_high", interval.High))...)
	fields = append(fields, whole("p50_ns", c.Latency.P50), whole("p99_ns", c.Latency.P99))
	fields = append(fields, known(c.Latency.P999 > 0, whole("p999_ns", c.Latency.P999))...)
	fields = append(fields, whole("max_ns", c.Latency.Max))
	fields = append(fields, known(c.Counted(),
		whole("ok", c.OK), whole("refused", c.Refused), whole("failed", c.Failed), whole("unknown", c.Unknown), whole("injected", c.Injected))...)
	fields = append(fields, plain("errors", words.Tally(c.Errors)), decimal("round_trips_per_op", c.RoundTripsPerOp))
	fields = append(fields, known(c.Counted(), decimal("retries_per_op", c.RetriesPerOp), decimal("attempts_per_success", c.AttemptsPerSuccess),
		decimal("commands_per_op", c.CommandsPerOp), decimal("bytes_per_op", c.BytesPerOp), whole("client_cpu_per_op_ns", c.ClientCPUPerOp))...)
	fields = append(fields, known(c.ServerCPUPerOp > 0, whole("server_cpu_per_op_ns", c.ServerCPUPerOp))...)
	fields = append(fields, known(c.Wait != nil, whole("wait_p50_ns", wait.P50), whole("wait_p99_ns", wait.P99), decimal("fairness", c.Fairness))...)
	fields = append(fields, known(c.RateHeld != nil, truth("rate_held", lo.FromPtr(c.RateHeld)))...)
	return append(fields, plain("limited_by", c.LimitedBy))
}

// known blanks what was not measured, which a zero would misstate.
func known(measured bool, fields ...field) []field {
	for i := range fields {
		if !measured {
			fields[i].value = ""
		}
	}
	return fields
}

// plain puts an apostrophe before what a spreadsheet would run as a formula.
func plain[S ~string](name string, value S) field {
	text := words.Printable(string(value))
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(trimmed)[0]) {
		text = "'" + text
	}
	return field{name, text}
}

func whole[N ~int | ~int64](name string, value N) field {
	return field{name, strconv.FormatInt(int64(value), 10)}
}

func decimal(name string, value float64) field {
	return field{name, strconv.FormatFloat(value, 'f', -1, 64)}
}

func truth(name string, value bool) field { return field{name, strconv.FormatBool(value)} }
