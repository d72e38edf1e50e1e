package client

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
)

// Site is where one run works: its server, its share of the keys, and its folder.
type Site struct {
	SiteOptions
	Server *server.Server
	RunID  string
	// Prefix starts every key of the run.
	Prefix string
	// FilePrefix starts the name of each file of evidence, where several sites share a folder.
	FilePrefix string
	// OtherKeys is how many keys the server had before the run.
	OtherKeys int
	// ClockAhead is how far the server's clock is ahead of this machine's.
	ClockAhead time.Duration
	evictions  int64
	// canary is a key that only someone else's flush or a restart removes, or empty.
	canary  string
	offered map[string]bool // by command
	memory  memoryWatch
	// padded is set once the server has keys that only keep its table from shrinking.
	padded bool
	// finished is set once nothing more may be written. finishing guards it.
	finished  bool
	finishing sync.RWMutex
}

// SiteOptions say how a run may use its server and its machine.
type SiteOptions struct {
	// Dir is where evidence is saved. If it is empty, none is.
	Dir string
	// AllowEviction goes on although the server may run out of memory.
	AllowEviction bool
	// Buffers is how many bytes of the server's memory the run needs besides its keys.
	Buffers int64
	// Rehearsal makes a script that does not return end the run.
	Rehearsal bool
	// AllowUnrehearsed runs a library's script that could loop, although no private server has tried it.
	AllowUnrehearsed bool
	// Rehearsed names the candidates that have run without trouble on a private server.
	Rehearsed []string
	// OwnsProcess allows a change of GOMAXPROCS, and of the cores that it runs on.
	OwnsProcess bool
}

// NewSite starts a run on a server. It writes nothing to one that it could harm.
func NewSite(target *server.Server, prefix string, options SiteOptions) (*Site, error) {
	s := &Site{SiteOptions: options, Server: target, RunID: server.NewRunID(), offered: map[string]bool{}}
	s.Prefix = prefix + s.RunID + ":"
	if s.guardsMemory() {
		if err := target.RequireRoom(s.Buffers + leastKeyBytes); err != nil {
			return nil, err
		}
	}
	if err := target.RequireTidying(s.Prefix); err != nil {
		return nil, err
	}
	s.OtherKeys, _ = target.KeyCount() // a user who may not count is taken to be alone
	s.evictions, _ = target.Evictions()
	s.markSwept()
	if target.Private { // it is restarted on purpose, and has no other users
		return s, nil
	}
	canary := s.Prefix + "{canary}"
	if _, err := s.do("SET", canary, ""); err == nil {
		s.OtherKeys++
		s.canary = canary
	}
	conn := wire.NewConn(target.Transport(nil), nil)
	defer conn.Close()
	s.ClockAhead = server.ClockAhead(conn)
	return s, nil
}

func (s *Site) do(name string, args ...any) (any, error) {
	conn := wire.NewConn(s.Server.Transport(nil), nil)
	defer conn.Close()
	return conn.Do(name, args...)
}

// Intact is asked before a strategy is accused: a key that the server dropped looks like a lost update.
func (s *Site) Intact() error {
	if now, known := s.Server.Evictions(); known && now > s.evictions {
		return errors.New("the server is out of memory and evicts keys, so nothing on it can be judged")
	}
	if s.canary != "" {
		if exists, err := s.do("EXISTS", s.canary); err == nil && exists == int64(0) {
			return errors.New("this run's keys vanished, as after a FLUSHALL, so nothing can be judged")
		}
	}
	return nil
}

// UnlessFinished does work that may write keys, unless they could no longer be tidied away.
func (s *Site) UnlessFinished(work func()) (done bool) {
	s.finishing.RLock()
	defer s.finishing.RUnlock()
	if !s.finished {
		work()
	}
	return !s.finished
}

// Finish waits for such work, and allows no more.
func (s *Site) Finish() {
	s.finishing.Lock()
	defer s.finishing.Unlock()
	s.finished = true
}

// Key makes a key whose hash tag is name, so that names spread over a cluster.
func (s *Site) Key(name string) string { return s.Prefix + "work:{" + name + "}" }

// Keep saves a piece of evidence under a name made of the parts, and returns its path within Dir.
func (s *Site) Keep(folder string, parts []string, write func(path string) error) (string, error) {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '_'
	}, s.FilePrefix+strings.Join(parts, "-"))
	if err := os.MkdirAll(filepath.Join(s.Dir, folder), 0o755); err != nil {
		return "", err
	}
	return folder + "/" + name, write(filepath.Join(s.Dir, folder, name))
}

// ErrHung is the error of a strategy that does not come back from an operation.
var ErrHung = errors.New("the strategy hangs or loops")

// Busy reports whether an operation failed because a script holds the server up.
func Busy(err error) bool { return wire.ErrorKind(err) == "BUSY" }

// ErrServerLost says that the server is gone or frozen.
var ErrServerLost = errors.New("the server stopped answering")

// ErrKilledScript says that a script never returned and was killed.
var ErrKilledScript = errors.New("a script never returned, and was killed")

// ErrStuck ends a rehearsal.
var ErrStuck = errors.New("a script never returned")

// Diagnose is for a connection that broke by itself, or a Busy server. What was stored may be
// gone, so nothing can be judged: it returns ErrKilledScript, or an error that ends the run.
func (s *Site) Diagnose(cause error) error {
	if errors.Is(cause, wire.ErrReplyTooLarge) {
		return wire.ErrReplyTooLarge
	}
	err := s.Server.Ping()
	switch kind := wire.ErrorKind(err); {
	case err == nil:
		return fmt.Errorf("lost the connection to the server: %w", cause)
	case kind == "BUSY" && s.Rehearsal:
		return ErrStuck
	case kind == "BUSY" && s.Server.Private:
		if err := s.Server.KillScript(); err != nil {
			return err
		}
		return ErrKilledScript
	case kind == "BUSY":
		return errors.New("the server is stuck in a script that does not return; SCRIPT KILL is left to its owner")
	}
	return fmt.Errorf("%w: %w", ErrServerLost, err)
}

// PrivateOnly is why a hazard that disturbs a server is skipped on the user's own.
const PrivateOnly = "needs a private server: it would disturb yours"
