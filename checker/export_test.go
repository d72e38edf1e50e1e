package checker

import "context"

// Shortcutter lets tests reach the proofs that only long histories would otherwise meet.
type Shortcutter interface {
	// Shortcuts reports whether a local proof accuses the history, tried at every point of an order.
	Shortcuts(ctx context.Context, ops []Op) bool
}

func (m *Model[S]) Shortcuts(ctx context.Context, ops []Op) bool {
	s := newSearch(ctx, m, window[S]{start: m.Init, ops: ops}, keyJob{ops: ops, memory: DefaultMemory, describe: func(*Op) string { return "" }})
	for !s.complete() {
		if first, _ := s.clash(); first != nil {
			return true
		}
		if _, refuted := s.refute(16, 300); refuted {
			return true
		}
		if found, _ := s.redo(unlimited, s.deadline(), noLimits, 10_000); !found {
			return false
		}
	}
	return false
}
