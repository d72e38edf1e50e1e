package workloads_test

import "testing"

func TestFirstVisitVerdicts(t *testing.T) {
	const visit = `"workload": "first-visit"`
	checkVerdicts(t, []verdictCase{
		{"one first visit", visit, "1 visit 0 1 4 refused; 2 visit 0 2 3 ok", "pass"},
		{"two first visits", visit, "1 visit 0 1 4 ok; 2 visit 0 2 3 ok", "duplicate: 1 duplicates admitted"},
		{"refused before the first", visit, "1 visit 0 1 2 refused; 2 visit 0 3 4 ok", "turned away"},
	})
}
