package clock

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
)

// The server measures how long a stream's entry has been pending on its own clock, and takes no time in the future.
// So each virtual millisecond is written as idleScale real ones. What really goes by between two waits is then too little to count.
const (
	idleScale = 10_000
	// longestIdle, in virtual milliseconds, stays after 1970 when it is scaled.
	longestIdle = int64(45 * time.Hour / time.Millisecond)
)

// scaleIdle rewrites a command's least idle time in place.
func (c *Clock) scaleIdle(sent wire.Command, timing command.Timing) {
	args := sent.Args
	c.Read, c.hasGroups = true, true
	if c.real || timing.Place >= len(args) {
		return
	}
	least, given := integer(args[timing.Place])
	given = given && (timing.After == "" || strings.EqualFold(wire.Text(args[timing.Place-1]), timing.After))
	if given && least > longestIdle || slices.ContainsFunc(args[timing.Place+1:], func(arg any) bool { return command.IsIdleOption(wire.Text(arg)) }) {
		c.Beyond = strings.ToUpper(sent.Name)
	} else if given {
		args[timing.Place] = least * idleScale
	}
}

// CannotAge reports whether there are pending entries that this clock could not make so old. Code may compare idle times by itself, where no command shows it.
func (c *Clock) CannotAge(idle time.Duration) bool {
	return c.hasGroups && !c.real && idle.Milliseconds() >= longestIdle
}

// unscaleIdle rewrites the idle times in a list of pending entries, each of which is an id, a consumer, that time and a count.
func unscaleIdle(entries []any) {
	for _, entry := range entries {
		if fields, _ := entry.([]any); len(fields) == 4 {
			if idle, is := fields[2].(int64); is {
				fields[2] = idle / idleScale
			}
		}
	}
}

// ageEntries adds to the idle time of all that is pending in a key, if it is a stream.
func ageEntries(conn redis.Conn, key string, d time.Duration) error {
	const all = 1 << 30
	groups, err := redis.Values(conn.Do("XINFO", "GROUPS", key))
	if _, noStream := errors.AsType[redis.Error](err); noStream {
		return nil
	}
	for _, group := range groups {
		name := group.([]any)[1]
		entries, err := redis.Values(conn.Do("XPENDING", key, name, "-", "+", all))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			fields := entry.([]any)
			idle := min(fields[2].(int64)/idleScale+d.Milliseconds(), longestIdle)
			_ = conn.Send("XCLAIM", key, name, fields[1], 0, fields[0], "IDLE", idle*idleScale, "JUSTID") // it only queues
		}
		if _, err := conn.Do(""); err != nil {
			return err
		}
	}
	return err
}
