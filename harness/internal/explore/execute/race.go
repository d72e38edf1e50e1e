package execute

import (
	"cmp"
	"errors"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// race interleaves the clients' commands. A given move that cannot be made is passed over.
func (s *session) race() {
	scenario, moves := s.Schedule.Scenario, s.Schedule.Moves
	for i, action := range scenario.Race {
		s.actor(action.Client).assign(action, len(scenario.Before)+i)
	}
	s.racers = lo.Filter(s.actors, func(a *actor, _ int) bool { return len(a.todo) > 0 })
	defer s.endStalls()
	s.Points = make([]schedule.Point, 0, len(moves)+len(scenario.Race))
	// last is the client that moved last, unless anyone may move next for free.
	var last *actor
	for !s.halted() {
		ready := s.ready()
		for len(moves) > 0 && moves[0].Kind != schedule.Stall && !slices.ContainsFunc(ready, is(moves[0].Client)) {
			moves, s.Diverged = moves[1:], true
		}
		if len(ready) == 0 && len(moves) == 0 {
			return
		}
		point := schedule.Point{Action: -1, Preempts: slices.Contains(ready, last) && !last.asleep}
		if len(moves) > 0 {
			point.Taken, moves = moves[0], moves[1:]
		} else {
			point.Taken, s.Diverged = schedule.Move{Client: s.plainChoice(ready, last).id}, true
			point.Others, point.Stalls = s.others(ready, point.Taken.Client), s.stalls(last)
		}
		last = s.apply(&point)
		s.Points = append(s.Points, point)
	}
}

func is(id int) func(*actor) bool { return func(a *actor) bool { return a.id == id } }

// ready lists the clients that can move. One that is asleep can only if all are.
func (s *session) ready() (ready []*actor) {
	var sleeper *actor
	for _, a := range s.racers {
		switch {
		case !a.hasWork():
		case a.asleep:
			sleeper = cmp.Or(sleeper, a)
		default:
			ready = append(ready, a)
		}
	}
	if len(ready) == 0 && sleeper != nil {
		return []*actor{sleeper}
	}
	return ready
}

func (s *session) wakeAll() {
	for _, a := range s.racers {
		a.asleep = false
	}
}

// plainChoice is the client that moves where the schedule does not say.
func (s *session) plainChoice(ready []*actor, last *actor) *actor {
	rival := slices.IndexFunc(ready, is(s.Schedule.Rival))
	switch {
	case rival >= 0 && last != nil && (last != ready[rival] || last.busy):
		return ready[rival]
	case rival >= 0 && len(ready) > 1:
		return ready[(rival+1)%len(ready)]
	case slices.Contains(ready, last) && !last.asleep:
		return last
	}
	return ready[0]
}

// others lists the steps of the clients that could move instead.
func (s *session) others(ready []*actor, chosen int) (moves []schedule.Move) {
	for i, a := range ready {
		if a.id != chosen && !slices.ContainsFunc(ready[:i], func(lower *actor) bool { return s.twins(lower, a) }) {
			moves = append(moves, schedule.Move{Client: a.id})
		}
	}
	return moves
}

// twins reports whether two clients have not started, and have just the same to
// do. Starting with the second would only repeat schedules under other numbers.
func (s *session) twins(a, b *actor) bool {
	if a.began || b.began || !slices.EqualFunc(a.todo, b.todo, func(x, y task) bool { return x.kind == y.kind && x.arg == y.arg && x.arg2 == y.arg2 }) {
		return false
	}
	later := func(id int) []workloads.Action {
		actions := slices.DeleteFunc(slices.Clone(s.Schedule.Scenario.After), func(action workloads.Action) bool { return action.Client != id })
		for i := range actions {
			actions[i].Client = 0
		}
		return actions
	}
	return slices.Equal(later(a.id), later(b.id))
}

// apply makes a point's move. It returns the client that would go on from there, if any.
func (s *session) apply(point *schedule.Point) *actor {
	move := point.Taken
	if move.Kind == schedule.Stall {
		s.stall(move)
		return nil
	}
	a := s.actor(move.Client)
	point.Action = a.todo[0].action
	if move.Kind == schedule.Step && move.Hazard == history.ClockSkew {
		a.skew = move.By
		s.log(Event{Kind: results.Struck, Client: a.id, Hazard: history.ClockSkew, By: move.By})
	}
	readClock := a.advance()
	switch {
	case !a.busy || a.at.kind != atFlush:
		s.Diverged = s.Diverged || move.Hazard != ""
		return a
	case move.Kind == schedule.Late:
		s.Diverged = s.Diverged || !readClock
		s.stall(move)
		return nil
	}
	next := &a.at.flush
	point.Taken.Connection = next.link.number
	s.Diverged = s.Diverged || move.Connection != next.link.number
	place, first, stalled := next.place(), a.sent == 0, a.stalled
	if move.Hazard == "" && readClock {
		point.Strikes = s.clockStrikes(a, first)
	}
	struck := hazard.Named(move.Hazard)
	if struck.Matters != nil && !struck.Matters(place) {
		point.Taken.Hazard, point.Taken.By, struck, s.Diverged = "", 0, hazard.Named(""), true
	}
	a.send(struck, move)
	point.Site = a.site
	if move.Hazard == "" && !s.cutOff {
		point.Strikes = s.appendStrikes(point.Strikes, a, place, stalled)
	}
	if struck.Delays {
		return nil // While it redials, anyone may move.
	}
	return a
}

// advance takes the client to its next round trip, sleep or end. It reports whether it read the clock on the way.
func (a *actor) advance() (readClock bool) {
	a.asleep = false
	a.client.Wake()
	switch {
	case !a.busy:
		a.start()
	case a.at.kind == atSleep:
		a.letOn(nil)
	}
	for a.busy && a.at.kind == atClock {
		a.letOn(nil)
		readClock = true
	}
	return readClock
}

// send passes the next command or transaction of the round trip at which the client has paused.
func (a *actor) send(struck *hazard.Hazard, move schedule.Move) {
	f := &a.at.flush
	var err error
	if struck.Matters == nil {
		err = f.sendNext()
	} else {
		f.striking, a.session.cutOff = struck.Name, true
		a.repeating = a.repeating || struck.Delays
		err = struck.Strike(f, move.By)
	}
	if errors.Is(err, hazard.Struck(history.Reconnect)) && !f.SeesCuts() {
		f.struck, err = err, nil
	}
	if err != nil || f.finishedSending() {
		a.letOn(cmp.Or(err, f.struck))
	}
	// A client that has crashed sends nothing more, whatever its code goes on to try.
	for a.busy && struck.Name == history.Crash {
		a.letOn(err)
	}
}

func (s *session) stall(move schedule.Move) {
	for _, a := range s.racers {
		// Ordinary lateness is too short to stretch anything.
		a.stalled = a.stalled || a.busy && move.Hazard != history.Contention
	}
	// A stall holds up the whole process, so its watchdog is not heard until the client next moves.
	if i := slices.IndexFunc(s.racers, is(move.Client)); i >= 0 && s.Real() {
		s.racers[i].client.Stall()
	}
	s.pass(move.By, move.Client, history.Expiry)
}

func (s *session) endStalls() {
	for _, a := range s.racers {
		a.client.Wake()
	}
}
