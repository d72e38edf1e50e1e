package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Cause is why a run failed.
type Cause struct {
	// Harmful indexes the step that did the harm, or is -1.
	Harmful int
	Text    string
	// OneAtATime means that no operations overlapped, and no hazard struck.
	OneAtATime bool
}

// Diagnose explains a violation by the first of its kinds of cause that fits the run.
func (s *Story) Diagnose() Cause {
	culprit := s.culprit()
	cause := Cause{Harmful: -1, OneAtATime: s.oneAtATime()}
	for _, explain := range []func(culprit step) (step, string){s.byNode, s.byFailover, s.byCrash, s.byRepeat, s.byClock, s.byHalfDone, s.byStaleView, s.byLastChange, s.bySuspect, s.byState} {
		if at, text := explain(culprit); text != "" {
			cause.Harmful, cause.Text = at.index, text
			break
		}
	}
	return cause
}

// culprit is the return of the operation that the rules reject, or else the last step.
func (s *Story) culprit() step {
	if s.candidate.Workload.Serial {
		return s.rejected()
	}
	if example := s.run.Result.Counterexample; example != nil {
		rejected := example.Ops[len(example.Ops)-1]
		for _, at := range slices.Backward(s.steps) {
			if at.Kind == results.Returned && at.Client == rejected.Client && s.candidate.Workload.Describe(&at.Op) == rejected.Text {
				return at
			}
		}
	}
	return s.steps[len(s.steps)-1]
}

func (s *Story) oneAtATime() bool {
	for i, at := range s.steps {
		busy := i > 0 && s.steps[i-1].call >= 0 && s.steps[i-1].Kind != results.Returned
		if at.Kind == results.Struck && at.Hazard != "" || busy && at.call != s.steps[i-1].call {
			return false
		}
	}
	return true
}

func (s *Story) byNode(step) (step, string) {
	at, struck := s.strike(history.NodeHazards()...)
	switch {
	case !struck:
		return at, ""
	case at.Hazard == history.NodeCut:
		return at, fmt.Sprintf("Node %d became unreachable, and the strategy could not do without it.", at.Node)
	}
	return at, fmt.Sprintf("Node %d lost what it had been told, and then answered as if it had never heard it.", at.Node)
}

func (s *Story) first(matches func(step) bool) (step, bool) {
	if i := slices.IndexFunc(s.steps, matches); i >= 0 {
		return s.steps[i], true
	}
	return step{}, false
}

func (s *Story) strike(hazards ...history.Hazard) (step, bool) {
	return s.first(func(at step) bool { return at.Kind == results.Struck && slices.Contains(hazards, at.Hazard) })
}

// sent lists the commands of the operation that began at an index.
func (s *Story) sent(call int) []step {
	return slices.DeleteFunc(slices.Clone(s.steps), func(at step) bool { return at.Kind != results.Sent || at.call != call })
}

// writing keeps the steps that changed something, unless none did.
func writing(steps []step) []step {
	if changed := slices.DeleteFunc(slices.Clone(steps), func(at step) bool { return len(at.changes) == 0 }); len(changed) > 0 {
		return changed
	}
	return steps
}

func split(steps []step, index int) (before, after []step) {
	i, _ := slices.BinarySearchFunc(steps, index, func(at step, index int) int { return at.index - index })
	return steps[:i], steps[i:]
}

// name is a step in a word or two: "GET", "release.lua", "transaction".
func (s *Story) name(at step) string {
	if len(at.Commands) > 1 {
		return "transaction"
	}
	c := at.Commands[0]
	if script, known := s.script(c); known {
		return script.Name
	}
	if command.Lookup(c.Name).Runs == command.Function {
		return s.names.Replace(execute.Words(c)[1])
	}
	return strings.ToUpper(c.Name)
}

func (s *Story) operation(at step) string {
	return s.candidate.Workload.DescribeCall(&s.steps[at.call].Op)
}

// did says what a command did and answered.
func (s *Story) did(at step) string {
	answered := "answered " + s.names.Replace(wordReply(at.Reply))
	switch {
	case len(at.changes) == 0 && s.writes(at):
		return answered
	case len(at.changes) == 0:
		return answered + " and changed nothing"
	}
	return answered + " and wrote (" + s.wordChanges(at) + ")"
}

// outcome says how the step's operation ended.
func (s *Story) outcome(at step) string {
	end, _ := s.first(func(other step) bool { return other.Kind == results.Returned && other.call == at.call })
	return s.describe(end)
}

func (s *Story) byFailover(step) (step, string) {
	lag, found := s.strike(execute.Lag)
	write, wrote := s.first(func(at step) bool { return at.index > lag.index && len(at.changes) > 0 && at.Kind == results.Sent })
	if !found || !wrote {
		return step{}, ""
	}
	return write, fmt.Sprintf("Client %d was told that its %s had succeeded when only the primary had it. The replica took over without that write.", write.Client, s.operation(write))
}

