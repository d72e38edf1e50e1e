package workloads

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of counter.
const (
	CounterAdd history.Kind = iota
	CounterRead
)

func counter() *Workload {
	return &Workload{
		Name:       "counter",
		Summary:    "add to a shared number and get the new value; no increment may be lost or counted twice",
		Unit:       "increments",
		Ops:        []OpSpec{{Name: "add", Arg: Amount}, {Name: "read", Optional: true, Reads: true}},
		Variants:   []Variant{onlyRises},
		NeedsValue: true,
		Closing:    "read",
		Model:      counterModel,
		Audit:      auditCounter,
		Traffic:    counterTraffic,
	}
}

func counterTraffic(c Client, p Params) {
	key := c.Pick()
	if c.Rand().Float64() < p.Reads {
		c.Do(key, CounterRead, 0)
	} else if c.Do(key, CounterAdd, 1) == history.OK {
		c.Score()
	}
}

var onlyRises = Variant{
	Name: "only_rises", Says: "The counter only rises: it does not take a negative amount.",
	Shows: func(t Trial) bool {
		add := func(client int, n int64) Action { return Action{Client: client, Op: "add", Arg: n} }
		ops := t.Do(add(1, 5), add(2, -2), add(3, 1), Action{Client: 3, Op: "read"})
		last := lastValued(ops, CounterAdd, CounterRead)
		return last != nil && last.Value == 6 && ops[0].Outcome == history.OK
	},
	Allows: func(_ []Action, next Action) bool { return next.Arg >= 0 },
}

// direction is 1 if no add lowers the counter, -1 if none raises it, and otherwise 0.
func direction(ops []history.Op) int64 {
	switch {
	case !slices.ContainsFunc(ops, func(op history.Op) bool { return op.Arg < 0 }):
		return 1
	case !slices.ContainsFunc(ops, func(op history.Op) bool { return op.Arg > 0 }):
		return -1
	}
	return 0
}

// sum adds, and reports whether the result fits in 64 bits.
func sum(a, b int64) (int64, bool) { return a + b, (a+b >= a) == (b >= 0) }

// counterModel treats a read as an add of 0.
func counterModel(_ history.Rules, ops []history.Op) checker.Judge {
	heading := direction(ops)
	model := &checker.Model[int64]{
		Step: func(value int64, op *history.Op, _ int) (int64, bool) {
			next, fits := sum(value, op.Arg)
			return next, fits && op.Outcome != history.Refused && (!op.HasValue || op.Value == next)
		},
		Describe:        func(value int64) string { return fmt.Sprint("counter at ", value) },
		Explain:         func(value int64, op *history.Op) (string, string) { return explainCounter(value, op, heading) },
		Observes:        func(op *history.Op) bool { return op.Arg == 0 },
		Interchangeable: func(*history.Op) bool { return true },
		Anchor:          func(op *history.Op) (int64, bool) { return op.Value, op.HasValue },
	}
	if heading != 0 {
		// A counter that moves one way passes each value once, so a reply with a value has one place.
		model.Outlook = func(value int64, op *history.Op) checker.Outlook {
			switch needed := op.Value - op.Arg; {
			case !op.HasValue || needed != value && (needed > value) == (heading > 0):
				return checker.Open
			case needed == value:
				return checker.Forced
			}
			return checker.Doomed
		}
	}
	return model
}

func explainCounter(value int64, op *history.Op, heading int64) (harm, sentence string) {
	if op.Outcome == history.Refused || !op.HasValue {
		return wrongReply, fmt.Sprintf("client %d got an answer that a counter at %d cannot give", op.Client, value)
	}
	saw := fmt.Sprintf("client %d read %d", op.Client, op.Value)
	if op.Kind == CounterAdd {
		saw = fmt.Sprintf("client %d added %d and got %d", op.Client, op.Arg, op.Value)
	}
	const exactInLua = 1 << 53
	switch behind := (op.Value < value+op.Arg) == (heading > 0); {
	case heading == 0:
		return wrongReply, fmt.Sprintf("%s, but the adds before it come to %d", saw, value)
	case value >= exactInLua || op.Value >= exactInLua:
		return wrongReply, fmt.Sprintf("%s with the counter at %d: the reply is not the stored value", saw, value)
	case behind && op.Kind == CounterAdd:
		return lostUpdate, fmt.Sprintf("%s, but with the counter at %d that makes %d: an update was lost", saw, value, value+op.Arg)
	case behind:
		return lostUpdate, fmt.Sprintf("%s, but the counter had already reached %d: an update was lost", saw, value)
	}
	return wrongReply, fmt.Sprintf("%s, but no order of the other adds takes the counter from %d to %d: a wrong reply", saw, value, op.Value-op.Arg)
}

func auditCounter(_ history.Rules, ops []history.Op) *checker.Finding {
	if direction(ops) != 1 {
		return nil
	}
	if finding := auditCounterTotal(ops); finding != nil {
		return finding
	}
	return auditCounterCeiling(ops)
}

// auditCounterTotal compares the last value seen with the totals that any choice of unknowns allows.
func auditCounterTotal(ops []history.Op) *checker.Finding {
	last := lastValued(ops, CounterAdd, CounterRead)
	if last == nil || last.Value < 0 {
		return nil
	}
	var least, most int64
	for i := range ops {
		op := &ops[i]
		if op.Outcome == history.OK && (op.Return < last.Call || op == last) {
			least = later(least, op.Arg)
		}
		if mayHaveApplied(op) && op.Call <= last.Return {
			most = later(most, op.Arg)
		}
	}
	finding := &checker.Finding{Evidence: []*history.Op{last}}
	switch {
	case most >= 1<<53:
		// Rounding is the likelier cause here, and the search tells it apart.
		return nil
	case last.Value < least:
		finding.Harm, finding.Damage = lostUpdate, []checker.Damage{{Count: least - last.Value, What: "increments lost"}}
		finding.Sentence = fmt.Sprintf("adds of %d in all were acknowledged, but the counter ends at %d: updates were lost", least, last.Value)
	case last.Value > most:
		finding.Harm, finding.Damage = countedTwice, []checker.Damage{{Count: last.Value - most, What: "increments counted twice"}}
		finding.Sentence = fmt.Sprintf("adds of %d in all were sent, but the counter ends at %d: something was counted twice", most, last.Value)
	default:
		return nil
	}
	return finding
}

// auditCounterCeiling finds a value above all that had been sent by then. The
// search would have to try every choice of unknowns to rule that out.
func auditCounterCeiling(ops []history.Op) *checker.Finding {
	var sent int64
	next := 0
	for i := range ops {
		op := &ops[i]
		for ; op.HasValue && sent < op.Value && next < len(ops) && ops[next].Call <= op.Return; next++ {
			if mayHaveApplied(&ops[next]) {
				sent = later(sent, ops[next].Arg)
			}
		}
		if op.HasValue && sent < op.Value && sent < 1<<53 {
			return &checker.Finding{Harm: countedTwice, Evidence: []*history.Op{op}, Sentence: fmt.Sprintf(
				"client %d saw the counter at %d when adds of at most %d had been sent: something was counted twice", op.Client, op.Value, sent)}
		}
	}
	return nil
}
