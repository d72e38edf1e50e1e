package workloads

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLatestKeepsTheLargestAndSparesEarlierStates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, times := rapid.IntRange(1, 6).Draw(t, "size"), rapid.SliceOfN(rapid.Int64Range(-9, 9), 1, 40).Draw(t, "times")
		var states []latest
		set := latest{}
		for i, time := range times {
			set = set.with(time, i >= size)
			states = append(states, set)
		}
		for i, state := range states {
			if want := slices.Sorted(slices.Values(times[:i+1]))[max(i+1-size, 0)]; state.least() != want {
				t.Fatalf("after %d times the least is %d, want %d", i+1, state.least(), want)
			}
		}
	})
}
