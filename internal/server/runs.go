package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
)

const (
	namespacePrefix = "atombench_"
	// A run id is "r", ten random characters and six hex digits of their checksum.
	runIDRandom = 11
	runIDLength = runIDRandom + 6

	heartbeatInterval = 200 * time.Millisecond
	// heartbeatPatience is how long a heartbeat must stand still for its run to count as dead.
	heartbeatPatience = 2 * time.Second
)

// NewRunID names a run. Its keys start with <prefix><id>: and its function
// libraries with Namespace(id) and "_". The id ends in a checksum, so that a
// user's key is not taken for a run's just because it has the same shape.
func NewRunID() string {
	return withChecksum("r" + strings.ToLower(rand.Text()[:runIDRandom-1]))
}

func withChecksum(random string) string {
	return fmt.Sprintf("%s%06x", random, crc32.ChecksumIEEE([]byte(random))>>8)
}

// runIDOf returns the id in a name of the form <prefix><id><separator>...
func runIDOf(name, prefix string, separator byte) (string, bool) {
	rest, ok := strings.CutPrefix(name, prefix)
	if !ok || len(rest) <= runIDLength || rest[0] != 'r' || rest[runIDLength] != separator {
		return "", false
	}
	id := rest[:runIDLength]
	return id, id == withChecksum(id[:runIDRandom])
}

// Namespace is what the names of a run's function libraries start with.
func Namespace(runID string) string { return namespacePrefix + runID }

func heartbeatKey(prefix, runID string) string { return prefix + runID + ":{alive}" }

// Heartbeat keeps a key of the run changing until stop is called, which tells
// Runs that it is still going. Call it before the run writes anything, and stop
// it before deleting the run's keys. It does nothing on a private server.
func (s *Server) Heartbeat(prefix, runID string) (stop func()) {
	if s.Private {
		return func() {}
	}
	conn := wire.NewConn(s.Transport(nil), nil)
	// A server that refuses a beat refuses the run's own writes too, and they report it.
	beat := func() (pause time.Duration) {
		if _, err := conn.Do("SET", heartbeatKey(prefix, runID), time.Now().UnixNano()); wire.ErrorKind(err) == "timeout" {
			return 3 * wire.Timeout // the run is about to end, and stop should not have another beat to wait for
		}
		return heartbeatInterval
	}
	pause := beat()
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		defer conn.Close()
		for {
			select {
			case <-stopped:
				return
			case <-time.After(pause):
				pause = beat()
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		beating.Wait()
	})
}

// DeleteRun removes a run's function libraries and keys, and counts them. The keys
// go last, so that a removal that is cut short can still be found by Runs.
func (s *Server) DeleteRun(prefix, runID string) (keys, libraries int, err error) {
	libraries, libraryErr := s.DeleteFunctions(Namespace(runID))
	if wire.ErrorKind(libraryErr) == "timeout" {
		return 0, libraries, libraryErr
	}
	keys, err = s.DeleteKeys(prefix + runID + ":")
	return keys, libraries, cmp.Or(err, libraryErr)
}

// RunState is what can be told about a run from its traces.
type RunState int

const (
	// Dead runs have keys under the prefix and no heartbeat.
	Dead RunState = iota
	// Going runs have a heartbeat.
	Going
	// Elsewhere runs have functions, which the whole server shares, but no key under
	// the prefix. They may be going under another prefix or in another database.
	Elsewhere
)

// Run is a run that has keys or functions on a server.
type Run struct {
	ID    string
	State RunState
}

// Runs finds the runs that have keys under prefix, or functions.
func (s *Server) Runs(prefix string) ([]Run, error) {
	states := map[string]RunState{}
	err := s.eachLibrary(namespacePrefix, func(_ redis.Conn, name string) error {
		if id, ok := runIDOf(name+"_", namespacePrefix, '_'); ok {
			states[id] = Elsewhere
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = s.eachKeyPage(prefix, func(_ redis.Conn, keys []string) error {
		for _, key := range keys {
			if id, ok := runIDOf(key, prefix, ':'); ok {
				states[id] = Dead
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var runs []Run
	for _, id := range slices.Sorted(maps.Keys(states)) {
		runs = append(runs, Run{id, states[id]})
	}
	return runs, s.markGoing(prefix, runs)
}

// markGoing watches the heartbeats until each has changed or patience runs out.
func (s *Server) markGoing(prefix string, runs []Run) error {
	conn := wire.NewConn(s.Transport(nil), nil)
	defer conn.Close()
	first := map[string]string{}
	for deadline := time.Now().Add(heartbeatPatience); ; time.Sleep(heartbeatInterval) {
		last, undecided := time.Now().After(deadline), false
		for i, run := range runs {
			if run.State != Dead {
				continue
			}
			reply, err := conn.Do("GET", heartbeatKey(prefix, run.ID))
			if err != nil {
				return err
			}
			beat, _ := reply.([]byte)
			if before, seen := first[run.ID]; seen && before != string(beat) {
				runs[i].State = Going
			} else if beat != nil {
				first[run.ID], undecided = string(beat), true
			}
		}
		if last || !undecided {
			return nil
		}
	}
}

// DefaultPrefix starts every key unless the user picks another.
const DefaultPrefix = "atombench:"

// CheckPrefix refuses a prefix that would take over the keys' hash tags.
func CheckPrefix(prefix string) error {
	if strings.ContainsAny(prefix, "{}") {
		return errors.New("Server.Prefix cannot hold { or }: they would put every key in one cluster slot")
	}
	return nil
}
