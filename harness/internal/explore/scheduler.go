package explore

import (
	"slices"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// inTurn does the actions one after another. first is the index of the first among all the scenario's.
func (t *trace) inTurn(actions []workloads.Action, first int) {
	for i, action := range actions {
		if t.halted() {
			return
		}
		if action.Wait > 0 {
			t.pass(action.Wait, nil)
			continue
		}
		for a, again := t.actor(action.Client), true; again; {
			done := len(t.history.Ops)
			for a.todo = append(a.todo, task{action, first + i}); a.hasWork() && !t.halted(); {
				t.step(a, move{}, nil)
			}
			again = len(t.history.Ops) > done && t.gaveUpAlone(a)
		}
	}
}

// race interleaves the clients' commands. A given move that cannot be made is passed over.
func (t *trace) race(moves []move) {
	for i, action := range t.scenario.Race {
		a := t.actor(action.Client)
		a.todo = append(a.todo, task{action, len(t.scenario.Before) + i})
	}
	var last *actor
	for !t.halted() {
		ready := t.ready()
		for len(moves) > 0 && !t.allows(moves[0], ready) {
			moves = moves[1:]
		}
		if len(ready) == 0 && len(moves) == 0 {
			return
		}
		p := point{action: -1}
		if last != nil && slices.Contains(ready, last.id) && !last.parked {
			p.taken.Client, p.switchCost = last.id, 1
		} else if len(ready) > 0 {
			p.taken.Client = ready[0]
		}
		given := len(moves) > 0
		if given {
			p.taken, moves = moves[0], moves[1:]
		}
		p.others = slices.DeleteFunc(slices.Clone(ready), func(id int) bool {
			return id == p.taken.Client || slices.ContainsFunc(ready, func(lower int) bool { return lower < id && t.twins(lower, id) })
		})
		if t.scouting && !given {
			p.strikes = t.strikesBetween(last)
		}
		if last = t.apply(&p); p.taken.Hazard == history.LostReply {
			last = nil // while it redials, anyone may move
		}
		t.points = append(t.points, p)
	}
}

// ready lists the clients that can move. One that backs off waits for another's
// operation to end, so that back-off neither moves the clock nor multiplies schedules.
func (t *trace) ready() (ids []int) {
	var parked []int
	for id, a := range t.actors {
		if a.hasWork() && a.parked {
			parked = append(parked, id)
		} else if a.hasWork() {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 && len(parked) > 0 {
		return []int{slices.Min(parked)}
	}
	slices.Sort(ids)
	return ids
}

// twins reports whether two clients have not started, and have just the same to
// do. Starting with the second would only repeat schedules under other numbers.
func (t *trace) twins(first, second int) bool {
	a, b := t.actors[first], t.actors[second]
	later := func(action workloads.Action) bool { return action.Client == first || action.Client == second }
	return len(a.tokens)+len(b.tokens) == 0 && !slices.ContainsFunc(t.scenario.After, later) &&
		slices.EqualFunc(a.todo, b.todo, func(x, y task) bool { return x.Op == y.Op && x.Arg == y.Arg })
}

func (t *trace) unpark() {
	for _, a := range t.actors {
		a.parked = false
	}
}

func (t *trace) allows(m move, ready []int) bool {
	if m.Hazard == history.Crash {
		return t.actors[m.Client] != nil && t.actors[m.Client].op != nil
	}
	return !m.isStep() || slices.Contains(ready, m.Client)
}

// apply makes a point's move, and returns the client that moved, if one did.
func (t *trace) apply(p *point) *actor {
	a := t.actors[p.taken.Client]
	t.cutOff = t.cutOff || p.taken.Hazard == history.Crash || p.taken.Hazard == history.LostReply
	switch p.taken.Hazard {
	case history.Crash:
		p.action = a.todo[0].index
		t.crash(a)
	case history.Expiry:
		t.pass(p.taken.By, a)
	default:
		p.action = a.todo[0].index
		t.step(a, p.taken, p)
		return a
	}
	return nil
}

// strikesBetween lists the hazards that can strike after a client's command and before anyone's next.
func (t *trace) strikesBetween(last *actor) (strikes []move) {
	stall := move{Hazard: history.Expiry}
	switch {
	case last == nil && len(t.history.Ops) == 0:
		return nil
	case last != nil && last.op != nil:
		strikes = append(strikes, move{Client: last.id, Hazard: history.Crash})
		fallthrough
	case last != nil && last.hasWork():
		stall.Client = last.id
	}
	for _, stall.By = range t.stalls() {
		strikes = append(strikes, stall)
	}
	return strikes
}
