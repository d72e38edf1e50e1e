// Package export writes a run in the formats of other tools: spreadsheets, CI
// servers, benchstat and HdrHistogram's.
package export

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// field is one column of one row.
type field struct{ name, value string }

// WriteCSV writes a row for each cell, which ends with its strategy's row of
// the safety matrix. A run without cells gets a row for each exploration.
func WriteCSV(w io.Writer, run *results.Run) error {
	header, rows := explorationFields(&results.Exploration{}), [][]field{}
	if len(run.Cells) == 0 {
		for i := range run.Explorations {
			rows = append(rows, explorationFields(&run.Explorations[i]))
		}
	} else {
		analyses := map[string]*results.Analysis{}
		for _, a := range run.Analyze() {
			analyses[a.Workload.Name] = a
		}
		for i := range run.Cells {
			cell := &run.Cells[i]
			rows = append(rows, cellFields(cell, analyses[cell.Workload].Safety(cell.Strategy)))
		}
		header = rows[0]
	}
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
	return []field{words("workload", s.Workload), words("strategy", s.Strategy), words("hazard", s.Hazard)}
}

func explorationFields(e *results.Exploration) []field {
	return append(subjectFields(e.Subject),
		words("verdict", e.Verdict), whole("schedules", e.Schedules), words("harm", e.Harm), words("explanation", e.Explanation))
}

func cellFields(c *results.Cell, safety *results.Safety) []field {
	fields := append(subjectFields(c.Subject), words("verdict", c.Verdict),
		whole("clients", c.Clients), whole("connections", c.Connections), whole("keys", c.Keys), whole("rtt_ns", c.RTT), whole("rate", c.Rate),
		words("distribution", c.Distribution), decimal("reads", c.Reads), whole("lease_ns", c.Lease), whole("hold_ns", c.Hold),
		whole("limit", c.Limit), whole("window_ns", c.Window), decimal("hazard_rate", c.HazardRate))
	fields = append(fields, known(c.Measured(), measuredFields(c)...)...)
	fields = append(fields, words("harm", c.Harm), words("damage", results.FormatDamage(c.Damage)),
		words("explanation", c.Explanation), words("charged_to", c.ChargedTo), words("safety", safety.Label()))
	for _, hazard := range history.Hazards() {
		fields = append(fields, words("under_"+strings.ReplaceAll(string(hazard), "-", "_"), safety.Under(hazard).Verdict))
	}
	return fields
}

func measuredFields(c *results.Cell) []field {
	var interval results.Interval
	if c.GoodputInterval != nil {
		interval = *c.GoodputInterval
	}
	var wait results.Latency
	if c.Wait != nil {
		wait = *c.Wait
	}
	fields := []field{whole("ops", c.Ops), whole("checked_ops", c.CheckedOps), whole("repeats", len(c.Repeats)),
		decimal("ops_per_sec", c.OpsPerSec), decimal("goodput", c.Goodput)}
	fields = append(fields, known(c.GoodputInterval != nil, decimal("goodput_low", interval.Low), decimal("goodput_high", interval.High))...)
	fields = append(fields, whole("p50_ns", c.Latency.P50), whole("p99_ns", c.Latency.P99))
	fields = append(fields, known(c.Latency.P999 > 0, whole("p999_ns", c.Latency.P999))...)
	fields = append(fields, whole("max_ns", c.Latency.Max))
	fields = append(fields, known(c.Counted(),
		whole("ok", c.OK), whole("refused", c.Refused), whole("failed", c.Failed), whole("unknown", c.Unknown), whole("injected", c.Injected))...)
	fields = append(fields, words("errors", results.FormatErrors(c.Errors)), decimal("round_trips_per_op", c.RoundTripsPerOp))
	fields = append(fields, known(c.Counted(), decimal("retries_per_op", c.RetriesPerOp), decimal("attempts_per_success", c.AttemptsPerSuccess),
		decimal("commands_per_op", c.CommandsPerOp), decimal("bytes_per_op", c.BytesPerOp), whole("client_cpu_per_op_ns", c.ClientCPUPerOp))...)
	fields = append(fields, known(c.ServerCPUPerOp > 0, whole("server_cpu_per_op_ns", c.ServerCPUPerOp))...)
	fields = append(fields, known(c.Wait != nil, whole("wait_p50_ns", wait.P50), whole("wait_p99_ns", wait.P99), decimal("fairness", c.Fairness))...)
	fields = append(fields, known(c.RateHeld != nil, field{"rate_held", strconv.FormatBool(c.RateHeld != nil && *c.RateHeld)})...)
	return append(fields, words("limited_by", c.LimitedBy))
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

// words puts an apostrophe before what a spreadsheet would run as a formula.
func words[S ~string](name string, value S) field {
	text := results.Printable(string(value))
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
