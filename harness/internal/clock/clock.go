// Package clock gives each schedule a time of its own on a real server, exact to the millisecond.
//
// The virtual clock runs years ahead of the real one, so the server never expires
// a key by itself. Expiries are sent as absolute virtual times, reads of the time
// are answered from here, and passing time deletes the keys that are due and
// touches no other. Scripts and functions do the same through a prelude.
package clock

import (
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
)

// Epoch is where virtual time starts: late in a second, so that rounding to one shows, and on no round minute.
var Epoch = aheadOfRealTime(time.UnixMilli(2_100_001_234_900))

// aheadOfRealTime moves by whole weeks, which keeps the place within every usual window.
func aheadOfRealTime(t time.Time) time.Time {
	const week = 7 * 24 * time.Hour
	for time.Until(t) < 50*week {
		t = t.Add(500 * week)
	}
	return t
}

// Clock is the time of one schedule, whose keys all contain one name.
type Clock struct {
	scripts *Scripts
	key     string
	// start is when the schedule began. On the real clock nothing is rewritten, and waits are real.
	start time.Time
	real  bool
	// passed is the virtual time since then, and micros the part of a millisecond that reads of TIME have used up.
	passed time.Duration
	micros int64
	// behind is how far RepeatTIME has moved the answer to TIME.
	behind time.Duration
	// extra are the prelude's arguments. The first is how many commands a script may send before it is taken to loop,
	// which is negative for a trace. Then come the time in microseconds, which is negative on the real clock, and the key.
	extra [3]any
	calls []Call

	// Keys are those that commands have named, and hashes those of them with a field that expires.
	Keys   []string
	hashes []string
	// hasGroups is set once a stream may have entries pending.
	hasGroups bool
	// Deadlines are the expiries set and not yet reached, in milliseconds since 1970 and in order. Some may be void by now.
	Deadlines []int64
	// Read is set once a command has asked for the time, or the time left.
	Read bool
	// Beyond names a command whose time this clock cannot move, once one was sent.
	Beyond string

	// flushed is set once the script cache has been emptied for this schedule, and reloaded is what was sent since.
	flushed  bool
	reloaded []*script
	outgoing []wire.Command
}

// Options describe a schedule's clock.
type Options struct {
	Key  string
	Real bool
	// Entries is how many things a script may have reason to loop over.
	Entries int64
	// Trace asks scripts which commands they send.
	Trace bool
}

// Call is a command that a script sent, with its reply.
type Call struct {
	Words []string
	Reply any
}

// MostTraced is how many of one script's commands are traced, and how many words of each.
const MostTraced = 12

// TakeCalls returns what scripts have sent since it was last called.
func (c *Clock) TakeCalls() []Call {
	calls := c.calls
	c.calls = nil
	return calls
}

// New starts a clock.
func New(scripts *Scripts, options Options) *Clock {
	// A loop must be stopped soon, since many schedules may run into it at once.
	const usualCalls = 5000
	c := &Clock{scripts: scripts, key: options.Key, start: Epoch, real: options.Real}
	mostCalls := usualCalls + 4*options.Entries
	if options.Trace {
		mostCalls = -mostCalls
	}
	c.extra[0], c.extra[2] = mostCalls, c.key
	if c.real {
		c.start = time.Now()
	}
	return c
}

// Start is the time at which the schedule began.
func (c *Clock) Start() time.Time { return c.start }

// Elapsed is the time since then.
func (c *Clock) Elapsed() time.Duration {
	if c.real {
		return time.Since(c.start)
	}
	return c.passed
}

// Now is the time that a client reads. All clients read the same one until time passes, as can happen on many machines.
func (c *Clock) Now() time.Time { return c.start.Add(c.Elapsed()) }

func (c *Clock) nowMS() int64 { return c.Now().UnixMilli() }

// tickTIME makes the server's next TIME a microsecond later, since one server never gives two scripts the same.
func (c *Clock) tickTIME() { c.micros = min(c.micros+1, 999) }

// NextTIME is what the next read of TIME will show, since the start.
func (c *Clock) NextTIME() time.Duration {
	return c.Elapsed() + c.behind + time.Duration(c.micros)*time.Microsecond
}

// RepeatTIME has TIME show an earlier reading once more, until ResumeTIME. A script sees only its part of a millisecond.
func (c *Clock) RepeatTIME(reading time.Duration) {
	c.behind, c.micros = reading.Truncate(time.Millisecond)-c.passed, (reading % time.Millisecond).Microseconds()
}

// ResumeTIME has it follow the clock again.
func (c *Clock) ResumeTIME() { c.behind = 0 }

