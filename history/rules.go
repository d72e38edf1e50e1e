package history

import (
	"slices"
	"time"
)

// Term names one of the figures that a strategy is asked to keep.
type Term string

// The terms.
const (
	Lease     Term = "lease"
	Window    Term = "window"
	Limit     Term = "limit"
	Retention Term = "retention"
)

// Terms are those figures. Zero means that one is not set.
type Terms struct {
	// Lease is how long something is held for, also by strategies that lock internally.
	Lease time.Duration
	// Limit is how many are admitted at a time, or in one Window.
	Limit  int64
	Window time.Duration
	// Retention is the least time for which state is remembered.
	Retention time.Duration
}

func (t *Terms) field(term Term) *int64 {
	switch term {
	case Lease:
		return (*int64)(&t.Lease)
	case Window:
		return (*int64)(&t.Window)
	case Limit:
		return &t.Limit
	}
	return (*int64)(&t.Retention)
}

// Get returns one term: a count, or nanoseconds.
func (t Terms) Get(term Term) int64 { return *t.field(term) }

// With returns the terms with one of them changed.
func (t Terms) With(term Term, value int64) Terms {
	*t.field(term) = value
	return t
}

// Or takes from others each term that is not set.
func (t Terms) Or(others Terms) Terms {
	for _, term := range []Term{Lease, Window, Limit, Retention} {
		if t.Get(term) == 0 {
			t = t.With(term, others.Get(term))
		}
	}
	return t
}

// Variant names a sound variation on a workload's rules. The workload says what it means.
type Variant string

// Variants is a set of them.
type Variants []Variant

// Has reports whether the set holds the variant.
func (v Variants) Has(variant Variant) bool { return slices.Contains(v, variant) }

// With returns a larger set, and leaves this one as it is.
func (v Variants) With(more ...Variant) Variants {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(v, more))))
}

// Rules are the settings that a history is judged by.
type Rules struct {
	Terms
	Variants Variants
	// Origin is the wall clock, in nanoseconds since 1970, at the history's time 0.
	Origin int64
	// Tolerance is how far the recorded times may be off. Zero means what suits a real clock.
	Tolerance time.Duration
}
