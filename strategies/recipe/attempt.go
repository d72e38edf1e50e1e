package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/strategies"
)

// attempt is one pass through an operation's steps.
type attempt struct {
	evaluator
	op   *operation
	conn redis.Conn
	key  string
	// pending were sent and await their replies. queued wait in the open transaction.
	pending, queued []sent
	session         command.Session
	// last and lastReply are what an error is shown with.
	last      sent
	lastReply any
}

// sent is a step with the arguments that it had.
type sent struct {
	*step
	args []any
}

// attempt does the operation once. It ends in strategies.ErrConflict if the recipe asks for a retry.
func (op *operation) attempt(env *strategies.Env, req *strategies.Request) (strategies.Reply, error) {
	return op.attemptAnd(env, req, (*attempt).result)
}

// attemptAnd runs the steps, and has result say what they came to.
func (op *operation) attemptAnd(env *strategies.Env, req *strategies.Request, result func(*attempt) (strategies.Reply, error)) (strategies.Reply, error) {
	a, reused := op.attempts.Get().(*attempt)
	if !reused {
		a = &attempt{op: op, evaluator: evaluator{values: map[string]any{}}}
	}
	defer op.attempts.Put(a)
	a.reset(env, req)
	err := cmp.Or(a.runSteps(), a.flush())
	// What is open must be closed whatever went wrong, so the next operation starts clean.
	closing := a.closeOpenState()
	if op.isRefusal(err) {
		return strategies.Reply{Refused: true}, closing
	}
	if err = cmp.Or(err, closing); err != nil {
		return strategies.Reply{}, a.explain(err)
	}
	reply, err := result(a)
	if err == nil && !reply.Refused {
		err = a.remember(op.memories, env)
	}
	return reply, a.explain(err)
}

func (a *attempt) reset(env *strategies.Env, req *strategies.Request) {
	a.conn, a.key, a.last, a.lastReply = env.Conn, req.Key, sent{}, nil
	a.forgetOpenState()
	var now time.Time
	if a.op.scope.readsClock {
		now = env.Now()
	}
	for _, name := range a.op.scope.replies {
		a.values[name] = nil
	}
	for _, p := range a.op.scope.supplied {
		a.values[p.name] = p.of(req, now)
	}
	for _, name := range a.op.scope.recalled {
		a.values[name] = recall(env.Memory[name])
	}
	a.values[replyName] = nil
}

