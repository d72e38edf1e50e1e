package workloads_test

import "testing"

func TestCounterVerdicts(t *testing.T) {
	const counter = `"workload": "counter"`
	checkVerdicts(t, []verdictCase{
		{"equal times are concurrent", counter, "1 add 1 1 2 ok 2; 2 add 1 2 3 ok 1", "pass"},
		{"a stale read", counter, "1 add 1 1 2 ok 1; 2 read 0 3 4 ok 0; 2 read 0 5 6 ok 1", "lost update"},
		{"a lost increment", counter, "1 add 1 1 4 ok 1; 2 add 1 2 3 ok 1; 1 read 0 5 6 ok 1", "lost update: 1 increments lost"},
		{"an add applied twice", counter, "1 add 3 1 2 ok; 1 read 0 5 6 ok 6", "counted twice: 3 increments counted twice"},
		{"a value from the future", counter, "1 read 0 1 2 ok 5; 1 add 5 3 4 ok; 1 read 0 5 6 ok 5", "counted twice"},
		{"an unknown applies late", counter, "1 add 5 1 2 unknown; 2 add 1 3 4 ok 1; 2 read 0 900 901 ok 6", "pass"},
		{"an unknown applies in part", counter, "1 add 5 1 2 unknown; 2 add 1 3 4 ok 1; 2 read 0 5 6 ok 3", "wrong reply"},
		{"an unknown is undone", counter, "1 add 5 1 2 unknown; 2 add 1 3 4 ok 6; 2 read 0 5 6 ok 1", "lost update"},
		{"a failed add applies", counter, "1 add 5 1 2 failed; 2 add 1 3 4 ok 6", "counted twice: 5 increments counted twice"},
		{"rounding above 2^53", counter, "1 add 9007199254740992 1 2 ok; 1 add 1 3 4 ok 9007199254740992", "wrong reply"},
		{"overflow", counter, "1 add 9223372036854775807 1 2 ok; 1 add 1 3 4 ok -9223372036854775808", "wrong reply"},
		{"one kind never answered", counter, "1 add 1 1 2 unknown; 2 read 0 3 4 ok 0", "undecided"},
	})
}
