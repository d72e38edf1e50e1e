package execute

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/internal/wire"
)

// State is the keys of a schedule that exist, in the order in which they were first named.
type State []Entry

// Entry is one key.
type Entry struct {
	Key string
	// Content is its value in brief, and Size how many elements it has.
	Content string
	Size    int
	// Deadline is when it expires, in milliseconds since 1970, or clock.NoExpiry. A hash expires when its last field does.
	Deadline int64
	ByFields bool
}

// Find returns a key's entry, or false if the key is missing.
func (s State) Find(key string) (Entry, bool) {
	i := slices.IndexFunc(s, func(e Entry) bool { return e.Key == key })
	if i < 0 {
		return Entry{}, false
	}
	return s[i], true
}

// reader gives the whole content of a key, as a flat list with so many words for each element.
type reader struct {
	command string
	args    []any
	words   int
}

var readers = map[string]reader{
	"string": {command: "MGET", words: 1},
	"list":   {command: "LRANGE", args: []any{0, -1}, words: 1},
	"set":    {command: "SMEMBERS", words: 1},
	"hash":   {command: "HGETALL", words: 2},
	"zset":   {command: "ZRANGE", args: []any{0, -1, "WITHSCORES"}, words: 2},
	"stream": {command: "XRANGE", args: []any{"-", "+"}, words: 1},
}

// observe asks about all the keys at a time, in three round trips.
func observe(c *clock.Clock, conn *wire.Conn) (State, error) {
	state := State{}
	deadlines, err := c.DeadlinesOf(conn, c.Keys)
	for i, deadline := range deadlines {
		if deadline != clock.Missing {
			state = append(state, Entry{Key: c.Keys[i], Deadline: deadline})
			_ = conn.Send("TYPE", c.Keys[i]) // it only queues
		}
	}
	if err != nil || len(state) == 0 {
		return state, err
	}
	kinds, err := redis.Strings(conn.Do(""))
	if err != nil {
		return nil, err
	}
	for i, kind := range kinds {
		// For a module's type, any command will do that keeps the replies in step.
		read := readers[kind]
		_ = conn.Send(cmp.Or(read.command, "TYPE"), append([]any{state[i].Key}, read.args...)...)
	}
	contents, err := redis.Values(conn.Do(""))
	for i := 0; i < len(contents) && err == nil; i++ {
		err = state[i].fill(c, conn, kinds[i], contents[i])
	}
	return state, err
}

// fill completes an entry from its reader's reply.
func (e *Entry) fill(c *clock.Clock, conn redis.Conn, kind string, content any) error {
	if _, known := readers[kind]; !known {
		e.Content, e.Size = "a "+kind, 1
		return nil
	}
	words, err := redis.Values(content, nil)
	if err != nil {
		return err
	}
	e.describe(kind, words)
	if kind == "stream" {
		e.Content += pending(conn, e.Key)
	}
	_, fields, err := c.FieldDeadlines(conn, e.Key)
	if e.Deadline == clock.NoExpiry && len(fields) > 0 && slices.Min(fields) >= 0 {
		e.Deadline, e.ByFields = slices.Max(fields), true
	}
	return err
}

func (e *Entry) describe(kind string, words []any) {
	const shown = 4
	var elements []string
	for element := range slices.Chunk(words, readers[kind].words) {
		text := wire.Text(element[0])
		switch entry, _ := element[0].([]any); {
		case len(entry) > 0:
			text = wire.Text(entry[0])
		case len(element) > 1:
			text += ": " + wire.Text(element[1])
		}
		elements = append(elements, fmt.Sprintf("%.80s", text))
	}
	if kind == "set" || kind == "hash" {
		slices.Sort(elements)
	}
	e.Size = len(elements)
	switch {
	case kind == "string" && e.Size == 1:
		e.Content = strconv.Quote(elements[0])
	case e.Size > shown:
		e.Content = fmt.Sprintf("[%d entries, the last %s]", e.Size, elements[e.Size-1])
	default:
		e.Content = "[" + strings.Join(elements, ", ") + "]"
	}
}

// pending words how many entries a stream's groups have handed out and not had acknowledged.
func pending(conn redis.Conn, stream string) (text string) {
	groups, _ := redis.Values(conn.Do("XINFO", "GROUPS", stream)) // a user who may not ask is shown the entries alone
	for _, group := range groups {
		var facts struct {
			Pending int `redis:"pending"`
		}
		if fields, _ := group.([]any); redis.ScanStruct(fields, &facts) == nil && facts.Pending > 0 {
			text += fmt.Sprintf(" (%d pending)", facts.Pending)
		}
	}
	return text
}
