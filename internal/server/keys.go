package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"
	"github.com/mna/redisc"
)

const (
	// scanCount keeps each SCAN and UNLINK to about a millisecond of the server's time.
	scanCount = 1000
	// maxSweeps bounds the passes over a cluster whose keys keep moving.
	maxSweeps = 10
)

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// scan gives visit the keys of one node that start with prefix, a page at a time.
func scan(conn redis.Conn, prefix string, visit func(keys []string) error) error {
	pattern := globEscaper.Replace(prefix) + "*"
	for cursor := "0"; ; {
		page, err := redis.Values(conn.Do("SCAN", cursor, "MATCH", pattern, "COUNT", scanCount))
		var keys []string
		if err == nil {
			_, err = redis.Scan(page, &cursor, &keys)
		}
		if err == nil && len(keys) > 0 {
			err = visit(keys)
		}
		if err != nil || cursor == "0" {
			return err
		}
	}
}

func (s *Server) eachKeyPage(prefix string, visit func(conn redis.Conn, keys []string) error) error {
	return s.EachPrimary(func(conn redis.Conn) error {
		return scan(conn, prefix, func(keys []string) error { return visit(conn, keys) })
	})
}

// Keys lists the keys that start with prefix, sorted.
func (s *Server) Keys(prefix string) ([]string, error) {
	var all []string
	err := s.eachKeyPage(prefix, func(_ redis.Conn, keys []string) error {
		all = append(all, keys...)
		return nil
	})
	slices.Sort(all)
	return slices.Compact(all), err // SCAN may return a key twice
}

// KeyCount is the number of keys in the database, whoever wrote them.
func (s *Server) KeyCount() (int, error) {
	total := 0
	err := s.EachPrimary(func(conn redis.Conn) error {
		n, err := redis.Int(conn.Do("DBSIZE"))
		total += n
		return err
	})
	return total, err
}

// DeleteKeys removes the keys that start with prefix, and returns how many there were.
func (s *Server) DeleteKeys(prefix string) (int, error) {
	if prefix == "" && !s.Private {
		return 0, errors.New("refusing to delete every key of a server that is not private")
	}
	if s.cluster != nil {
		return s.deleteClusterKeys(prefix)
	}
	deleted := 0
	err := s.eachKeyPage(prefix, func(conn redis.Conn, keys []string) error {
		n, err := redis.Int(conn.Do("UNLINK", redis.Args{}.AddFlat(keys)...))
		deleted += n
		return err
	})
	return deleted, err
}

// deleteClusterKeys sweeps until it finds nothing, since a key can move to a node already swept.
func (s *Server) deleteClusterKeys(prefix string) (int, error) {
	if err := s.cluster.Refresh(); err != nil {
		return 0, err
	}
	deleted := 0
	for range maxSweeps {
		found := false
		err := s.eachKeyPage(prefix, func(conn redis.Conn, keys []string) error {
			n, err := unlinkBySlot(conn, keys)
			deleted, found = deleted+n, true
			return err
		})
		if err != nil || !found {
			return deleted, err
		}
	}
	return deleted, fmt.Errorf("keys under %q are still there after %d sweeps of the cluster", prefix, maxSweeps)
}

// unlinkBySlot deletes keys from the node that listed them, except any that have just left it.
func unlinkBySlot(conn redis.Conn, keys []string) (int, error) {
	for _, group := range redisc.SplitBySlot(keys...) {
		// Send only queues. ASKING reaches the keys of a slot that is still arriving.
		_ = conn.Send("ASKING")
		_ = conn.Send("UNLINK", redis.Args{}.AddFlat(group)...)
	}
	replies, err := redis.Values(conn.Do(""))
	deleted := 0
	for i := 1; i < len(replies); i += 2 {
		n, refusal := redis.Int(replies[i], nil)
		deleted += n
		if refusal != nil && redisc.ParseRedir(refusal) == nil && !redisc.IsTryAgain(refusal) {
			err = refusal
		}
	}
	return deleted, err
}

// DeleteFunctions removes the function libraries whose names start with
// libraryPrefix, and returns how many there were. A cluster's copies count as one.
func (s *Server) DeleteFunctions(libraryPrefix string) (int, error) {
	if libraryPrefix == "" && !s.Private {
		return 0, errors.New("refusing to delete every function of a server that is not private")
	}
	deleted := map[string]bool{}
	err := s.eachLibrary(libraryPrefix, func(conn redis.Conn, name string) error {
		_, err := conn.Do("FUNCTION", "DELETE", name)
		if err == nil {
			deleted[name] = true
		}
		return err
	})
	return len(deleted), err
}

func (s *Server) eachLibrary(prefix string, visit func(conn redis.Conn, name string) error) error {
	return s.EachPrimary(func(conn redis.Conn) error {
		libraries, err := redis.Values(conn.Do("FUNCTION", "LIST", "LIBRARYNAME", globEscaper.Replace(prefix)+"*"))
		if Unavailable(err) {
			return nil // no functions here, or none for this user
		} else if err != nil {
			return err
		}
		for _, library := range libraries {
			var label, name string
			fields, err := redis.Values(library, nil)
			if err == nil {
				_, err = redis.Scan(fields, &label, &name)
			}
			// The server's own match ignores case.
			if err == nil && strings.HasPrefix(name, prefix) {
				err = visit(conn, name)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