func (s *Story) byCrash(step) (step, string) {
	crash, found := s.strike(history.Crash)
	if !found {
		return step{}, ""
	}
	sent := s.sent(crash.call)
	last := sent[len(sent)-1]
	return last, fmt.Sprintf("Client %d crashed after its %s, so the rest of its %s never ran. That left %s.",
		crash.Client, s.name(last), s.operation(last), s.wordState(crash, crash.State))
}

func (s *Story) byRepeat(culprit step) (step, string) {
	loss, found := s.strike(history.LostReply, history.Resend)
	if !found {
		return step{}, ""
	}
	before, after := split(s.sent(loss.call), loss.index)
	if len(after) == 0 {
		return step{}, ""
	}
	applied, repeat := writing(before), writing(after)[0]
	first := applied[len(applied)-1]
	// The same command again says more than whatever leads up to it.
	if i := slices.IndexFunc(after, func(at step) bool { return s.name(at) == s.name(first) }); i >= 0 {
		repeat = after[i]
	}
	text := fmt.Sprintf("Client %d's %s %s, but the client never heard.", first.Client, s.name(first), s.did(first))
	if meanwhile := s.meanwhile(first, repeat); meanwhile != "" {
		text += " Then " + meanwhile + "."
	}
	return repeat, fmt.Sprintf("%s On the second try, its %s %s, so the client got %s. Nothing tells the repeat from a new request.",
		text, s.name(repeat), s.did(repeat), s.outcome(repeat))
}

func (s *Story) byClock(step) (step, string) {
	late := slices.ContainsFunc(s.run.Points, func(p schedule.Point) bool { return p.Taken.Kind == schedule.Late })
	cause, found := s.strike(history.ClockSkew)
	lead := fmt.Sprintf("Client %d's clock was %s.", cause.Client, wordSkew(cause.By))
	if !found && late {
		cause, found = s.strike(history.Expiry)
		lead = fmt.Sprintf("Client %d read its clock %s before its command arrived.", cause.Client, about(cause.By))
	}
	use, used := s.first(func(at step) bool {
		return at.Kind == results.Sent && at.Client == cause.Client && at.index > cause.index
	})
	if !found || !used {
		return step{}, ""
	}
	return use, fmt.Sprintf("%s Its %s trusted that time: it found %s, and %s.", lead, s.name(use), s.wordState(use, use.before), s.did(use))
}

// byHalfDone fits an operation that lies wholly within another, and met what that one had only begun.
func (s *Story) byHalfDone(culprit step) (step, string) {
	sent := s.sent(culprit.call)
	if len(sent) == 0 || s.run.Passed > 0 || s.meanwhile(sent[0], sent[len(sent)-1]) != "" {
		return step{}, ""
	}
	for _, other := range slices.Backward(s.steps[:sent[0].index]) {
		if other.Kind != results.Sent || other.Client == culprit.Client || len(other.changes) == 0 {
			continue
		}
		if _, rest := split(s.sent(other.call), sent[0].index); len(rest) > 0 {
			return other, fmt.Sprintf("Client %d's %s %s, and its %s was not yet finished. Client %d's %s ran before client %[1]d's %[7]s, and took that half-done state for real: %[8]s.",
				other.Client, s.name(other), s.did(other), s.operation(other), culprit.Client, s.operation(culprit), s.name(rest[0]), s.outcome(culprit))
		}
	}
	return step{}, ""
}

// meanwhile says what others and time did between two of a client's steps.
func (s *Story) meanwhile(from, to step) string {
	const shown = 3
	var parts []string
	for _, at := range s.steps[from.index:to.index] {
		switch w := s.candidate.Workload; {
		case len(at.changes) == 0:
		case at.Kind == results.Struck && w.Timed():
			parts = append(parts, fmt.Sprintf("the %s ended (%s)", w.Period(), s.wordChanges(at)))
		case at.Kind == results.Struck:
			parts = append(parts, s.wordChanges(at))
		case at.Client != from.Client:
			parts = append(parts, fmt.Sprintf("client %d's %s wrote (%s)", at.Client, s.name(at), s.wordChanges(at)))
		}
	}
	if len(parts) > shown {
		parts = append(parts[:shown:shown], "more followed")
	}
	return words.List(parts)
}

// byStaleView fits a client that acted on what it had seen, after that had changed.
func (s *Story) byStaleView(culprit step) (harmful step, text string) {
	best := 0
	for _, at := range s.steps[:culprit.index] {
		looked, found := s.lastLook(at)
		if !found {
			continue
		}
		// A write outweighs a read, and one within the operation outweighs one later in the hold.
		rank := 1
		if s.writes(at) {
			rank = 3
		}
		if looked.call != at.call {
			rank--
		}
		// Where time had to pass, the write that it came before says most.
		if rank > 1 && slices.ContainsFunc(s.steps[looked.index:at.index], func(between step) bool { return between.Kind == results.Struck && len(between.changes) > 0 }) {
			rank += 2
		}
		// Within one operation, the first write after the change is the one that acts on the old view.
		if rank == 0 || rank < best || rank == best && rank > 1 && at.call == harmful.call {
			continue
		}
		best, harmful = rank, at
		since := s.name(looked)
		if looked.call != at.call {
			since = s.operation(looked)
		}
		text = fmt.Sprintf("Between client %d's %s and its %s, %s. The %[3]s went ahead all the same: it %[5]s, and the client got %[6]s.",
			at.Client, since, s.name(at), s.meanwhile(looked, at), s.did(at), s.outcome(at))
		if !s.writes(at) {
			text = strings.Replace(text, "went ahead all the same: it", "then", 1)
		}
	}
	if _, replaced := s.strike(history.Reconnect); replaced && text != "" {
		text += " The WATCH that should have stopped it went with the old connection."
	}
	return harmful, text
}

