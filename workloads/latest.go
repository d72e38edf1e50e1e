package workloads

import (
	"math"
	"slices"
)

// latest is a set of times that drops its least as it takes a new one. It is
// never changed in place, so a model's states can share it.
//
// Times come nearly in order, so new ones wait in a list, and are sorted in only
// when one of them is the least. That is about once for each turnover of the set.
type latest struct {
	sorted  *[]int64
	dropped int
	recent  *recentTime
}

type recentTime struct {
	time int64
	// least is the least from here on.
	least int64
	next  *recentTime
}

func (l latest) rest() []int64 {
	if l.sorted == nil {
		return nil
	}
	return (*l.sorted)[l.dropped:]
}

func (r *recentTime) lowest() int64 {
	if r == nil {
		return math.MaxInt64
	}
	return r.least
}

func (l latest) least() int64 {
	if rest := l.rest(); len(rest) > 0 {
		return min(rest[0], l.recent.lowest())
	}
	return l.recent.lowest()
}

// with adds a time. A full set then drops its least.
func (l latest) with(time int64, full bool) latest {
	if full && time <= l.least() {
		return l
	}
	if full {
		if rest := l.rest(); len(rest) == 0 || l.recent.lowest() < rest[0] {
			all := slices.Clone(rest)
			for r := l.recent; r != nil; r = r.next {
				all = append(all, r.time)
			}
			slices.Reverse(all[len(rest):])
			slices.Sort(all)
			l = latest{sorted: &all}
		}
		l.dropped++
	}
	l.recent = &recentTime{time, min(time, l.recent.lowest()), l.recent}
	return l
}
