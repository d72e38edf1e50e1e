package harness

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/harness/internal/load"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
)

// rival is one cell with the size of its repeats. The calibration has no strategy.
type rival struct {
	*load.Cell
	strategy strategies.Strategy
	size     load.Amount
	server   int
}

// cycles is the most slices that a repeat is cut into.
const cycles = 32

// slice is one part of a rival's repeat, which has that many in all.
type slice struct {
	*rival
	amount    load.Amount
	cycle, of int
}

// interleave orders the slices of one repeat of each rival. Each has a power of two of them,
// so that of any two rivals, the one with fewer finds the other in all its cycles.
func interleave(rivals []*rival, shares []float64, random *rand.Rand) (all []slice) {
	shortest := lo.Map(rivals, func(r *rival, _ int) time.Duration { return r.ShortestSlice() })
	for i, r := range rivals {
		// A slice's length has a small effect on its speed, so rivals that are alike get slices that are.
		least := slices.Max(lo.Filter(shortest, func(other time.Duration, j int) bool { return shares[j] == shares[i] && other/2 <= shortest[i] }))
		length, count := time.Duration(float64(r.size.Duration)*shares[i]), 1
		for r.size.Ops == 0 && count < cycles && length/time.Duration(2*count) >= least {
			count *= 2
		}
		for n := range count {
			amount := load.Amount{Ops: r.size.Ops, Duration: length / time.Duration(count)}
			all = append(all, slice{rival: r, amount: amount, cycle: n * cycles / count, of: count})
		}
	}
	// No rival always follows the same other, whose garbage it might have to collect.
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	// Within a cycle, those with as many slices run next to each other, since the machine changes less in a short time.
	slices.SortStableFunc(all, func(a, b slice) int { return cmp.Or(a.cycle-b.cycle, a.of-b.of) })
	return all
}

// shares says how much of its size each rival's next repeat gets. Only the default size is ever changed.
func (l *Load) shares(rivals []*rival, setting results.Setting) []float64 {
	if l.Duration > 0 || setting.Rate > 0 || slices.ContainsFunc(rivals, func(r *rival) bool { return r.size.Duration != usualRepeat }) {
		return slices.Repeat([]float64{1}, len(rivals))
	}
	return share(lo.Map(rivals, func(r *rival, _ int) standing {
		return standing{goodput: r.Goodput(), claims: r.strategy.Claims, out: r.Broken() || r.Ended(), own: r.strategy.Recipe != nil, server: r.server}
	}))
}

// standing is how a rival has done so far.
type standing struct {
	goodput float64
	claims  []history.Hazard
	// out is set for one that can no longer be ranked, and own for a recipe of the user's.
	out, own bool
	server   int
}

// share takes time from the rivals whose place is plain, and gives it to those in a close race for a recommendation.
func share(rivals []standing) []float64 {
	const (
		// few rivals are soon done anyway.
		few = 5
		// near is the ratio of goodput within which a race is close.
		near                 = 2
		least, average, most = 0.5, 0.9, 2
	)
	if len(rivals) <= few {
		return slices.Repeat([]float64{1}, len(rivals))
	}
	eligible := lo.Filter(rivals, func(r standing, _ int) bool { return !r.out && lo.Every(r.claims, history.Essential()) })
	racing := lo.Map(rivals, func(r standing, _ int) bool {
		outrun := slices.ContainsFunc(eligible, func(other standing) bool {
			return other.server == r.server && other.goodput > near*r.goodput && lo.Every(other.claims, r.claims)
		})
		// It counts itself among those near it.
		nearby := lo.CountBy(eligible, func(other standing) bool { return other.goodput <= near*r.goodput && r.goodput <= near*other.goodput })
		return r.own || !r.out && lo.Every(r.claims, history.Essential()) && !outrun && nearby > 1
	})
	racers := float64(lo.Count(racing, true))
	spare := (average - least) * float64(len(rivals))
	return lo.Map(racing, func(races bool, _ int) float64 {
		if !races {
			return least
		}
		return min(max(least+spare/racers, 1), most)
	})
}
