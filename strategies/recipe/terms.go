package recipe

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// readTerms reads the figures that the recipe's code is to be held to.
func (r *recipe) readTerms(n node) error {
	var known []string
	for _, term := range []history.Term{history.Lease, history.Window, history.Limit, history.Retention} {
		if r.workload.Has(term) {
			known = append(known, string(term))
		}
	}
	fields, err := n.fields(r.workload.Name+" term", known...)
	if err != nil {
		return err
	}
	for _, name := range known {
		field := fields[name]
		if !field.present() {
			continue
		}
		text, err := field.text()
		if err != nil {
			return err
		}
		value, err := parseTerm(history.Term(name), text)
		if err != nil {
			return field.at.errorf("%s must be %w, not %q", name, err, text)
		}
		r.terms = r.terms.With(history.Term(name), value)
	}
	return nil
}

// parseTerm reads a count or a duration. Its error says what was expected.
func parseTerm(term history.Term, text string) (int64, error) {
	if term == history.Limit {
		limit, err := strconv.ParseInt(text, 10, 64)
		if err != nil || limit < 1 {
			return 0, errors.New("a whole number of 1 or more")
		}
		return limit, nil
	}
	d, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return 0, errors.New("a duration with its unit, such as 500ms, 30s, 10m or 24h")
	case d < workloads.MinDuration || d > workloads.MaxDuration || d%time.Millisecond != 0:
		return 0, fmt.Errorf("whole milliseconds, from %s to %s", workloads.Brief(workloads.MinDuration), workloads.Brief(workloads.MaxDuration))
	}
	return int64(d), nil
}
