package survey

import (
	"math"
	"slices"
	"time"
)

// Threshold finds the roundest duration up to most that has over false just before it and true just after, or else 0.
// It tries the guesses first.
func Threshold(most time.Duration, over func(time.Duration) bool, guesses ...time.Duration) time.Duration {
	const ms = time.Millisecond
	low, high := time.Duration(0), most.Truncate(ms)
	if high <= 0 || !over(high) || over(low) {
		return 0
	}
	for high-low > ms {
		next := roundestBetween(low, high)
		if i := slices.IndexFunc(guesses, func(guess time.Duration) bool { return low < guess && guess < high }); i >= 0 {
			next = guesses[i]
		}
		switch {
		case over(next - ms):
			high = next - ms
		case !over(next + ms):
			low = next + ms
		default:
			return next
		}
	}
	return max(high, ms)
}

// roundestBetween picks, of the multiples of the largest unit that has any strictly between two durations, one that halves their ratio.
func roundestBetween(low, high time.Duration) time.Duration {
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second, 100 * time.Millisecond, 10 * time.Millisecond, time.Millisecond} {
		if first, last := int64(low/unit)+1, int64((high-1)/unit); first <= last {
			return time.Duration(max(int64(math.Sqrt(float64(first)*float64(last))), first)) * unit
		}
	}
	return high
}
