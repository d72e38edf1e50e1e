package transcript

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/results"
)

// rejected is the return of the operation that a judge with no model has named.
func (s *Story) rejected() step {
	returns := slices.DeleteFunc(slices.Clone(s.steps), func(at step) bool { return at.Kind != results.Returned })
	if s.run.Culprit >= len(returns) {
		return s.steps[len(s.steps)-1]
	}
	return returns[s.run.Culprit]
}

// byLastChange fits a look at the state, which does no harm itself: it says what last changed the keys before it.
func (s *Story) byLastChange(culprit step) (step, string) {
	if !s.candidate.Workload.Serial || !s.candidate.Workload.Looks(&culprit.Op) {
		return step{}, ""
	}
	for _, at := range slices.Backward(s.steps[:culprit.call]) {
		switch {
		case len(at.changes) == 0:
		case at.Kind == results.Struck:
			return at, fmt.Sprintf("After %s, %s, and nothing made up for that.", about(at.By), s.wordChanges(at))
		default:
			return at, fmt.Sprintf("Client %d's %s found %s. Its %s %s, and the client got %s.",
				at.Client, s.operation(at), s.wordState(at, s.steps[at.call].before), s.name(at), s.did(at), s.outcome(at))
		}
	}
	return step{}, ""
}
