package workloads_test

import "testing"

func TestStockVerdicts(t *testing.T) {
	const (
		stock   = `"workload": "stock"`
		stocked = "1 init 2 1 2 ok;"
	)
	checkVerdicts(t, []verdictCase{
		{"sold out", stock, stocked + "1 reserve 2 3 4 ok 0 2; 2 reserve 1 3 5 refused; 2 init 9 6 7 refused", "pass"},
		{"a missing item", stock, "1 reserve 1 1 2 refused; 1 read 0 3 4 ok 0 0", "pass"},
		{"oversold", stock, stocked + "1 reserve 2 3 6 ok; 2 reserve 1 4 5 ok", "oversold: 1 units oversold"},
		{"an order that fitted", stock, stocked + "1 reserve 3 3 6 refused; 2 reserve 2 4 5 refused; 1 read 0 7 8 ok 2 0", "turned away: 1 orders turned away"},
		{"half a move", stock, stocked + "1 reserve 1 3 4 unknown; 1 reserve 9 3 4 refused; 2 read 0 5 6 ok 1 0", "wrong reply"},
		{"taken twice", stock, stocked + "1 reserve 1 3 4 ok; 2 read 0 5 6 ok 0 2", "counted twice: 1 units taken with no order"},
		{"taken for an order that was refused", stock, stocked + "1 reserve 2 3 4 refused; 2 read 0 5 6 ok 0 2", "units lost: 2 units taken with no order"},
		{"an init's value means nothing", stock, "1 init 10 1 2 ok 1", "pass"},
		{"stocked twice", stock, stocked + "2 init 2 3 4 ok", "lost update"},
	})
}