func (a *attempt) runSteps() error {
	for _, s := range a.op.steps {
		if slices.ContainsFunc(a.pending, func(p sent) bool { return s.awaits(p.step) }) {
			if err := a.flush(); err != nil {
				return err
			}
		}
		if wanted, err := a.holds(s.when, true); err != nil {
			return err
		} else if !wanted {
			continue
		}
		if err := a.send(s); err != nil {
			return err
		}
		if err := a.conflictIf(s.retry); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) send(s *step) error {
	args, err := a.arguments(s)
	if err != nil {
		return err
	}
	call := sent{s, args}
	a.track(call)
	alone := len(a.pending) == 0 && !a.session.InTransaction() && !s.isHeldBack(false)
	name := s.command
	switch {
	case alone && s.script != nil:
		return a.receive(call, asReply(s.script.EvalSHA(a.conn, args...)))
	case alone:
		return a.receive(call, asReply(a.conn.Do(name, args...)))
	case s.script != nil:
		// Among other commands, a script that the server has forgotten could not be sent again in its place.
		name, args[0] = "EVAL", s.script.Source
	}
	if err := a.conn.Send(name, args...); err != nil {
		return a.disconnected(err)
	}
	a.pending = append(a.pending, call)
	if s.isHeldBack(a.session.InTransaction()) {
		return nil
	}
	return a.flush()
}

func (a *attempt) arguments(s *step) ([]any, error) {
	args := make([]any, len(s.words))
	for i, w := range s.words {
		var err error
		if args[i], err = a.expand(w); err != nil {
			return nil, err
		}
	}
	if s.checkedWhenSent {
		if err := s.checkSent(args, a.key); err != nil {
			return nil, s.at.errorf("%s: %w", a.op.name, err)
		}
	}
	return args, nil
}

// track follows what a command leaves open on the connection.
func (a *attempt) track(call sent) {
	if !a.session.InTransaction() && call.command == "MULTI" {
		a.queued = a.queued[:0]
	} else if a.session.InTransaction() && !command.EndsTransaction(call.command) {
		a.queued = append(a.queued, call)
	}
	a.session.Track(call.command)
}

// asReply makes Do's results look like one element of a pipeline's.
func asReply(reply any, err error) any {
	if answer, ok := errors.AsType[redis.Error](err); ok {
		return answer
	} else if err != nil {
		return err
	}
	return reply
}

func (a *attempt) flush() error {
	pending := a.pending
	if len(pending) == 0 {
		return nil
	}
	a.pending = a.pending[:0]
	replies, err := redis.Values(a.conn.Do(""))
	if err != nil {
		return a.disconnected(err)
	}
	for i, call := range pending {
		if err := a.receive(call, replies[i]); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) forgetOpenState() {
	a.pending, a.session = a.pending[:0], command.Session{}
}

// disconnected passes on an error that took the connection, and all that was open on it.
func (a *attempt) disconnected(err error) error {
	a.forgetOpenState()
	return err
}

func (a *attempt) receive(call sent, reply any) error {
	if results, ok := reply.([]any); ok && call.command == "EXEC" && len(results) == len(a.queued) {
		// Only now do the transaction's steps have replies of their own.
		for i, queued := range a.queued {
			if err := a.receive(queued, results[i]); err != nil {
				return err
			}
		}
	}
	if err := strategies.ReplyError(reply); err != nil {
		return a.rejected(call, err)
	}
	if err, failed := reply.(error); failed {
		return a.disconnected(err)
	}
	a.last, a.lastReply = call, plain(reply)
	a.values[replyName] = a.lastReply
	if call.as != "" {
		a.values[call.as] = a.lastReply
	}
	return nil
}

// closeOpenState ends a transaction or a watch that the steps left open.
func (a *attempt) closeOpenState() (err error) {
	if a.session.InTransaction() {
		_, err = a.conn.Do("DISCARD")
	} else if a.session.Watching() {
		_, err = a.conn.Do("UNWATCH")
	}
	return err
}

func (a *attempt) conflictIf(retry *expression) error {
	again, err := a.holds(retry, false)
	if again {
		return strategies.ErrConflict
	}
	return err
}

func (a *attempt) result() (reply strategies.Reply, err error) {
	if err := a.conflictIf(a.op.retry); err != nil {
		return reply, err
	}
	if ok, err := a.holds(a.op.ok, true); !ok {
		return strategies.Reply{Refused: true}, err
	}
	reply.Silent = a.op.silent
	if a.op.scope.workload.Serial && a.op.value != nil {
		value, err := a.evaluate(a.op.value)
		reply.Value, reply.HasValue = wholeNumber(value)
		if !reply.HasValue {
			reply.Value, reply.Text = 0, spell(withNumbers(a.op.order.settle(value)))
		}
		return reply, err
	}
	if reply.Value, reply.HasValue, err = a.number(a.op.value); err != nil {
		return reply, err
	}
	reply.Value2, reply.HasValue2, err = a.number(a.op.value2)
	return reply, err
}

// rejected places an error reply at the line of the Lua that caused it, or else at its step.
func (a *attempt) rejected(call sent, err error) error {
	at := call.at
	if call.script != nil {
		at = call.script.blame(err, at)
	}
	if at.file != call.at.file {
		return at.errorf("%s: %s (called at %s) answered %w", a.op.name, call, call.at, err)
	}
	return at.errorf("%s: %s answered %w", a.op.name, call, err)
}

// explain adds the place, the last call and its reply to an expression's mistake.
func (a *attempt) explain(err error) error {
	m, ok := errors.AsType[*mistake](err)
	switch {
	case !ok:
		return err
	case a.last.step == nil:
		return m.in.at.errorf("%s: %w", a.op.name, err)
	}
	return m.in.at.errorf("%s: %s answered %s, but %w", a.op.name, a.last, show(a.lastReply), err)
}

func (s sent) String() string {
	words := []string{s.command}
	for _, arg := range s.args {
		words = append(words, fmt.Sprintf("%.100s", asText(arg)))
	}
	if s.script != nil {
		words[1] = s.script.Name
	}
	return strings.Join(words, " ")
}
