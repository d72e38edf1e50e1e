package strategies_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/internal/rig"
	"github.com/atombench/atombench/workloads"
)

type turn struct {
	owner, op string
	arg       int64
	want      string
}

var hour = time.Hour.Milliseconds()

// tours take each workload's strategies down every path that needs no race.
var tours = map[string][]turn{
	"counter": {
		{"", "read", 0, "0"}, {"", "add", 2, "2"}, {"", "add", -2, "0"}, {"", "add", 1 << 53, "9007199254740992"},
		{"", "add", 1, "9007199254740993"}, {"", "read", 0, "9007199254740993"},
	},
	"lock": {
		{"a", "renew", hour, "refused"}, {"a", "release", 0, "refused"}, {"a", "acquire", hour, "ok"},
		{"a", "acquire", hour, "refused"}, {"b", "acquire", hour, "refused"}, {"a", "renew", hour, "ok"},
		{"a", "release", 0, "ok"}, {"b", "acquire", hour, "ok"},
	},
	"stock": {
		{"", "read", 0, "0 0"}, {"", "init", 10, "ok"}, {"", "init", 99, "refused"}, {"", "reserve", 9, "1 9"},
		{"", "reserve", 2, "refused"}, {"", "reserve", 1, "0 10"}, {"", "reserve", 1, "refused"}, {"", "read", 0, "0 10"},
	},
	"reentrant-lock": {
		{"a", "acquire", hour, "ok"}, {"a", "acquire", hour, "ok"}, {"b", "renew", hour, "refused"}, {"b", "release", 0, "refused"},
		{"a", "renew", hour, "ok"}, {"a", "release", 0, "ok"}, {"b", "acquire", hour, "refused"}, {"a", "release", 0, "ok"},
		{"b", "acquire", hour, "ok"},
	},
	"sliding-window": {{"", "hit", 0, "ok"}, {"", "hit", 0, "ok"}, {"", "hit", 0, "refused"}},
	"fixed-window":   {{"", "hit", 0, "ok"}, {"", "hit", 0, "ok"}, {"", "hit", 0, "refused"}},
	"token-bucket":   {{"", "hit", 3, "refused"}, {"", "hit", 1, "ok"}, {"", "hit", 2, "refused"}, {"", "hit", 1, "ok"}, {"", "hit", 1, "refused"}},
	"semaphore": {
		{"a", "renew", hour, "refused"}, {"a", "release", 0, "refused"}, {"a", "acquire", hour, "ok"}, {"b", "acquire", hour, "ok"},
		{"c", "acquire", hour, "refused"}, {"a", "renew", hour, "ok"}, {"a", "release", 0, "ok"}, {"c", "acquire", hour, "ok"},
	},
	"queue": {
		{"", "claim", hour, "refused"}, {"", "push", 7, "ok"}, {"", "claim", hour, "7"}, {"", "claim", hour, "refused"},
		{"", "reap", 0, "ok"}, {"", "ack", 7, "ok"}, {"", "claim", hour, "refused"},
	},
	"first-visit": {{"", "visit", 0, "ok"}, {"", "visit", 0, "refused"}},
}

func eachStrategy(t *testing.T, srv *server.Server, test func(*testing.T, strategies.Strategy, *rig.Client)) {
	for _, workload := range workloads.Names() {
		for _, s := range strategies.For(workload) {
			t.Run(workload+"/"+s.Name, func(t *testing.T) {
				c := rig.New(t, srv, s)
				if c == nil || s.NeedsReplica && srv.Primaries() > 0 {
					t.Skip("needs ", s.Requirements())
				}
				test(t, s, c)
			})
		}
	}
}

// tour checks each reply, and shows each operation to visit.
func tour(t *testing.T, s strategies.Strategy, c *rig.Client, visit func(op string)) {
	for i, turn := range tours[s.Workload] {
		if s.Ops[turn.op] == nil {
			continue
		}
		c.Request.Owner = "owner-" + turn.owner
		want := turn.want
		if s.Name == "native" {
			want, _, _ = strings.Cut(want, " ") // It keeps no reserved count.
		}
		if got := c.Do(turn.op, turn.arg); got != want {
			t.Fatalf("turn %d: %s(%d) = %s, want %s", i, turn.op, turn.arg, got, want)
		}
		visit(turn.op)
	}
}

