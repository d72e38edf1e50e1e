package command_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/server/redistest"
)

func TestTableAgreesWithTheServersFlags(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	for _, entry := range redistest.Do(t, conn, "COMMAND").([]any) {
		var name string
		var arity, first, last int
		var flags []string
		if _, err := redis.Scan(entry.([]any), &name, &arity, &flags, &first, &last); err != nil {
			t.Fatal(err)
		}
		spec := command.Lookup(name)
		if spec.ReadOnly && slices.Contains(flags, "write") {
			t.Errorf("%s writes", name)
		}
		oneKey := first == 1 && last == 1 && !slices.Contains(flags, "movablekeys")
		if spec.Refusal == "" && spec.Keys == command.FirstArgument && !oneKey && slices.Contains(flags, "write") {
			t.Errorf("%s is taken to have its one key first", name)
		}
	}
}

func TestKeysAreThoseThatTheServerFinds(t *testing.T) {
	conn := redistest.Dial(t, redistest.Start(t))
	for _, line := range []string{
		"set a 1", "DEL a b c", "RENAME a b", "MSET a 1 b 2", "BITOP AND a b c", "XGROUP CREATE a g 0", "ZUNION 2 a b WITHSCORES",
		"ZUNIONSTORE a 2 b c WEIGHTS 1 2", "EVAL text 1 a b", "BLPOP a b 0", "LMOVE a b LEFT LEFT", "XAUTOCLAIM a g c 0 0",
		"XREAD COUNT 1 streams a b 0 0", "XREADGROUP GROUP g c STREAMS a >", "COPY a b REPLACE", "SORT a ALPHA STORE b", "GEORADIUS a 0 0 1 m STOREDIST b",
	} {
		words := strings.Fields(line)
		want, err := redis.Strings(conn.Do("COMMAND", redis.Args{"GETKEYS"}.AddFlat(words)...))
		if err != nil {
			t.Fatal(line, err)
		}
		places, known := command.Lookup(words[0]).Keys.Find(words[1:])
		var got []string
		for _, place := range places {
			got = append(got, words[1+place])
		}
		slices.Sort(want) // Redis 6 lists a destination last.
		if !known || !slices.Equal(got, want) {
			t.Errorf("%s has the keys %q, not %q", line, want, got)
		}
	}
}

func TestSession(t *testing.T) {
	for _, c := range []struct {
		sent                    string
		watching, inTransaction bool
	}{
		{sent: "GET"},
		{sent: "watch GET", watching: true},
		{sent: "WATCH Unwatch"},
		{sent: "WATCH multi SET", watching: true, inTransaction: true},
		{sent: "WATCH MULTI exec"},
		{sent: "WATCH MULTI discard"},
		{sent: "WATCH EXEC", watching: true},
		{sent: "WATCH MULTI UNWATCH", watching: true, inTransaction: true},
		{sent: "MULTI WATCH", inTransaction: true},
	} {
		var s command.Session
		for name := range strings.FieldsSeq(c.sent) {
			s.Track(name)
		}
		if s.Watching() != c.watching || s.InTransaction() != c.inTransaction || s.Open() != (c.watching || c.inTransaction) {
			t.Errorf("after %s: %+v", c.sent, s)
		}
	}
}
