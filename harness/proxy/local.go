package proxy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"
)

// local returns how to answer a command that the proxy answers itself, and otherwise nil. These are the ones
// that a library sends at times of its own choosing, as when it connects, so they can be no part of a schedule.
func (s *socket) local(c words) func() any {
	constant := func(reply any) func() any { return func() any { return reply } }
	sub := ""
	if len(c) > 1 && len(c[1]) < 30 {
		sub = strings.ToUpper(c[1])
	}
	switch name := c[0]; {
	case name == "PING" && len(c) == 1:
		return constant("PONG")
	case (name == "PING" || name == "ECHO") && len(c) == 2:
		return constant([]byte(c[1]))
	case name == "HELLO":
		return func() any { return s.hello(sub) }
	case name == "INFO":
		return s.info
	case name == "AUTH", name == "READONLY", name == "READWRITE", name == "SELECT" && sub == "0":
		return constant("OK")
	case name == "CLIENT":
		return s.client(sub)
	case name == "CLUSTER":
		return constant(redis.Error("ERR This instance has cluster support disabled"))
	case name == "COMMAND", name == "FUNCTION" && sub == "LIST", name == "MODULE" && sub == "LIST", name == "CONFIG" && sub == "GET":
		return constant([]any{})
	case name == "FUNCTION" && sub == "LOAD" && len(c) > 2:
		return func() any { return s.proxy.scripts.addLibrary(c[len(c)-1]) }
	case name == "SCRIPT" && sub == "LOAD" && len(c) == 3:
		return func() any { return s.loadScript(c[2]) }
	case name == "SCRIPT" && sub == "EXISTS":
		return func() any { return s.scriptsExist(c[2:]) }
	case (name == "EVALSHA" || name == "EVALSHA_RO") && len(c) > 1 && s.proxy.scripts.find(c[1]) == nil:
		return constant(redis.Error("NOSCRIPT No matching script. Please use EVAL."))
	}
	return nil
}

// version is the server's. Valkey, too, says that it is Redis 7.2.
func (s *socket) version() string {
	target := s.tenant.Load().client.Site().Server
	if target.Name == "valkey" {
		return "7.2.4"
	}
	return cmp.Or(target.Version, "6.2.0")
}

func (s *socket) hello(protocol string) any {
	if protocol != "" && protocol != "2" && protocol != "3" {
		return redis.Error("NOPROTO unsupported protocol version")
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	s.resp3 = protocol == "3" || protocol == "" && s.resp3
	number := int64(2)
	if s.resp3 {
		number = 3
	}
	return []any{
		[]byte("server"), []byte("redis"), []byte("version"), []byte(s.version()), []byte("proto"), number, []byte("id"), int64(s.number),
		[]byte("mode"), []byte("standalone"), []byte("role"), []byte("master"), []byte("modules"), []any{},
	}
}

func (s *socket) info() any {
	return fmt.Appendf(nil, "# Server\r\nredis_version:%s\r\nredis_mode:standalone\r\n\r\n# Memory\r\nmaxmemory_policy:noeviction\r\n\r\n"+
		"# Persistence\r\nloading:0\r\n\r\n# Replication\r\nrole:master\r\nconnected_slaves:0\r\n\r\n# Cluster\r\ncluster_enabled:0\r\n", s.version())
}

func (s *socket) client(sub string) func() any {
	// These would act on other connections, or leave commands unanswered, so they are left for the rules to refuse.
	if slices.Contains([]string{"KILL", "PAUSE", "UNPAUSE", "UNBLOCK", "REPLY"}, sub) {
		return nil
	}
	return func() any {
		switch sub {
		case "SETNAME", "SETINFO", "NO-EVICT", "NO-TOUCH", "CAPA":
			return "OK"
		case "ID":
			return int64(s.number)
		case "GETNAME":
			return nil
		case "TRACKING", "CACHING":
			return redis.Error("ERR atombench sends no invalidations: turn client-side caching off")
		}
		return redis.Error("ERR unknown subcommand '" + sub + "'")
	}
}

func (s *socket) loadScript(source string) any {
	added, err := s.proxy.scripts.add(source)
	if err != nil {
		s.proxy.fail(err)
		return clientGone
	}
	s.loaded.Store(added, true)
	return []byte(added.sha)
}

func (s *socket) scriptsExist(shas []string) any {
	exist := make([]any, len(shas))
	for i, sha := range shas {
		exist[i] = int64(0)
		if s.proxy.scripts.find(sha) != nil {
			exist[i] = int64(1)
		}
	}
	return exist
}