// OutOfMicroseconds reports whether time must pass for TIME to go on rising.
func (c *Clock) OutOfMicroseconds() bool { return c.micros > 900 && !c.real }

// MoveTo goes on with another server, whose script cache starts out empty.
func (c *Clock) MoveTo(scripts *Scripts) {
	c.scripts = scripts
	c.FlushScripts()
}

// FlushScripts empties the script cache, as far as this schedule can tell.
func (c *Clock) FlushScripts() { c.flushed, c.reloaded = true, nil }

func (c *Clock) owns(key string) bool { return strings.Contains(key, c.key) }

func (c *Clock) noteKey(key string) {
	if c.owns(key) && !slices.Contains(c.Keys, key) {
		c.Keys = append(c.Keys, key)
	}
}

func (c *Clock) noteHash(key string) {
	if !slices.Contains(c.hashes, key) {
		c.hashes = append(c.hashes, key)
	}
}

func (c *Clock) noteDeadline(ms int64) {
	if i, known := slices.BinarySearch(c.Deadlines, ms); !known && ms >= c.nowMS() {
		c.Deadlines = slices.Insert(c.Deadlines, i, ms)
	}
}

// Pass lets time go by. As on a server, a key lasts throughout the millisecond of its deadline.
func (c *Clock) Pass(transport wire.Transport, d time.Duration) error {
	if c.real {
		time.Sleep(d)
	}
	c.passed, c.micros = c.passed+d, 0
	for i := 0; i < len(c.Keys) && c.hasGroups && !c.real; i++ {
		if err := ageEntries(wire.NewConn(transport, nil), c.Keys[i], d); err != nil {
			return err
		}
	}
	reached, _ := slices.BinarySearch(c.Deadlines, c.nowMS())
	c.Deadlines = c.Deadlines[reached:]
	if reached == 0 {
		return nil
	}
	return c.DeleteDue(transport)
}

// DeleteDue removes from a server the keys and fields whose time has passed.
func (c *Clock) DeleteDue(transport wire.Transport) error {
	if c.real {
		return nil
	}
	conn := wire.NewConn(transport, nil)
	for _, hash := range c.hashes {
		if err := c.expireFields(conn, hash); err != nil {
			return err
		}
	}
	deadlines, err := c.DeadlinesOf(conn, c.Keys)
	var due redis.Args
	for i, deadline := range deadlines {
		if c.isDue(deadline) {
			due = append(due, c.Keys[i])
		}
	}
	if err == nil && len(due) > 0 {
		_, err = conn.Do("DEL", due...)
	}
	return err
}

func (c *Clock) isDue(deadline int64) bool { return deadline >= 0 && deadline < c.nowMS() }

// What PEXPIRETIME answers in place of a time.
const (
	NoExpiry = -1
	Missing  = -2
)

// DeadlinesOf asks when each key expires.
func (c *Clock) DeadlinesOf(conn redis.Conn, keys []string) ([]int64, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	for _, key := range keys {
		query := c.scripts.deadlineQuery(key)
		_ = conn.Send(query.Name, query.Args...) // it only queues
	}
	replies, err := redis.Values(conn.Do(""))
	deadlines := make([]int64, len(replies))
	for i, reply := range replies {
		deadline, refusal := redis.Int64(reply, nil)
		switch {
		case refusal == nil:
			deadlines[i] = deadline
		case strings.HasPrefix(keys[i], c.key):
			return nil, refusal
		default:
			// A value can hold the key's name too, and is no key that the user may ask about.
			deadlines[i] = Missing
		}
	}
	return deadlines, err
}

// FieldDeadlines lists the fields of a hash with the time at which each expires, if any of them ever had one.
func (c *Clock) FieldDeadlines(conn redis.Conn, hash string) (fields []string, deadlines []int64, err error) {
	if !slices.Contains(c.hashes, hash) {
		return nil, nil, nil
	}
	fields, err = redis.Strings(conn.Do("HKEYS", hash))
	if len(fields) == 0 {
		if wire.ErrorKind(err) == "WRONGTYPE" {
			err = nil
		}
		return nil, nil, err
	}
	deadlines, err = redis.Int64s(conn.Do("HPEXPIRETIME", redis.Args{hash, "FIELDS", len(fields)}.AddFlat(fields)...))
	return fields, deadlines, err
}

func (c *Clock) expireFields(conn redis.Conn, hash string) error {
	fields, deadlines, err := c.FieldDeadlines(conn, hash)
	due := redis.Args{hash}
	for i, deadline := range deadlines {
		if c.isDue(deadline) {
			due = append(due, fields[i])
		}
	}
	if err == nil && len(due) > 1 {
		_, err = conn.Do("HDEL", due...)
	}
	return err
}
