package recipe

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server/redistest"
)

// The server splits an inline command with the same function as redis-cli.
func TestALineIsSplitAsTheServerSplitsIt(t *testing.T) {
	srv := redistest.Start(t)
	conn := redistest.Dial(t, srv)
	inline, err := net.Dial("tcp", srv.Addr)
	if err != nil {
		t.Fatal(err)
	}
	defer inline.Close()
	replies := bufio.NewReader(inline)
	send := func(line string) {
		fmt.Fprintf(inline, "%s\r\n", line)
		if reply, err := replies.ReadString('\n'); err != nil || reply[0] == '-' {
			t.Fatal(reply, err)
		}
	}
	send("AUTH " + srv.Password)
	for _, line := range []string{
		"a  b\tc ", `"a b" 'c d' ""`, `"\x41\xff\n\t\"\\\q\xZ"`, `'it\'s' 'a\nb'`, `a"b c" d\n`, `é "限 流"`, `$ $$ {a b}`,
	} {
		send("RPUSH words " + line)
		want, _ := redis.Strings(conn.Do("LPOP", "words", 100))
		if got, err := splitWords(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q (%v), want %q", line, got, err, want)
		}
	}
}

func TestAnExpressionIsNeverSplit(t *testing.T) {
	want := []string{`$key:${int(a) + 1}`, `${a == "b c" ? '}' : 2}`, "$${a", "b}"}
	if got, err := splitWords(strings.Join(want, " ")); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v)", got, err)
	}
}
