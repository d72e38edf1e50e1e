package clock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gomodule/redigo/redis"
	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
)

// Scripts is the Lua that one strategy has given one server, each piece with a copy that runs on a virtual clock.
// Many schedules use it at once.
type Scripts struct {
	server *server.Server
	// before7 is set for a server that lacks PEXPIRETIME and stream ids of the form ms-*.
	before7 bool

	mutex sync.RWMutex
	// known has each script under its SHA and under its source.
	known        map[string]*script
	hasFunctions bool
}

// script is a clocked copy.
type script struct {
	// verb and code call it: by SHA where the server would load it, and otherwise whole, so that the server says why not.
	verb string
	code any
}

// Load prepares a server for a strategy, and sees what Lua that takes. The key is one that may be asked about.
func Load(target *server.Server, key string, declared []strategies.Script, load func(redis.Conn) error) (*Scripts, error) {
	s := &Scripts{server: target, known: map[string]*script{}}
	conn := wire.NewConn(target.Transport(nil), nil)
	defer conn.Close()
	_, err := conn.Do("PEXPIRETIME", key)
	_, s.before7 = errors.AsType[redis.Error](err)
	if err != nil && !s.before7 {
		return nil, err
	}
	var seen []wire.Command
	if err := target.EachPrimary(func(conn redis.Conn) error { return load(watched{Conn: conn, seen: &seen}) }); err != nil {
		return nil, err
	}
	for _, piece := range declared {
		if !isLibrary(piece.Source) {
			seen = append(seen, wire.Command{Name: "SCRIPT", Args: []any{"LOAD", piece.Source}})
		}
	}
	for _, sent := range seen {
		if _, err := s.learn(sent); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// watched is a connection that notes what is sent on it.
type watched struct {
	redis.Conn
	seen *[]wire.Command
}

func (w watched) Do(name string, args ...any) (any, error) {
	*w.seen = append(*w.seen, wire.Command{Name: name, Args: slices.Clone(args)})
	return w.Conn.Do(name, args...)
}

func (w watched) Send(name string, args ...any) error {
	*w.seen = append(*w.seen, wire.Command{Name: name, Args: slices.Clone(args)})
	return w.Conn.Send(name, args...)
}

// learn makes a clocked copy of what a SCRIPT LOAD or FUNCTION LOAD carries, and passes over any other command.
func (s *Scripts) learn(sent wire.Command) (*script, error) {
	if len(sent.Args) < 2 || !strings.EqualFold(wire.Text(sent.Args[0]), "LOAD") {
		return nil, nil
	}
	switch source := wire.Text(sent.Args[len(sent.Args)-1]); {
	case sent.Is("SCRIPT"):
		return s.add(source)
	case sent.Is("FUNCTION") && isLibrary(source):
		return nil, s.addLibrary(source)
	}
	return nil, nil
}

func (s *Scripts) find(shaOrSource string) *script {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.known[shaOrSource]
}

func (s *Scripts) add(source string) (*script, error) {
	if known := s.find(source); known != nil {
		return known, nil
	}
	clocked := strategies.NewScript("a script on the virtual clock", clockedScript(source, s.before7))
	added := &script{verb: "EVALSHA", code: clocked.SHA}
	err := s.server.EachPrimary(clocked.Load)
	if _, refused := errors.AsType[redis.Error](err); refused {
		added = &script{verb: "EVAL", code: clocked.Source}
	} else if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	added = cmp.Or(s.known[source], added)
	s.known[source], s.known[strategies.NewScript("", source).SHA] = added, added
	return added, nil
}

func (s *Scripts) addLibrary(source string) error {
	err := s.server.EachPrimary(func(conn redis.Conn) error {
		_, err := conn.Do("FUNCTION", "LOAD", "REPLACE", clockedLibrary(source))
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot put a function library on the virtual clock: %w", err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.hasFunctions = true
	return nil
}

func (s *Scripts) knowsFunctions() bool {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.hasFunctions
}

func (s *Scripts) deadlineQuery(key string) wire.Command {
	if s.before7 {
		return wire.Command{Name: "EVAL", Args: []any{deadlineScript, 1, key}}
	}
	return wire.Command{Name: "PEXPIRETIME", Args: []any{key}}
}

func (c *Clock) learn(sent wire.Command) error {
	loaded, err := c.scripts.learn(sent)
	if loaded != nil && c.flushed {
		c.reloaded = append(c.reloaded, loaded)
	}
	return err
}

// noSHA belongs to no script, so the server answers it with its own NOSCRIPT, inside a transaction too.
const noSHA = "0000000000000000000000000000000000000000"

// rewriteCode calls the clocked copy of a script or function, with what its prelude needs as further arguments.
func (c *Clock) rewriteCode(sent wire.Command, runs command.Code) (wire.Command, answer, error) {
	code := wire.Text(sent.Args[0])
	call := wire.Command{Name: sent.Name, Args: append(make([]any, 0, len(sent.Args)+3), sent.Args...)}
	var (
		found *script
		err   error
	)
	switch runs {
	case command.Function:
		if !c.scripts.knowsFunctions() {
			c.Beyond = "the function " + code + ", which the strategy did not load itself"
			return sent, answer{}, nil
		}
		call.Args[0] = code + clockedSuffix
	case command.ScriptSource:
		if found, err = c.scripts.add(code); err != nil {
			return sent, answer{}, err
		}
		if c.flushed {
			c.reloaded = append(c.reloaded, found)
		}
	default:
		found = c.scripts.find(strings.ToLower(code))
		if found == nil || c.flushed && !slices.Contains(c.reloaded, found) {
			call.Args[0] = noSHA
			return call, answer{}, nil
		}
	}
	if found != nil {
		call.Name, call.Args[0] = found.verb, found.code
		if command.Lookup(sent.Name).ReadOnly {
			call.Name += "_RO"
		}
	}
	if micros := c.Now().UnixMicro() + c.micros; c.real {
		c.extra[1] = -micros
	} else if c.extra[1] != micros {
		c.extra[1] = micros
	}
	call.Args = append(call.Args, c.extra[:]...)
	return call, answer{report: true}, nil
}

// Loops reports whether an operation failed because the prelude stopped a script.
func Loops(err error) bool { return err != nil && strings.Contains(err.Error(), loopMessage) }

// readReport notes what the prelude saw, and returns the script's own reply.
func (c *Clock) readReport(reply []any) any {
	for _, item := range reply[1:] {
		if deadline, is := item.(int64); is {
			c.noteDeadline(deadline)
			continue
		}
		if call, is := item.([]any); is {
			c.calls = append(c.calls, Call{Reply: call[0], Words: lo.Map(call[1:], func(word any, _ int) string { return wire.Text(word) })})
			continue
		}
		switch text := wire.Text(item); text[0] {
		case 'k':
			c.noteKey(text[1:])
		case 'h':
			c.noteHash(text[1:])
		case 'b':
			c.Beyond = text[1:]
		case 't':
			c.Read = true
			c.tickTIME()
		case 'i':
			c.Read, c.hasGroups = true, true
		case 'r':
			c.Read = true
		}
	}
	return reply[0]
}