func startPair(t *testing.T) *server.Pair {
	pair, err := server.StartReplicated(t.Context(), server.Options{Binary: redistest.Binary(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pair.Close() })
	return pair
}

func TestCommandsAreWhatIsSent(t *testing.T) {
	t.Parallel()
	// The tour meets no unacknowledged write, and only one kind of server.
	elsewhere := []string{"if WAIT gave 0", "on Redis", "on Valkey"}
	eachStrategy(t, startPair(t).Primary, func(t *testing.T, s strategies.Strategy, c *rig.Client) {
		if ops := slices.Sorted(maps.Keys(s.Ops)); !slices.Equal(ops, slices.Sorted(maps.Keys(s.Commands))) {
			t.Errorf("Commands does not cover %v", ops)
		}
		seen := map[string]bool{}
		tour(t, s, c, func(op string) {
			lines := strings.Split(s.Commands[op], "\n")
			for _, flush := range c.Flushes {
				i := slices.IndexFunc(lines, func(line string) bool { return describes(line, flush, s, c) })
				if i < 0 {
					t.Fatalf("%s sent %q, which is not in:\n%s", op, flush, s.Commands[op])
				}
				seen[op+lines[i]] = true
			}
		})
		for op, text := range s.Commands {
			for line := range strings.SplitSeq(text, "\n") {
				if _, remark, _ := strings.Cut(line, "  # "); line != "" && !seen[op+line] && !slices.Contains(elsewhere, remark) {
					t.Errorf("%s never sent %q", op, line)
				}
			}
		}
	})
}

// describes reports whether a line of Strategy.Commands fits a flush, word for word.
func describes(line string, flush [][]string, s strategies.Strategy, c *rig.Client) bool {
	names := strings.NewReplacer("key", c.Request.Key, ":id", ":"+c.Request.ID(), "owner", c.Request.Owner, "myapp", c.Env.Namespace)
	fits := func(shown, sent string) bool {
		_, notNumber := strconv.Atoi(shown)
		switch {
		case shown == sent:
			return true
		case strings.HasSuffix(shown, ".lua"):
			return slices.ContainsFunc(s.Scripts, func(script strategies.Script) bool {
				return script.Name == shown && (script.SHA == sent || script.Source == sent)
			})
		case notNumber == nil || unicode.IsUpper(rune(shown[0])) || names.Replace(shown) != shown:
			return names.Replace(shown) == sent
		}
		return unicode.ToUpper(rune(sent[0])) == unicode.ToLower(rune(sent[0])) // A quantity, and so no keyword.
	}
	line, _, _ = strings.Cut(line, "  # ")
	return slices.EqualFunc(strings.Split(line, "; "), flush, func(command string, sent []string) bool {
		return slices.EqualFunc(strings.Fields(command), sent, fits)
	})
}

func TestEveryStrategyWorksOnAClusterThatForgetsItsScripts(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	eachStrategy(t, cluster, func(t *testing.T, s strategies.Strategy, c *rig.Client) {
		tour(t, s, c, func(string) {
			if err := cluster.FlushScripts(); err != nil {
				t.Fatal(err)
			}
		})
	})
}

func TestAnErrorReplyIsReportedAndLeavesTheConnectionClean(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	other := redistest.Dial(t, srv)
	firstWrite := map[string]string{
		"counter": "add", "stock": "reserve", "reentrant-lock": "acquire", "sliding-window": "hit", "fixed-window": "hit",
		"token-bucket": "hit", "queue": "push",
	}
	eachStrategy(t, srv, func(t *testing.T, s strategies.Strategy, c *rig.Client) {
		op, readsKey := firstWrite[s.Workload]
		if !readsKey {
			t.Skip("SET NX takes a key of any type for a held one")
		}
		do(t, other, "SADD", c.Request.Key, "wrong type")
		if got := c.Do(op, 1); !strings.Contains(got, "WRONGTYPE") {
			t.Errorf("%s = %s, want the server's error", op, got)
		}
		do(t, other, "DEL", c.Request.Key)
		do(t, c.Env.Conn, "MULTI")
		if do(t, c.Env.Conn, "EXEC") == nil {
			t.Error("a watch was left behind")
		}
		if do(t, other, "GET", c.Request.Key+":lock") != nil {
			t.Error("a lock was left behind")
		}
	})
}
