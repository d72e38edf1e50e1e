package execute

import (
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

// readers give the whole content of a key of each type, as a flat list with so many words for each element.
var readers = map[string]struct {
	command []any
	words   int
}{
	"string": {command: []any{"MGET"}, words: 1},
	"list":   {command: []any{"LRANGE", 0, -1}, words: 1},
	"set":    {command: []any{"SMEMBERS"}, words: 1},
	"hash":   {command: []any{"HGETALL"}, words: 2},
	"zset":   {command: []any{"ZRANGE", 0, -1, "WITHSCORES"}, words: 2},
	"stream": {command: []any{"XRANGE", "-", "+"}, words: 1},
}

func observe(c *clock.Clock, conn *wire.Conn) (State, error) {
	deadlines, err := c.DeadlinesOf(conn, c.Keys)
	state := State{}
	for i, deadline := range deadlines {
		if deadline == clock.Missing || err != nil {
			continue
		}
		entry := Entry{Key: c.Keys[i], Deadline: deadline}
		if err = entry.read(conn); err != nil {
			break
		}
		var fields []int64
		_, fields, err = c.FieldDeadlines(conn, entry.Key)
		if deadline == clock.NoExpiry && len(fields) > 0 && slices.Min(fields) >= 0 {
			entry.Deadline, entry.ByFields = slices.Max(fields), true
		}
		state = append(state, entry)
	}
	return state, err
}

func (e *Entry) read(conn redis.Conn) error {
	const shown = 4
	kind, err := redis.String(conn.Do("TYPE", e.Key))
	reader, known := readers[kind]
	if !known {
		e.Content, e.Size = "a "+kind, 1
		return err
	}
	words, err := redis.Values(conn.Do(reader.command[0].(string), append([]any{e.Key}, reader.command[1:]...)...))
	var elements []string
	for element := range slices.Chunk(words, reader.words) {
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
	if kind == "stream" && err == nil {
		e.Content += pending(conn, e.Key)
	}
	return err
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
