package server

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
)

// CPU is the processor time that the server, or all primaries together, has used.
// It reports false if the server will not say.
func (s *Server) CPU() (time.Duration, bool) {
	seconds, ok := s.sumInfo("cpu", "used_cpu_user", "used_cpu_sys")
	return time.Duration(seconds * float64(time.Second)), ok
}

// Commands is how many the server has run, those inside scripts included. It reports false if the server will not say.
func (s *Server) Commands() (int64, bool) {
	commands, ok := s.sumInfo("stats", "total_commands_processed")
	return int64(commands), ok
}

// Evictions is how many keys the server has ever dropped for lack of memory. If it
// rises during a run, a lost update may be no fault of a strategy. It reports false
// if the server will not say.
func (s *Server) Evictions() (int64, bool) {
	evicted, ok := s.sumInfo("stats", "evicted_keys")
	return int64(evicted), ok
}

// sumInfo adds up fields of an INFO section over the primaries.
func (s *Server) sumInfo(section string, fields ...string) (float64, bool) {
	if !s.hasInfo {
		return 0, false
	}
	var sum float64
	err := s.EachPrimary(func(conn redis.Conn) error {
		facts, err := readInfo(conn, "INFO", section)
		for _, field := range fields {
			value, missing := strconv.ParseFloat(facts[field], 64)
			sum, err = sum+value, cmp.Or(err, missing)
		}
		return err
	})
	if err != nil {
		return 0, false
	}
	return sum, true
}

// readInfo reads a reply of "name:value" lines.
func readInfo(conn redis.Conn, command, section string) (map[string]string, error) {
	text, err := redis.String(conn.Do(command, section))
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields, err
}
