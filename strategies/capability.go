package strategies

import (
	"strings"

	"github.com/gomodule/redigo/redis"
)

var (
	setIfEqual    = capability("SET IFEQ", "Redis 8.4 or Valkey 8.1", "SET", "x", "IFEQ", "x")
	delex         = capability("DELEX", "Redis 8.4", "DELEX", "IFEQ", "x")
	delIfEqual    = capability("DELIFEQ", "Valkey 9.0", "DELIFEQ", "x")
	boundedIncr   = capability("INCREX", "Redis 8.8", "INCREX", "BYINT", -1, "LBOUND", 0)
	expireIfUnset = capability("PEXPIRE NX", "Redis 7.0", "PEXPIRE", 1000, "NX")
	functions     = &Capability{Name: "FUNCTION", Since: "Redis 7.0", Try: func(conn redis.Conn, _ string) error {
		_, err := conn.Do("FUNCTION", "LIST", "LIBRARYNAME", "none")
		return err
	}}
)

// capability is detected by a command that leaves a missing key missing, so that trials can share one.
func capability(name, since, trial string, afterKey ...any) *Capability {
	return &Capability{Name: name, Since: since, Try: func(conn redis.Conn, key string) error {
		_, err := conn.Do(trial, append([]any{key}, afterKey...)...)
		return err
	}}
}

// String names the capabilities that would do, each with the versions that have it.
func (n Need) String() string {
	names := make([]string, len(n))
	for i, c := range n {
		names[i] = c.Name + " (" + c.Since + ")"
	}
	return strings.Join(names, " or ")
}

// Requirements words all that the strategy asks of a server.
func (s *Strategy) Requirements() (all []string) {
	for _, need := range s.Needs {
		all = append(all, need.String())
	}
	if s.NeedsReplica {
		all = append(all, "a replica")
	}
	if s.NeedsNodes {
		all = append(all, "three or more nodes")
	}
	return all
}
