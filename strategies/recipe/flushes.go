package recipe

import (
	"slices"
	"strings"

	"github.com/atombench/atombench/internal/command"
)

// flushes groups the steps into round trips, as they go when none is skipped.
func (op *operation) flushes() (flushes [][]*step) {
	var pending []*step
	var session command.Session
	flush := func() {
		if len(pending) > 0 {
			flushes = append(flushes, pending)
			pending = nil
		}
	}
	for _, s := range op.steps {
		if slices.ContainsFunc(pending, s.awaits) {
			flush()
		}
		pending = append(pending, s)
		session.Track(s.command)
		if !s.isHeldBack(session.InTransaction()) {
			flush()
		}
	}
	flush()
	return flushes
}

// splitsTransaction reports whether a transaction can be open between two round trips.
func (op *operation) splitsTransaction() bool {
	for _, steps := range op.flushes() {
		open := slices.IndexFunc(steps, func(s *step) bool { return s.command == "MULTI" })
		if last := steps[len(steps)-1]; open >= 0 && (!command.EndsTransaction(last.command) || last.condition() != steps[open].condition()) {
			return true
		}
	}
	return false
}

// describe is the operation's entry in Strategy.Commands.
func (op *operation) describe() string {
	var lines []string
	for _, steps := range op.flushes() {
		var commands, conditions []string
		for _, s := range steps {
			commands = append(commands, s.describe(len(steps) > 1))
			if when := s.condition(); when != "" && !slices.Contains(conditions, when) {
				conditions = append(conditions, when)
			}
		}
		line := strings.Join(commands, "; ")
		if len(conditions) > 0 {
			line += "  # when " + strings.Join(conditions, "; ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (s *step) describe(amongOthers bool) string {
	words := []string{s.command}
	for _, w := range s.words {
		words = append(words, w.text)
	}
	if s.script != nil {
		words[1] = s.script.Name
		if amongOthers {
			words[0] = "EVAL"
		}
	}
	return strings.Join(words, " ")
}

// condition is the step's "when" on one line, or empty.
func (s *step) condition() string {
	if s.when == nil {
		return ""
	}
	return strings.Join(strings.Fields(s.when.source), " ")
}
