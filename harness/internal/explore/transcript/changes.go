package transcript

import (
	"strings"
	"time"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

// change is what one step did to one key. A missing key is nil.
type change struct {
	key      string
	from, to *execute.Entry
}

func differences(before, after execute.State) (changes []change) {
	for _, old := range before {
		if _, remains := after.Find(old.Key); !remains {
			changes = append(changes, change{key: old.Key, from: &old})
		}
	}
	for _, now := range after {
		switch old, existed := before.Find(now.Key); {
		case !existed:
			changes = append(changes, change{key: now.Key, to: &now})
		case old != now:
			changes = append(changes, change{key: now.Key, from: &old, to: &now})
		}
	}
	return changes
}

func (s *Story) wordChanges(at step) string {
	var parts []string
	for _, c := range at.changes {
		parts = append(parts, s.wordChange(at, c))
	}
	return s.names.Replace(strings.Join(parts, "; "))
}

func (s *Story) wordChange(at step, c change) string {
	switch {
	case c.to == nil && at.Kind == results.Struck && (at.Hazard == "" || at.Hazard == history.Expiry):
		return c.key + " expired"
	case c.to == nil:
		return c.key + ": " + c.from.Content + " → missing"
	case c.from == nil:
		return c.key + ": missing → " + s.wordEntry(at, *c.to)
	case c.from.Deadline == c.to.Deadline:
		return c.key + ": " + c.from.Content + " → " + c.to.Content
	case c.from.Content == c.to.Content:
		return c.key + ": now " + s.wordExpiry(at, *c.to)
	}
	return c.key + ": " + c.from.Content + " → " + c.to.Content + " " + s.wordExpiry(at, *c.to)
}

// wordEntry mentions the lack of an expiry only where the workload has to do with time.
func (s *Story) wordEntry(at step, e execute.Entry) string {
	if e.Deadline == clock.NoExpiry && !s.candidate.Workload.Timed() {
		return e.Content
	}
	return e.Content + " " + s.wordExpiry(at, e)
}

func (s *Story) wordExpiry(at step, e execute.Entry) string {
	if e.Deadline == clock.NoExpiry {
		return "with no expiry"
	}
	return "expiring in " + about(time.UnixMilli(e.Deadline).Sub(s.run.Start.Add(at.At)))
}

func (s *Story) wordState(at step, state execute.State) string {
	const shown = 4
	if len(state) == 0 {
		return "no key"
	}
	var parts []string
	for _, e := range state[:min(len(state), shown)] {
		parts = append(parts, e.Key+" = "+s.wordEntry(at, e))
	}
	return s.names.Replace(strings.Join(parts, " and "))
}
