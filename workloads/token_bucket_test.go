package workloads_test

import "testing"

func TestTokenBucketVerdicts(t *testing.T) {
	const (
		bucket  = `"workload": "token-bucket", "limit": 4, "window_ms": 400`
		emptied = "1 hit 4 1 2 ok;"
	)
	checkVerdicts(t, []verdictCase{
		{"tokens come back evenly", bucket, emptied + "1 hit 1 50 51 refused; 1 hit 2 210 211 ok; 1 hit 1 212 213 refused; 1 hit 1 310 311 ok", "pass"},
		{"a token too soon", bucket, emptied + "1 hit 1 90 91 ok", "over limit: 1 hits admitted over the limit"},
		{"a bucket holds no more than its limit", bucket, "1 hit 1 1 2 ok; 1 hit 4 9000 9001 ok; 1 hit 1 9002 9003 ok", "over limit: 1 hits admitted over the limit"},
		{"a cost above the limit", bucket, "1 hit 5 1 2 ok", "over limit: 1 hits admitted over the limit"},
		{"a cost that is left out is 1", bucket, "1 hit 3 1 2 ok; 1 hit null 3 4 ok; 1 hit null 5 6 refused", "pass"},
		{"the tolerance does not excuse the last token", bucket, "1 hit 3 1 2 ok; 1 hit 1 3 4 refused", "turned away: 1 hits turned away"},
		{"a fraction thrown away", bucket, emptied + "1 hit 1 160 161 ok; 1 hit 1 220 221 refused", "turned away: 1 hits turned away"},
		{"a refusal that takes tokens", bucket, "1 hit 2 1 2 ok; 1 hit 3 3 4 refused; 1 hit 1 5 6 refused", "turned away: 1 hits turned away"},
		{"an unknown may take tokens", bucket, "1 hit 2 1 2 ok; 2 hit 2 3 4 unknown; 1 hit 1 5 6 refused", "pass"},
		{"but not for ever", bucket, emptied + "2 hit 4 3 4 unknown; 1 hit 1 500 501 refused; 1 hit 1 950 951 refused", "stuck: 1 keys stuck"},
		{"a beat brings a token early", bucket + `, "whole_tokens": true`, emptied + "1 hit 1 10 11 ok", "pass"},
		{"but only one", bucket + `, "whole_tokens": true`, emptied + "1 hit 2 10 11 ok", "over limit: 1 hits admitted over the limit"},
		{"a slow hit finds the key expired", bucket + `, "caller_clock": true`, emptied + "2 hit 1 3 450 ok; 1 hit 4 451 452 ok", "pass"},
		{"which the server's clock does not excuse", bucket, emptied + "2 hit 1 3 450 ok; 1 hit 4 451 452 ok", "over limit: 1 hits admitted over the limit"},
	})
}
