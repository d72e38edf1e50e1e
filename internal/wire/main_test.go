package wire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"
	"go.uber.org/goleak"

	"github.com/atombench/atombench/internal/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func over(t testing.TB, transport wire.Transport, meter *wire.Meter) *wire.Conn {
	conn := wire.NewConn(transport, meter)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// flush sends commands, each given as words, in one flush.
func flush(conn redis.Conn, commands ...string) ([]any, error) {
	for _, command := range commands {
		words := strings.Fields(command)
		if err := conn.Send(words[0], redis.Args{}.AddFlat(words[1:])...); err != nil {
			return nil, err
		}
	}
	return redis.Values(conn.Do(""))
}

// show writes replies compactly: an error by its first word.
func show(reply any) string {
	switch reply := reply.(type) {
	case nil:
		return "nil"
	case []byte:
		return string(reply)
	case error:
		return wire.ErrorKind(reply)
	case []any:
		parts := make([]string, len(reply))
		for i, part := range reply {
			parts[i] = show(part)
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return fmt.Sprint(reply)
}

func expect(t *testing.T, conn redis.Conn, want string, commands ...string) {
	t.Helper()
	replies, err := flush(conn, commands...)
	if got := show(replies); err != nil || got != "["+want+"]" {
		t.Fatalf("%q gave %s, %v; want [%s]", commands, got, err, want)
	}
}