// lastLook finds the client's last command, in the same operation or hold, before others or time changed something.
func (s *Story) lastLook(at step) (step, bool) {
	if at.Kind != results.Sent {
		return step{}, false
	}
	for _, earlier := range slices.Backward(s.steps[:at.index]) {
		if earlier.Kind != results.Sent || earlier.Client != at.Client {
			continue
		}
		if earlier.call != at.call && (s.steps[earlier.call].Token != s.steps[at.call].Token || len(at.changes) == 0) {
			break
		}
		if s.meanwhile(earlier, at) != "" {
			return earlier, true
		}
		if earlier.call != at.call {
			break
		}
	}
	return step{}, false
}

// writes is also true of a plain write that happens to leave the value as it was.
func (s *Story) writes(at step) bool {
	spec := command.Lookup(at.Commands[len(at.Commands)-1].Name)
	tookEffect := at.Reply != nil && at.Reply != int64(0)
	return len(at.changes) > 0 || tookEffect && !spec.ReadOnly && spec.Runs == command.NoCode && !at.Commands[0].Is("WATCH") && !at.Commands[0].Is("MULTI") ||
		tookEffect && at.Commands[len(at.Commands)-1].Is("EXEC")
}

// bySuspect fits a run in which an earlier operation said yes and wrote nothing, or is one that a strategy
// need not have. A schedule is shrunk before it is shown, so the harm does not happen without that one.
func (s *Story) bySuspect(culprit step) (step, string) {
	last := s.sent(culprit.call)
	if len(last) == 0 || s.candidate.Workload.Serial {
		return step{}, ""
	}
	for _, end := range slices.Backward(s.steps[:last[0].index]) {
		if end.Kind != results.Returned || end.Op.Outcome != history.OK {
			continue
		}
		spec, sent := s.candidate.Workload.Ops[end.Op.Kind], writing(s.sent(end.call))
		if spec.Reads || spec.Sweeps || len(sent) == 0 || sent[0].State == nil || !spec.Optional && s.writes(sent[0]) {
			continue
		}
		suspect := sent[len(sent)-1]
		lead := "Later,"
		if passed := last[0].At - suspect.At; passed >= execute.Lateness/2 {
			lead = "After " + about(passed) + ","
		}
		return suspect, fmt.Sprintf("Client %d's %s succeeded: it found %s, and its %s %s. %s client %d found %s, and got %s.",
			end.Client, s.operation(end), s.wordState(suspect, suspect.before), s.name(suspect), s.did(suspect),
			lead, culprit.Client, s.wordState(last[0], last[0].before), s.outcome(culprit))
	}
	return step{}, ""
}

// byState fits any run: it says what the rejected operation found, and how that came about.
func (s *Story) byState(culprit step) (step, string) {
	sent := s.sent(culprit.call)
	if len(sent) == 0 {
		return step{}, ""
	}
	decisive := writing(sent)[len(writing(sent))-1]
	text := fmt.Sprintf("client %d's %s found %s. Its %s %s, and the client got %s.", culprit.Client, s.operation(culprit),
		s.wordState(sent[0], sent[0].before), s.name(decisive), s.did(decisive), s.outcome(culprit))
	for _, earlier := range slices.Backward(s.steps[:sent[0].index]) {
		if earlier.Kind != results.Sent || len(earlier.changes) == 0 {
			continue
		}
		lead := fmt.Sprintf("In client %d's %s, %s wrote (%s).", earlier.Client, s.operation(earlier), s.name(earlier), s.wordChanges(earlier))
		if s.steps[s.returnOf(earlier)].Op.Outcome == history.Refused {
			lead = fmt.Sprintf("Client %d's %s was refused, and yet %s wrote (%s).", earlier.Client, s.operation(earlier), s.name(earlier), s.wordChanges(earlier))
			if !s.candidate.Workload.Timed() || culprit.Op.Outcome == history.Refused {
				decisive = earlier
			}
		}
		// Where time had to pass, the fault lies in how long something was made to last.
		if passed := sent[0].At - earlier.At; passed >= execute.Lateness/2 {
			return earlier, fmt.Sprintf("%s After %s, %s", lead, about(passed), text)
		}
		return decisive, lead + " Then " + text
	}
	return decisive, words.Capitalized(text)
}

func (s *Story) returnOf(at step) int {
	return slices.IndexFunc(s.steps, func(other step) bool { return other.Kind == results.Returned && other.call == at.call })
}
