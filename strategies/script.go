package strategies

import (
	"crypto/sha1"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/gomodule/redigo/redis"
)

//go:embed lua/*.lua
var luaFiles embed.FS

// NewScript names a piece of Lua and works out its SHA.
func NewScript(name, source string) Script {
	sum := sha1.Sum([]byte(source))
	return Script{Name: name, Source: source, SHA: hex.EncodeToString(sum[:])}
}

func embedded(name string) Script {
	source, err := luaFiles.ReadFile("lua/" + name)
	if err != nil {
		panic(err)
	}
	return NewScript(name, string(source))
}

// EvalSHA runs the script. The arguments are EVALSHA's own: the SHA, the number
// of keys, the keys and the rest.
//
// A server that has forgotten the script gets it by EVAL, which also caches it.
// Unlike SCRIPT LOAD, that reaches the node that owns the keys, and leaves no
// gap in which the cache could be emptied again.
func (s *Script) EvalSHA(conn redis.Conn, args ...any) (any, error) {
	reply, err := conn.Do("EVALSHA", args...)
	if answer, ok := errors.AsType[redis.Error](err); ok && strings.HasPrefix(string(answer), "NOSCRIPT ") {
		return conn.Do("EVAL", append([]any{s.Source}, args[1:]...)...)
	}
	return reply, err
}

// Load puts the script in the server's cache.
func (s *Script) Load(conn redis.Conn) error {
	if _, err := conn.Do("SCRIPT", "LOAD", s.Source); err != nil {
		return fmt.Errorf("loading %s: %w", s.Name, err)
	}
	return nil
}

// loadAll is the Strategy.Load of a strategy with these scripts.
func loadAll(scripts []Script) func(conn redis.Conn, namespace string) error {
	return func(conn redis.Conn, _ string) error {
		for _, script := range scripts {
			if err := script.Load(conn); err != nil {
				return err
			}
		}
		return nil
	}
}
