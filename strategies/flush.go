package strategies

import (
	"errors"

	"github.com/gomodule/redigo/redis"
)

// command is a Redis command that is yet to be sent.
type command struct {
	name string
	args []any
}

func cmd(name string, args ...any) command { return command{name, args} }

func (c command) do(conn redis.Conn) (any, error) { return conn.Do(c.name, c.args...) }

func queue(conn redis.Conn, commands ...command) error {
	for _, c := range commands {
		if err := conn.Send(c.name, c.args...); err != nil {
			return err
		}
	}
	return nil
}

// pipeline flushes the commands after any that are queued, and returns a reply for each.
func pipeline(conn redis.Conn, commands ...command) ([]any, error) {
	if err := queue(conn, commands...); err != nil {
		return nil, err
	}
	reply, err := conn.Do("")
	if err == nil {
		err = ReplyError(reply)
	}
	return redis.Values(reply, err)
}

// transaction sends MULTI, the commands and EXEC in one flush, and returns the
// commands' replies. The error is ErrConflict if a watched key changed.
func transaction(conn redis.Conn, commands ...command) ([]any, error) {
	if err := errors.Join(queue(conn, cmd("MULTI")), queue(conn, commands...)); err != nil {
		return nil, err
	}
	replies, err := pipeline(conn, cmd("EXEC"))
	if err != nil {
		return nil, err
	}
	results := replies[len(replies)-1]
	if results == nil {
		return nil, ErrConflict
	}
	return redis.Values(results, nil)
}

// oneByOne sends each command in a round trip of its own, and returns their replies.
func oneByOne(conn redis.Conn, commands ...command) ([]any, error) {
	replies := make([]any, len(commands))
	for i, c := range commands {
		var err error
		if replies[i], err = c.do(conn); err != nil {
			return nil, err
		}
	}
	return replies, nil
}
