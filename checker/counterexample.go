package checker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/atombench/atombench/history"
)

const (
	// confirmSteps bounds each question to porcupine, whose time is exponential in the operations in flight.
	confirmSteps = 30_000
	// pendingShown is how many other writes in flight a counterexample shows.
	pendingShown = 4
	unexplained  = "not linearizable"
)

var errDisagreement = errors.New("the search found a violation that porcupine does not confirm, which is a bug in atombench")

func quote(key string) string { return fmt.Sprintf("%.80q", key) }

// excerpt is a few placed operations, followed by the culprit.
type excerpt[S comparable] struct {
	start      S
	placements []placement
}

// accuse turns the search's proof into a violation. Porcupine must not find an
// order in the proof's window, and must reject the excerpt that is shown.
func (s *search[S]) accuse(proof *window[S]) Result {
	if legal, _ := s.model.askPorcupine(s.ctx, proof, s.memory, confirmSteps); legal {
		return undecided(errDisagreement)
	}
	culprit, clash := s.culprit()
	s.extend(clash)
	for _, e := range s.excerpts(culprit) {
		if s.rejects(e, culprit) {
			return s.present(s.withoutReads(e, culprit), culprit)
		}
	}
	return undecided(cmp.Or(s.ctx.Err(), errDisagreement))
}

// excerpts lists what might show the violation, the clearest first.
func (s *search[S]) excerpts(culprit *Op) (all []excerpt[S]) {
	span := func(from, to int) {
		placements := slices.DeleteFunc(slices.Clone(s.placed[from:to]), func(p placement) bool { return p.skipped })
		all = append(all, excerpt[S]{s.stateAt(from), placements})
	}
	// doomedBy is the placement that made the culprit impossible, if one did.
	doomedBy := sort.Search(len(s.placed)+1, func(n int) bool { return s.model.outlook(s.stateAt(n), culprit) == Doomed }) - 1
	if doomedBy >= 0 && doomedBy < len(s.placed) {
		span(doomedBy, doomedBy+1)
		// If the culprit might have come before that one, show what returned before it began.
		if i := slices.IndexFunc(s.placed[doomedBy:], func(p placement) bool { return s.ops[p.op].Return < culprit.Call }); i > 0 {
			span(doomedBy+i, doomedBy+i+1)
		}
	}
	from := len(s.placed)
	for writes, next := 0, 2; from > 0 && writes < tailLength && len(s.placed)-from < 1<<14; {
		from--
		if !s.model.observes(&s.ops[s.placed[from].op]) {
			writes++
			if writes == next {
				span(from, len(s.placed))
				next *= 2
			}
		}
	}
	span(from, len(s.placed))
	span(len(s.placed), len(s.placed))
	return all
}

// rejects asks porcupine about an excerpt. Reads that the excerpt can do without are left out of the question.
func (s *search[S]) rejects(e excerpt[S], culprit *Op) bool {
	return s.rejectsAsIs(s.writesOf(e), culprit) || len(e.placements) <= tailLength && s.rejectsAsIs(e, culprit)
}

func (s *search[S]) rejectsAsIs(e excerpt[S], culprit *Op) bool {
	w := window[S]{start: e.start, ops: []Op{*culprit}}
	for _, p := range e.placements {
		w.ops = append(w.ops, s.ops[p.op])
	}
	legal, err := s.model.askPorcupine(s.ctx, &w, s.memory, confirmSteps)
	return !legal && err == nil
}

func (s *search[S]) writesOf(e excerpt[S]) excerpt[S] {
	e.placements = slices.DeleteFunc(slices.Clone(e.placements), func(p placement) bool { return s.model.observes(&s.ops[p.op]) })
	return e
}

// withoutReads drops the reads and refusals that the violation does not need, which cannot create one.
func (s *search[S]) withoutReads(e excerpt[S], culprit *Op) excerpt[S] {
	if len(e.placements) == 1 {
		return e
	}
	if writes := s.writesOf(e); s.rejectsAsIs(writes, culprit) {
		return writes
	}
	for i, p := range slices.Backward(e.placements) {
		fewer := excerpt[S]{e.start, slices.Delete(slices.Clone(e.placements), i, i+1)}
		if s.model.observes(&s.ops[p.op]) && s.rejectsAsIs(fewer, culprit) {
			e = fewer
		}
	}
	return e
}

func (s *search[S]) present(e excerpt[S], culprit *Op) Result {
	var (
		ops    []*Op
		afters []string
	)
	state := e.start
	for _, p := range e.placements {
		state = s.after(state, p)
		ops = append(ops, &s.ops[p.op])
		afters = append(afters, s.model.describe(state))
	}
	// Where the culprit only lacks a fitting state, the reader will ask what else might have led to one.
	if s.model.outlook(state, culprit) != Doomed {
		for _, write := range s.writes[:min(len(s.writes), pendingShown)] {
			if op := &s.ops[write.op]; op != culprit {
				ops = append(ops, op)
			}
		}
	}
	example := s.job.show(append(ops, culprit))
	for i := len(afters); i < len(ops); i++ {
		example.Ops[i].Pending = true
	}
	example.Start = s.model.describe(e.start)
	for i, after := range afters {
		example.Ops[i].After = after
	}
	return s.violation(example, state, culprit)
}

// accusePair reports an operation that can come neither before nor after another.
func (s *search[S]) accusePair(first, culprit *Op) Result {
	state, _ := s.model.Anchor(first)
	if !s.rejectsAsIs(excerpt[S]{start: state}, culprit) {
		return undecided(cmp.Or(s.ctx.Err(), errDisagreement))
	}
	example := s.job.show([]*Op{first, culprit})
	example.Ops[0].After = s.model.describe(state)
	return s.violation(example, state, culprit)
}

func (s *search[S]) violation(example *Counterexample, state S, culprit *Op) Result {
	result := Result{Verdict: Violation, Counterexample: example, Harm: unexplained,
		Explanation: fmt.Sprintf("no order of the other operations explains client %d's %s", culprit.Client, s.job.describe(culprit))}
	if s.model.Explain != nil {
		result.Harm, result.Explanation = s.model.Explain(state, culprit)
	}
	return result
}

// show words operations as a counterexample whose culprit is the last.
func (job keyJob) show(ops []*Op) *Counterexample {
	if len(ops) == 0 {
		return nil
	}
	// An unknown may be far older than the rest, so it is drawn from where they start.
	last := ops[len(ops)-1]
	origin, end := last.Call, last.Call
	for _, op := range ops {
		end = max(end, op.Call)
		if op.Outcome != history.Unknown {
			origin, end = min(origin, op.Call), max(end, op.Return)
		}
	}
	example := &Counterexample{Key: job.key}
	for i, op := range ops {
		example.Ops = append(example.Ops, Shown{
			Client: int(op.Client), Call: max(op.Call, origin) - origin, Return: min(op.Return, end) - origin,
			Unknown: op.Outcome == history.Unknown, Text: job.describe(op), Culprit: i == len(ops)-1,
		})
	}
	return example
}
