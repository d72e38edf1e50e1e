package clock

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

const (
	forward = "return redis.call(unpack(ARGV))"
	library = "#!lua name=test\nredis.register_function('forward', function(_, args) return redis.call(unpack(args)) end)"
)

// client sends commands on a virtual clock of its own.
type client struct {
	*Clock
	t         *testing.T
	transport wire.Transport
	queue     Queue
}

func newClient(t *testing.T, srv *server.Server, key string) *client {
	t.Helper()
	scripts, err := Load(srv, key, nil, func(conn redis.Conn) error {
		if !hasFunctions(t, srv) {
			return nil
		}
		_, err := conn.Do("FUNCTION", "LOAD", "REPLACE", library)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	c := &client{Clock: New(scripts, Options{Key: key}), t: t, transport: srv.Transport(nil)}
	t.Cleanup(func() { _ = c.transport.Close() })
	return c
}

func offers(t *testing.T, srv *server.Server, name string) bool {
	t.Helper()
	offered, err := srv.Offers(name, "trial")
	return offered && err == nil
}

func hasFunctions(t *testing.T, srv *server.Server) bool { return offers(t, srv, "FCALL") }

// do sends one command, in which K is the key, and words the reply.
func (c *client) do(words ...any) string {
	c.t.Helper()
	for i, word := range words {
		if text, is := word.(string); is && strings.HasPrefix(text, "K") && !strings.HasPrefix(text, "KEEP") {
			words[i] = c.key + text[1:]
		}
	}
	replies := make([]any, 1)
	if err := c.RoundTrip(c.transport, &c.queue, []wire.Command{{Name: words[0].(string), Args: words[1:]}}, replies); err != nil {
		c.t.Fatal(err)
	}
	return worded(replies[0])
}

func worded(reply any) string {
	switch reply := reply.(type) {
	case []byte:
		return string(reply)
	case []any:
		var parts []string
		for _, part := range reply {
			parts = append(parts, worded(part))
		}
		return strings.Join(parts, ",")
	}
	return fmt.Sprint(reply)
}

func (c *client) pass(d time.Duration) {
	c.t.Helper()
	if err := c.Pass(c.transport, d); err != nil {
		c.t.Fatal(err)
	}
}

// Each story is steps between semicolons: a command with the reply that it must get, or time that passes.
// NOW+n is n milliseconds from the start.
func TestTimeIsExactInEveryWayOfSendingACommand(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	seconds := fmt.Sprint(Epoch.Unix())
	stories := []struct{ needs, steps string }{
		{steps: "SET K v PX 1000; +999ms; PTTL K = 1; +1ms; PTTL K = 0; GET K = v; +1ms; PTTL K = -2"},
		{steps: "set K v nx ex 2; +1499ms; ttl K = 1; +2ms; ttl K = 0; +500ms; exists K = 0"},
		{steps: "SET K v; PTTL K = -1; EXPIRE K 1 = 1; PERSIST K; +1h; GET K = v"},
		{steps: "SETEX K 5 v; PTTL K = 5000; PSETEX K 7 w; PTTL K = 7; GET K = w; SET K x KEEPTTL; +8ms; EXISTS K = 0"},
		{steps: "SET K EX; GETEX K PX 10 = EX; +5ms; PEXPIRE K 10; +10ms; EXISTS K = 1; +1ms; EXISTS K = 0"},
		{steps: "SET K v; PEXPIREAT K NOW+50; PTTL K = 50; +20ms; PEXPIREAT K NOW+20; EXISTS K = 0"},
		{steps: "SET K v; EXPIREAT K " + fmt.Sprint(Epoch.Unix()+1) + "; PTTL K = 100; PEXPIRE K 0; EXISTS K = 0"},
		{steps: "SET K v PX 10; RENAME K K:other; SET K:third v PX 20; +11ms; EXISTS K:other = 0; EXISTS K:third = 1"},
		{steps: "TIME = " + seconds + ",900000; TIME = " + seconds + ",900001; +1ms; TIME = " + seconds + ",901000"},
		{needs: "FCALL", steps: "SET K v PX 50; PEXPIRE K 40 GT = 0; PEXPIRE K 60 GT = 1; PTTL K = 60"},
		{needs: "FCALL", steps: "XADD K * a 1 = NOW+0-0; XADD K MAXLEN 5 * a 1 = NOW+0-1; +3ms; XADD K * a 1 = NOW+3-0"},
		{needs: "HPEXPIRE", steps: "HSET K a 1 b 2; HPEXPIRE K 10 FIELDS 1 a; +4ms; HPTTL K FIELDS 2 a b = 6,-1; +6ms; HLEN K = 2; +1ms; HKEYS K = b"},
		{needs: "HSETEX", steps: "HSETEX K EX 1 FIELDS 1 PX 5; HGET K PX = 5; +1001ms; EXISTS K = 0"},
		{needs: "MSETEX", steps: "MSETEX 2 K EX K:b 5 PX 30; GET K = EX; PTTL K:b = 30"},
		{needs: "INCREX", steps: "INCREX K PX 30 ENX; +10ms; INCREX K PX 30 ENX; PTTL K = 20"},
	}
	ways := map[string][]any{"plain": nil, "script": {"EVAL", forward, 1, "K"}}
	if hasFunctions(t, srv) {
		ways["function"] = []any{"FCALL", "forward", 1, "K"}
	}
	times := strings.NewReplacer("NOW+50", fmt.Sprint(Epoch.UnixMilli()+50), "NOW+20", fmt.Sprint(Epoch.UnixMilli()+20),
		"NOW+0", fmt.Sprint(Epoch.UnixMilli()), "NOW+3", fmt.Sprint(Epoch.UnixMilli()+3))
	for way, lead := range ways {
		for i, story := range stories {
			if story.needs != "" && !offers(t, srv, story.needs) {
				continue
			}
			c := newClient(t, srv, fmt.Sprintf("{%s%d}", way, i))
			for step := range strings.SplitSeq(times.Replace(story.steps), "; ") {
				if d, err := time.ParseDuration(step); err == nil {
					c.pass(d)
					continue
				}
				sent, want, checked := strings.Cut(step, " = ")
				if got := c.do(redis.Args{}.Add(lead...).AddFlat(strings.Fields(sent))...); checked && got != want {
					t.Errorf("%s: %s gives %s in %q", way, step, got, story.steps)
				}
			}
		}
	}
}

func TestPassingTimeAbortsOnlyAWatchOnAKeyThatExpires(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	for wait, want := range map[time.Duration]string{50 * time.Millisecond: "50", 101 * time.Millisecond: "<nil>"} {
		c := newClient(t, srv, "{"+wait.String()+"}")
		c.do("SET", "K", "v", "PX", 100)
		c.do("SET", "K:sooner", "v", "PX", 10)
		c.do("WATCH", "K")
		if err := c.Pass(srv.Transport(nil), wait); err != nil {
			t.Fatal(err)
		}
		c.do("MULTI")
		c.do("PTTL", "K")
		if got := c.do("EXEC"); got != want {
			t.Errorf("after %s, EXEC gives %s", wait, got)
		}
	}
}

func TestScriptsAnswerAsTheyWouldByThemselves(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	c, real := newClient(t, srv, "{k}"), redistest.Dial(t, srv)
	for _, source := range []string{
		"return nil", "return false", "return true", "return 3.9", "return {1, {'a'}, nil, 2}", "return {}", "return #ARGV .. ARGV[#ARGV]",
		"return redis.status_reply('FINE')", "return redis.error_reply('NOT_OWNER at all')", "--[= odd\nreturn 1 -- no newline",
		"redis.call('SET', KEYS[1], 1, 'EX', 5)", "return redis.pcall('NONSENSE').err ~= nil", "return (pcall(redis.call, 'NONSENSE'))",
	} {
		reply, err := real.Do("EVAL", source, 1, "other", "x")
		if err != nil {
			reply = err
		}
		if got := c.do("EVAL", source, 1, "K", "x"); got != worded(reply) {
			t.Errorf("%q gives %s, and by itself %s", source, got, worded(reply))
		}
	}
	for source, want := range map[string]string{
		"\nredis.call('LPUSH', KEYS[1], 1)\nreturn 1": "WRONGTYPE", "\n\nreturn 1 + {}": "user_script:3", "while true do redis.call('PING') end": loopMessage,
	} {
		if got := c.do("EVAL", source, 1, "K"); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", source, got)
		}
	}
}

func TestAKeyThatAScriptDerivesExpiresAlsoAfterAnError(t *testing.T) {
	t.Parallel()
	c := newClient(t, redistest.Start(t), "{k}")
	c.do("EVAL", "redis.call('SET', 'lock:' .. KEYS[1], 1, 'PX', 5) error('no')", 1, "K")
	c.pass(6 * time.Millisecond)
	if got := c.do("EXISTS", "lock:{k}"); got != "0" {
		t.Errorf("it is still there: %s", got)
	}
}

func TestSomeoneElsesKeyKeepsRealTime(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	c := newClient(t, srv, "{k}")
	c.do("SET", "theirs", 1, "EX", 100)
	c.pass(time.Hour)
	if left, _ := redis.Int(redistest.Dial(t, srv).Do("TTL", "theirs")); left < 1 || left > 100 || c.Beyond == "" {
		t.Errorf("it has %d s left, and the clock says %q", left, c.Beyond)
	}
}

func TestAFlushOfScriptsConcernsOneScheduleOnly(t *testing.T) {
	t.Parallel()
	c := newClient(t, redistest.Start(t), "{k}")
	sha := c.do("SCRIPT", "LOAD", "return 7")
	other := &client{Clock: New(c.scripts, Options{Key: "{other}"}), t: t, transport: c.transport}
	c.FlushScripts()
	if mine, theirs := c.do("EVALSHA", sha, 0), other.do("EVALSHA", sha, 0); !strings.HasPrefix(mine, "NOSCRIPT") || theirs != "7" {
		t.Errorf("got %s and %s", mine, theirs)
	}
	c.do("EVAL", "return 7", 0)
	if got := c.do("EVALSHA", sha, 0); got != "7" {
		t.Errorf("after EVAL: %s", got)
	}
}

func TestATraceHasWhatAScriptSentAndNotWhatItWasRewrittenTo(t *testing.T) {
	t.Parallel()
	c := newClient(t, redistest.Start(t), "traced")
	const script = "redis.call('SET', KEYS[1], 1.5, 'EX', 2) redis.call('GET', KEYS[1] .. 'x') return redis.call('PTTL', KEYS[1])"
	for trace, want := range map[bool]string{true: "[{[SET traced 1.5 EX 2] OK} {[GET tracedx] <nil>} {[PTTL traced] 2000}]", false: "[]"} {
		c.Clock = New(c.scripts, Options{Key: c.key, Trace: trace})
		if reply := c.do("EVAL", script, 1, "K"); reply != "2000" {
			t.Errorf("it answered %s", reply)
		}
		if got := fmt.Sprint(c.TakeCalls()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
