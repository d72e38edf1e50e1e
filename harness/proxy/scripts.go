package proxy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
)

// mostScripts bounds what a library can add to a server's script cache, which cannot be tidied.
const mostScripts = 1000

// scripts is the Lua that the library has shown the proxy.
type scripts struct {
	mutex sync.RWMutex
	// known has each script under its SHA and under its source.
	known map[string]*script
	// libraries are the function libraries, with their guards, under their own names.
	libraries []strategies.Script
	// sent lists what the server of each namespace has been given.
	sent map[string][]strategies.Script
}

// script is one of the library's, with what a private server and the user's own run in its place.
type script struct {
	sha            string
	private, guest recipe.Confined
	couldLoop      bool
	triedPrivately atomic.Bool
}

func (s *script) form(private bool) recipe.Confined {
	if private {
		return s.private
	}
	return s.guest
}

// codeName is the same for every call of one script or function.
func codeName(call words) string {
	if command.Lookup(call[0]).Runs == command.ScriptSource {
		return strategies.NewScript("", call[1]).SHA
	}
	return strings.ToLower(call[1])
}

func (s *scripts) find(sha string) *script {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if found := s.known[strings.ToLower(sha)]; found != nil && strings.EqualFold(found.sha, sha) {
		return found
	}
	return nil
}

func (s *scripts) add(source string) (*script, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if known := s.known[source]; known != nil {
		return known, nil
	}
	count := len(s.known) / 2
	if count == mostScripts {
		return nil, fmt.Errorf("it has sent more than %d different scripts: pass values to a script as arguments, not in its text", mostScripts)
	}
	own := strategies.NewScript(fmt.Sprintf("script%d.lua", count+1), source)
	added := &script{sha: own.SHA, private: recipe.Confine(own, true), guest: recipe.Confine(own, false), couldLoop: recipe.CouldLoop(source)}
	if s.known == nil {
		s.known = map[string]*script{}
	}
	s.known[source], s.known[own.SHA] = added, added
	return added, nil
}

var libraryName = regexp.MustCompile(`^#!\S+ .*\bname=(\w+)`)

// addLibrary answers FUNCTION LOAD.
func (s *scripts) addLibrary(source string) any {
	match := libraryName.FindStringSubmatch(source)
	if match == nil {
		return redis.Error("ERR Missing library metadata")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.libraries = slices.DeleteFunc(s.libraries, func(l strategies.Script) bool { return l.Name == match[1] })
	s.libraries = append(s.libraries, strategies.NewScript(match[1], recipe.ConfineLibrary(source)))
	return []byte(match[1])
}

func (s *scripts) unsentLibraries(namespace string) []strategies.Script {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return slices.DeleteFunc(slices.Clone(s.libraries), func(l strategies.Script) bool { return slices.Contains(s.sent[namespace], l) })
}

func (s *scripts) sentIn(namespace string) []strategies.Script {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return slices.Clone(s.sent[namespace])
}

func (s *scripts) wasSent(namespace string, piece strategies.Script) bool {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return slices.Contains(s.sent[namespace], piece)
}

func (s *scripts) markSent(namespace string, pieces []strategies.Script) {
	for _, piece := range pieces {
		s.mutex.Lock()
		if s.sent == nil {
			s.sent = map[string][]strategies.Script{}
		}
		if !slices.Contains(s.sent[namespace], piece) {
			s.sent[namespace] = append(s.sent[namespace], piece)
		}
		s.mutex.Unlock()
	}
}

// load gives a server again what it has been given before. One that it rejects has shown that to the library already.
func (s *scripts) load(conn redis.Conn, namespace string) error {
	for _, piece := range s.sentIn(namespace) {
		if libraryName.MatchString(piece.Source) {
			_ = conn.Send("FUNCTION", "LOAD", "REPLACE", piece.Source) // it only queues
		} else {
			_ = conn.Send("SCRIPT", "LOAD", piece.Source)
		}
	}
	_, err := conn.Do("")
	return err
}
