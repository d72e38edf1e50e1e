package clock

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
)

// Queue is what one connection's open transaction is owed: its commands are only answered by EXEC.
type Queue struct{ owed []answer }

// answer says how to turn the reply to a rewritten command into the one that its client expects.
type answer struct {
	command.Timing
	// report is set for a script, whose prelude puts a report after its reply.
	report bool
}

// RoundTrip sends a client's commands with this clock's times in them, and gives back the replies that it would have got.
func (c *Clock) RoundTrip(transport wire.Transport, queue *Queue, commands []wire.Command, replies []any) error {
	answers := make([]answer, 0, 4)
	c.outgoing = c.outgoing[:0]
	for _, sent := range commands {
		rewritten, owed, err := c.rewrite(sent)
		if err != nil {
			return err
		}
		c.outgoing = append(c.outgoing, rewritten)
		answers = append(answers, owed)
	}
	if err := transport.RoundTrip(c.outgoing, replies); err != nil {
		return err
	}
	for i, sent := range commands {
		switch results, _ := replies[i].([]any); {
		case replies[i] == "QUEUED":
			queue.owed = append(queue.owed, answers[i])
		case command.EndsTransaction(sent.Name):
			for j := range min(len(results), len(queue.owed)) {
				results[j] = c.translate(queue.owed[j], results[j])
			}
			queue.owed = nil
		default:
			replies[i] = c.translate(answers[i], replies[i])
		}
	}
	return nil
}

func (c *Clock) rewrite(sent wire.Command) (wire.Command, answer, error) {
	owned := false
	for _, arg := range sent.Args {
		if text := wire.Text(arg); c.owns(text) {
			owned = true
			c.noteKey(text)
		}
	}
	if runs := command.Lookup(sent.Name).Runs; runs != command.NoCode && len(sent.Args) > 1 {
		return c.rewriteCode(sent, runs)
	}
	timing := command.TimingOf(sent.Name)
	switch {
	case timing.Use == "":
		return sent, answer{}, c.learn(sent)
	case timing.Use != command.ReadsClock && !owned:
		// A key that is not the schedule's own must still expire when its owner expects.
		c.Beyond = strings.ToUpper(sent.Name) + " on a key of someone else's"
		return sent, answer{}, nil
	}
	exact, owed := c.rewriteTimed(wire.Command{Name: sent.Name, Args: slices.Clone(sent.Args)}, timing)
	if c.real {
		return sent, answer{}, nil
	}
	return exact, owed, nil
}

// rewriteTimed may change the command's arguments in place. The prelude does the same for the commands of a script.
func (c *Clock) rewriteTimed(sent wire.Command, timing command.Timing) (wire.Command, answer) {
	args := sent.Args
	if timing.Fields {
		c.noteHash(wire.Text(args[0]))
	}
	switch timing.Use {
	case command.SetsExpiry:
		if c.makeExact(args, timing.Place, timing) {
			sent.Name = timing.Exact
		}
	case command.SetsValue:
		if len(args) == 3 && c.makeExact(args, timing.Place, timing) {
			sent = wire.Command{Name: timing.Exact, Args: []any{args[0], args[2], "PXAT", args[1]}}
		}
	case command.TakesOption:
		c.makeOptionExact(args, timing.Place)
	case command.TakesOptionLast:
		pairs, _ := integer(args[0])
		c.makeOptionExact(args, 1+2*int(max(pairs, 0)))
	case command.ReadsExpiry:
		c.Read, sent.Name = true, timing.Exact
		if len(args) == 1 {
			sent = c.scripts.deadlineQuery(wire.Text(args[0]))
		}
		return sent, answer{Timing: timing}
	case command.ReadsClock:
		c.Read = true
		return sent, answer{Timing: timing}
	case command.MakesID:
		if i := slices.IndexFunc(args, func(arg any) bool { return wire.Text(arg) == "*" }); i > 0 && !c.scripts.before7 {
			args[i] = fmt.Sprint(c.nowMS(), "-*")
		}
	case command.ComparesIdle:
		c.scaleIdle(sent, timing)
		return sent, answer{Timing: timing}
	case command.KeepsOwnTime:
		if !c.real {
			c.Beyond = strings.ToUpper(sent.Name)
		}
	}
	return sent, answer{}
}

func (c *Clock) makeOptionExact(args []any, from int) {
	for i := from; i < len(args) && !strings.EqualFold(wire.Text(args[i]), "FIELDS"); i++ {
		if option := command.ExpiryOption(wire.Text(args[i])); option.Use != "" && c.makeExact(args, i+1, option) {
			args[i] = option.Exact
		}
	}
}

// farthest is beyond any real expiry, and keeps every deadline exact in Lua.
const farthest = 1 << 52

// makeExact replaces a time with its deadline. One that is not a positive number is left for the server to object to, or act on.
func (c *Clock) makeExact(args []any, place int, timing command.Timing) bool {
	if place >= len(args) {
		return false
	}
	n, whole := integer(args[place])
	if !whole || n <= 0 || n > farthest/timing.Unit {
		return false
	}
	deadline := n * timing.Unit
	if !timing.Absolute {
		deadline += c.nowMS()
	}
	c.noteDeadline(deadline)
	if deadline <= c.nowMS() {
		deadline = 1 // which is past for the server too
	}
	args[place] = deadline
	return true
}

// integer reads an argument as the server would.
func integer(arg any) (int64, bool) {
	switch arg := arg.(type) {
	case int:
		return int64(arg), true
	case int64:
		return arg, true
	case []byte:
		return integer(string(arg))
	}
	text := fmt.Sprint(arg)
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == text
}

func (c *Clock) translate(owed answer, reply any) any {
	switch list, isList := reply.([]any); {
	case owed.report && isList:
		return c.readReport(list)
	case owed.Use == command.ReadsClock && isList:
		defer c.tickTIME()
		micros := c.start.Add(c.NextTIME()).UnixMicro()
		return []any{strconv.AppendInt(nil, micros/1e6, 10), strconv.AppendInt(nil, micros%1e6, 10)}
	case owed.Use == command.ComparesIdle:
		unscaleIdle(list)
	case owed.Use == command.ReadsExpiry && isList:
		for i := range list {
			list[i] = c.translate(owed, list[i])
		}
	case owed.Use == command.ReadsExpiry:
		if deadline, is := reply.(int64); is && deadline >= 0 {
			return (max(deadline-c.nowMS(), 0) + owed.Rounding) / owed.Unit
		}
	}
	return reply
}
