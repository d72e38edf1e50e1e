package strategies

import (
	"errors"
	"strings"

	"github.com/gomodule/redigo/redis"
)

// plan is an operation that reads, decides in the client, and then writes.
// Strategies differ in what protects the gap: nothing, WATCH or a lock.
type plan struct {
	read func(env *Env, req *Request) command
	// decide returns the writes that the read's reply calls for. None is a refusal.
	decide func(env *Env, req *Request, seen any) ([]command, error)
	// answer makes the reply from those to the read and the writes. Without it, that is a plain ok.
	answer func(req *Request, seen any, results []any) (Reply, error)
	// reads and writes show the commands. Each entry of writes is one way that it can go.
	reads  string
	writes []string
	// alwaysWrites marks a plan that never refuses.
	alwaysWrites bool
	needs        []Need
}

// sender is a way to send a plan's writes.
type sender func(conn redis.Conn, commands ...command) ([]any, error)

// run carries out the plan with nothing on the connection to protect it.
func (p plan) run(env *Env, req *Request, send sender) (Reply, error) {
	seen, err := p.read(env, req).do(env.Conn)
	if err != nil {
		return Reply{}, err
	}
	writes, err := p.decide(env, req, seen)
	if len(writes) == 0 {
		return refused, err
	}
	return p.write(env, req, seen, writes, send)
}

func (p plan) write(env *Env, req *Request, seen any, writes []command, send sender) (Reply, error) {
	results, err := send(env.Conn, writes...)
	if err != nil || p.answer == nil {
		return Reply{}, err
	}
	return p.answer(req, seen, results)
}

// naive sends every command in a round trip of its own.
func (p plan) naive() method {
	return method{
		do:    func(env *Env, req *Request) (Reply, error) { return p.run(env, req, oneByOne) },
		sends: p.reads + "\n" + strings.ReplaceAll(strings.Join(p.writes, "\n"), "; ", "\n"),
		needs: p.needs,
	}
}

// watched reads under WATCH and writes in a transaction, again and again until one commits.
func (p plan) watched() method {
	attempt := func(env *Env, req *Request) (Reply, error) {
		replies, err := pipeline(env.Conn, cmd("WATCH", req.Key), p.read(env, req))
		if _, answered := errors.AsType[redis.Error](err); err != nil && !answered {
			return Reply{}, err // The watch went with the connection.
		}
		var writes []command
		if err == nil {
			writes, err = p.decide(env, req, replies[1])
		}
		if len(writes) > 0 {
			return p.write(env, req, replies[1], writes, transaction)
		}
		// A watch left behind would abort this connection's next transaction.
		_, unwatchErr := env.Conn.Do("UNWATCH")
		return refused, errors.Join(err, unwatchErr)
	}
	sends := "WATCH key; " + p.reads + "\n" + p.transactions()
	if !p.alwaysWrites {
		sends += "\nUNWATCH  # instead, to refuse"
	}
	return method{do: Retrying(attempt), sends: sends, needs: p.needs, stateful: true}
}

// transactions shows each way that the writes can go, between MULTI and EXEC.
func (p plan) transactions() string {
	lines := make([]string, len(p.writes))
	for i, writes := range p.writes {
		commands, remark, remarked := strings.Cut(writes, "  # ")
		lines[i] = "MULTI; " + commands + "; EXEC"
		if remarked {
			lines[i] += "  # " + remark
		}
	}
	return strings.Join(lines, "\n")
}

// firstGranted is the answer of a plan whose first write says yes or no.
func firstGranted(_ *Request, _ any, results []any) (Reply, error) { return granted(results[0], nil) }

// get is the read of most plans.
func get(_ *Env, req *Request) command { return cmd("GET", req.Key) }

// action is a single command, made from the request alone.
type action struct {
	sends string
	on    func(req *Request) command
}

// bare sends the command alone. Nil or 0 is a refusal.
func (a action) bare() method {
	return method{sends: a.sends, do: func(env *Env, req *Request) (Reply, error) { return granted(a.on(req).do(env.Conn)) }}
}
