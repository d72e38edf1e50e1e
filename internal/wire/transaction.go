package wire

import (
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"
)

// watch is a router's WATCH, which lives on its connection to one node.
type watch struct {
	at   redirect
	keys []any
	// lost is set if some key that should be watched is not watched there.
	lost bool
}

func (w *watch) active() bool { return w.lost || len(w.keys) > 0 }

// track notes what a command that ran at a node did to the watch.
func (r *router) track(at redirect, command Command, reply any) {
	switch {
	case command.Is("UNWATCH"):
		r.endWatch(at.addr)
	case !command.Is("WATCH"):
	case reply != "OK":
		_, redirected := r.cluster.learn(noSlot, []Command{command}, []any{reply})
		r.watch.lost = r.watch.lost || redirected
	case len(r.watch.keys) > 0 && r.watch.at.addr != at.addr:
		r.watch.lost = true
		_ = r.node(at.addr).Close() // or this WATCH would linger and abort a later transaction
	default:
		r.watch.at, r.watch.keys = at, appendCopies(r.watch.keys, command.Args)
	}
}

// endWatch forgets the watch, given the node on which the server has just dropped it, if any.
func (r *router) endWatch(dropped string) {
	if len(r.watch.keys) > 0 && r.watch.at.addr != dropped {
		_ = r.node(r.watch.at.addr).Close()
	}
	r.watch = watch{keys: r.watch.keys[:0]}
}

// commitWatched runs a transaction on the node that holds its WATCH. Anywhere else
// it would commit unguarded, so a redirect is answered as an abort, and the caller starts again.
func (r *router) commitWatched(transaction []Command, replies []any) error {
	if r.watch.lost {
		r.endWatch("")
		abort(transaction, replies)
		return nil
	}
	at := r.watch.at
	if err := r.sendGuarded(at, transaction, replies); err != nil {
		return err
	}
	r.endWatch(at.addr)
	if next, redirected := r.cluster.learn(slotOf(transaction), transaction, replies); redirected {
		abort(transaction, replies)
		if next.addr == "" {
			time.Sleep(redirectPause)
		}
	}
	return nil
}

// sendGuarded makes sure that the transaction names every watched key. A node only
// checks that it still serves the keys named, and would not see a write to a
// watched key that someone has since created on the slot's next owner.
func (r *router) sendGuarded(at redirect, transaction []Command, replies []any) error {
	unnamed := func(key any) bool {
		return !slices.ContainsFunc(transaction, func(c Command) bool {
			return len(c.Args) > 0 && Text(c.Args[0]) == Text(key)
		})
	}
	if !slices.ContainsFunc(r.watch.keys, unnamed) {
		return r.send(at, transaction, replies)
	}
	end := len(transaction) - 1
	guarded := slices.Concat(transaction[:end], []Command{{"EXISTS", r.watch.keys}}, transaction[end:])
	all := make([]any, len(guarded))
	if err := r.send(at, guarded, all); err != nil {
		return err
	}
	copy(replies, all[:end])
	replies[end] = all[end+1]
	if refusal, ok := all[end].(redis.Error); ok {
		replies[end] = refusal
	} else if results, ok := all[end+1].([]any); ok {
		replies[end] = results[:len(results)-1]
	}
	return nil
}

// abort answers a transaction as a server does when a watched key has changed.
func abort(transaction []Command, replies []any) {
	for i, command := range transaction {
		replies[i] = acknowledge(command)
	}
}

// acknowledge is the reply to a command in a transaction that runs nothing.
func acknowledge(command Command) any {
	switch {
	case command.Is("MULTI"), command.Is("DISCARD"):
		return "OK"
	case command.Is("EXEC"):
		return nil
	}
	return "QUEUED"
}

// hold collects a transaction that spans flushes, and sends it whole once it ends:
// MULTI alone names no node, and a redirect needs all of it again. It returns how
// many of commands it took.
func (r *router) hold(commands []Command, replies []any) (int, error) {
	end := slices.IndexFunc(commands, Command.endsTransaction)
	if end < 0 {
		for i, command := range commands {
			r.held = append(r.held, Command{command.Name, appendCopies(nil, command.Args)})
			replies[i] = acknowledge(command)
		}
		if r.sent {
			return len(commands), nil
		}
		// The flush still costs the round trip that it would on a single server.
		return len(commands), r.send(r.home(noSlot), []Command{{Name: "PING"}}, make([]any, 1))
	}
	earlier := len(r.held)
	whole := slices.Concat(r.held, commands[:end+1])
	all := make([]any, len(whole))
	r.held = nil
	err := r.dispatch(whole, all)
	copy(replies, all[earlier:])
	if refusal := firstError(all[:earlier]); refusal != nil && commands[end].Is("EXEC") {
		replies[end] = refusal // says more than EXECABORT, and had no other way out
	}
	return end + 1, err
}
