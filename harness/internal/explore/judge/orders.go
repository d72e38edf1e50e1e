package judge

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
)

// event is an operation or a wait of a run, which an order must find a place for.
type event struct {
	// op indexes the run's operations, or is -1 for a wait.
	op         int
	call, done int64
	// turns are the ways to do it once more: one for each time that it read, as any of its attempts may be the one that counted.
	turns []turn
	gave  answer
	// optional means that it may have had no effect, and unheard that it may have given anything.
	optional, unheard bool
}

// eventsOf lists a run's events in order of call. The opening operation is part of every order, and so is left out.
func eventsOf(run *execute.Run) (events []event) {
	// What a wrong clock says is not handed on: the outcome must be one that right clocks could give.
	trustsClock := !run.Followed().Has(history.ClockSkew)
	for i, op := range run.Ops {
		detail := &run.Details[i]
		if detail.Action < 0 {
			continue
		}
		e := event{op: i, call: op.Call, done: op.Return, gave: answerOf(run, i), optional: !op.Outcome.Answered(), unheard: op.Outcome == history.Unknown}
		for _, input := range inputsOf(detail, trustsClock) {
			e.turns = append(e.turns, turn{client: op.Client, kind: op.Kind, arg: op.Arg, input: input})
		}
		events = append(events, e)
	}
	for _, wait := range run.Waits {
		events = append(events, event{op: -1, call: wait.At, done: wait.At, turns: []turn{{wait: wait.By}}})
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.call, b.call) })
	return events
}

func inputsOf(detail *execute.Detail, trustsClock bool) (inputs []schedule.Input) {
	plain := []schedule.Input{{Serial: detail.Serial}}
	if trustsClock && len(detail.Clocks) > 0 {
		plain = nil
		for _, clock := range detail.Clocks {
			plain = append(plain, schedule.Input{Serial: detail.Serial, Clock: clock, HasClock: true})
		}
	}
	if len(detail.ServerClocks) == 0 {
		return plain
	}
	for _, input := range plain {
		for _, input.ServerClock = range detail.ServerClocks {
			input.HasServerClock = true
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// orderSearch goes through the orders of a run's events that respect real time, depth first.
// It leaves an order at the first turn that does not give what the run got.
type orderSearch struct {
	Judge
	ctx    context.Context
	run    *execute.Run
	events []event
	// found is told of each order that fits, and says whether to stop.
	found func(order []turn, answers []answer) bool

	placed  []bool
	order   []turn
	answers []answer
	// misfits are the orders that were left, and culprit the operation at which the longest of them was.
	misfits          [][]turn
	culprit, longest int
	// erred is set if one of them was left at an error.
	erred bool
}

func (j Judge) newSearch(ctx context.Context, run *execute.Run, events []event) *orderSearch {
	return &orderSearch{Judge: j, ctx: ctx, run: run, events: events, placed: make([]bool, len(events)), found: func([]turn, []answer) bool { return true }}
}

// fits reports whether the search ended at an order that fits.
func (s *orderSearch) fits() bool { return s.extend(emptyOrder(s.run.Terms), 0) }

// extend tries each event that can come next. None before first is left to place.
func (s *orderSearch) extend(id orderID, first int) bool {
	for first < len(s.events) && s.placed[first] {
		first++
	}
	candidates, complete := s.candidates(first)
	if complete {
		return s.found(s.order, s.answers)
	}
	for _, i := range candidates {
		// An operation that gave up is absent if a later one goes before it.
		skipped := s.place(i, first)
		for _, next := range s.events[i].turns {
			s.order = append(s.order, next)
			s.answers = append(s.answers, s.answer(id.then(next)))
			if s.accepts(&s.events[i]) && s.extend(id.then(next), first) {
				return true
			}
			s.order, s.answers = s.order[:len(s.order)-1], s.answers[:len(s.answers)-1]
		}
		for _, k := range skipped {
			s.placed[k] = false
		}
	}
	return false
}

// candidates lists the events that nothing has to precede, the likeliest first. complete means that only optional ones are left.
func (s *orderSearch) candidates(first int) (indexes []int, complete bool) {
	deadline := int64(math.MaxInt64)
	for i := first; i < len(s.events) && s.events[i].call <= deadline; i++ {
		if s.placed[i] {
			continue
		}
		indexes = append(indexes, i)
		if !s.events[i].optional {
			deadline = min(deadline, s.events[i].done)
		}
	}
	rank := func(i int) int64 {
		if s.events[i].optional {
			return math.MaxInt64
		}
		return s.events[i].done
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return indexes, deadline == math.MaxInt64
}

// place takes an event, and with it the optional ones that were over before its call. It lists all that it took.
func (s *orderSearch) place(index, first int) (taken []int) {
	for i := first; i <= index; i++ {
		if !s.placed[i] && (i == index || s.events[i].done < s.events[index].call) {
			s.placed[i] = true
			taken = append(taken, i)
		}
	}
	return taken
}

// answer says what the last turn of the order gives. If that takes a run, the run goes on as the order most likely will.
func (s *orderSearch) answer(id orderID) answer {
	if gave, known := s.Reference.lookUp(id); known {
		return gave
	}
	var rest []event
	for i, e := range s.events {
		if !s.placed[i] && !e.optional {
			rest = append(rest, e)
		}
	}
	slices.SortFunc(rest, func(a, b event) int { return cmp.Compare(a.done, b.done) })
	whole := slices.Clone(s.order)
	for _, e := range rest {
		whole = append(whole, e.turns[0])
	}
	return s.runOrder(s.ctx, s.run, whole, 1)[len(s.order)-1]
}

func (s *orderSearch) accepts(e *event) bool {
	gave := s.answers[len(s.answers)-1]
	if e.unheard || gave == e.gave {
		return true
	}
	s.misfits = append(s.misfits, slices.Clone(s.order))
	s.erred = s.erred || gave.outcome == history.Unknown
	if !e.optional && len(s.order) > s.longest {
		s.culprit, s.longest = e.op, len(s.order)
	}
	return false
}

// confirm runs the orders that did not fit several times more, which shows if chance has a part in them.
func (s *orderSearch) confirm() {
	const times = 8
	for _, order := range s.misfits {
		s.runOrder(s.ctx, s.run, order, times)
	}
}
