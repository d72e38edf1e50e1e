package strategies_test

import (
	"maps"
	"os"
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

// tourOf reads the turns that take a workload's strategies down every path that needs no race.
// Each line has an owner, an operation, its argument and the reply to expect.
func tourOf(t *testing.T, workload string) (turns []turn) {
	t.Helper()
	text, err := os.ReadFile("testdata/tours/" + workload + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 4)
		arg, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		turns = append(turns, turn{owner: fields[0], op: fields[1], arg: arg, want: fields[3]})
	}
	return turns
}

var hour = time.Hour.Milliseconds()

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
	for i, turn := range tourOf(t, s.Workload) {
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
