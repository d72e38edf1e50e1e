package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"
)

// Forbidden reports whether a reply says that the server does not know the
// command, as when it is disabled or renamed, or that this user may not run it.
func Forbidden(err error) bool {
	reply, replied := errors.AsType[redis.Error](err)
	text := strings.ToLower(string(reply))
	return replied && (strings.HasPrefix(text, "err unknown command") || strings.HasPrefix(text, "noperm") && strings.Contains(text, "to run the"))
}

// Offers finds out, without running it, whether this user can run a command.
// The server checks one as it queues it, and the transaction is then dropped.
// key stands for every argument. In doubt the answer is yes.
func (s *Server) Offers(command, key string) (bool, error) {
	const mostRequiredArgs = 4
	conn := s.dial(s.Addr)
	defer conn.Close()
	_, err := conn.Do("MULTI")
	switch {
	case Unavailable(err):
		described, _ := redis.Values(conn.Do("COMMAND", "INFO", command))
		return command != "MULTI" && (len(described) != 1 || described[0] != nil), nil
	case err != nil:
		return false, err
	}
	// Permissions are only checked once the number of arguments is right.
	for n := 0; n <= mostRequiredArgs; n++ {
		_, err = conn.Do(command, slices.Repeat([]any{key}, n)...)
		if err == nil || !strings.Contains(err.Error(), "wrong number of arguments") {
			break
		}
	}
	if _, replied := errors.AsType[redis.Error](err); err != nil && !replied {
		return false, err
	}
	return !Forbidden(err), nil
}

// RequireTidying returns an error unless keys that start with prefix could be found and removed again.
func (s *Server) RequireTidying(prefix string) error {
	return s.EachPrimary(func(conn redis.Conn) error {
		for _, trial := range [][]any{{"SCAN", 0, "MATCH", globEscaper.Replace(prefix) + "*", "COUNT", 1}, {"UNLINK", prefix + "{absent}"}} {
			switch _, err := conn.Do(trial[0].(string), trial[1:]...); {
			case !Unavailable(err):
			case trial[0] == "UNLINK" && !Forbidden(err) && strings.Contains(err.Error(), "key"):
				return errors.New("this user may not write keys that start with the prefix: choose another Server.Prefix")
			default:
				return fmt.Errorf("the server refuses %s, so what is written could not be removed again: allow it, or use another server (%w)", trial[0], err)
			}
		}
		return nil
	})
}
