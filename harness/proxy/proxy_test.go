package proxy_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/tidwall/redcon"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/harness/proxy"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/strategies"
)

var errEnough = errors.New("the test has seen enough")

// firstOperation has the harness call a library once, and returns what ended the run.
func firstOperation(t *testing.T, target harness.Server, patience time.Duration, op func(proxy.Call)) error {
	t.Helper()
	var p *proxy.Proxy
	p = proxy.New(proxy.Options{Strategy: strategies.Strategy{Workload: "counter", Name: "mine"}, Patience: patience, Ops: proxy.Ops{
		"add": func(call proxy.Call) (strategies.Reply, error) {
			op(call)
			p.Fail(errEnough)
			return strategies.Reply{}, nil
		},
	}})
	defer p.Close()
	config := harnesstest.Config(p.Strategy())
	config.Server, config.Load = target, nil
	config.Server.Prefix = server.DefaultPrefix
	run, err := harness.Run(t.Context(), config)
	if run != nil {
		t.Error("a run was kept of a library that failed")
	}
	return err
}

func private(t *testing.T) harness.Server { return harness.Server{Binary: redistest.Binary(t)} }

// sending is a library that sends these commands and ignores the replies. $key stands for the request's key.
func sending(commands ...[]string) func(proxy.Call) {
	return func(call proxy.Call) {
		conn, err := redis.Dial("tcp", call.Addr)
		if err != nil {
			return
		}
		defer conn.Close()
		for _, c := range commands {
			var args redis.Args
			for _, word := range c[1:] {
				args = append(args, strings.ReplaceAll(word, "$key", call.Key))
			}
			_, _ = conn.Do(c[0], args...)
		}
	}
}

func split(line string) []string { return strings.Split(line, "|") }

// transcript sends commands one at a time, and returns the bytes of each reply.
func transcript(addr, password, key string, lines []string) (replies []string, err error) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	reader := bufio.NewReader(conn)
	for _, line := range append([]string{"AUTH " + password}, lines...) {
		words := strings.Fields(strings.ReplaceAll(line, "$", key+":"))
		frame := redcon.AppendArray(nil, len(words))
		for _, word := range words {
			frame = redcon.AppendBulkString(frame, strings.ReplaceAll(word, "_", " "))
		}
		_, _ = conn.Write(frame) // the read reports
		reply, err := readFrame(reader)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", line, err)
		}
		replies = append(replies, reply)
	}
	return replies[1:], nil
}

func readFrame(reader *bufio.Reader) (string, error) {
	frame, err := reader.ReadString('\n')
	if err != nil {
		return "", err
	}
	var size int
	_, _ = fmt.Sscan(frame[1:], &size) // only some types have one
	switch frame[0] {
	case '$':
		if size >= 0 {
			body := make([]byte, size+2)
			_, err = io.ReadFull(reader, body)
			frame += string(body)
		}
	case '%', '*', '~', '>':
		if frame[0] == '%' {
			size *= 2
		}
		for i := 0; i < size && err == nil; i++ {
			var element string
			element, err = readFrame(reader)
			frame += element
		}
	}
	return frame, err
}

func TestRepliesAreTheServersOwnByteForByte(t *testing.T) {
	t.Parallel()
	direct := redistest.Start(t)
	lines := strings.Split(`PING; PING hi; ECHO hi; SELECT 0; CLIENT SETNAME x; GET $s; SET $s 1; SET $s 2 NX; INCRBYFLOAT $s 0.5; MGET $s $none; LPUSH $s x
		HSET $h a 1; HGETALL $h; HGETALL $none; HRANDFIELD $h 1 WITHVALUES; HMGET $h a b; SADD $t 1; SMEMBERS $t; SINTER $t $t; SPOP $t; SPOP $none 2
		ZADD $z 1.5 a 2 b 3 c 4 d 5 e; ZADD $z INCR 1 a; ZADD $z NX INCR 1 a; ZSCORE $z a; ZSCORE $z x; ZMSCORE $z a x; ZINCRBY $z 1 b; ZRANK $z a; ZRANK $z x
		ZRANGE $z 0 -1; ZRANGE $z 0 -1 WITHSCORES; ZRANGEBYSCORE $none 0 1 WITHSCORES; ZPOPMIN $z; ZPOPMAX $z 2; ZPOPMIN $none; BZPOPMIN $z 1
		RPUSH $l a b c; LPOP $none; LPOP $none 2; BLPOP $l 1; BLPOP $none 0.01; BLPOP $h 1; XADD $x 1-1 a 1; XRANGE $x - +; XREAD STREAMS $x 0; XREAD BLOCK 1 STREAMS $x 9
		MULTI; HGETALL $h; PING; ZSCORE $z x; EXEC; WATCH $s; SET $s 1; MULTI; GET $s; EXEC; MULTI; GET $s; DISCARD; EXEC
		SCRIPT LOAD return_1; EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0; EVALSHA 1234567890123456789012345678901234567890 0
		EVAL return_{1,false,'a',{ok='fine'},redis.call('GET',ARGV[1])} 0 $s; EVAL return_false 0; SUBSCRIBE $channel; PING; UNSUBSCRIBE $channel; GET $s`, ";")
	lines = strings.FieldsFunc(strings.Join(lines, "\n"), func(r rune) bool { return r == '\n' })
	for _, protocol := range []string{"2", "3"} {
		lines := append([]string{"HELLO " + protocol}, lines...)
		err := firstOperation(t, private(t), 0, func(call proxy.Call) {
			want, wantErr := transcript(direct.Addr, direct.Password, call.Key, lines)
			got, gotErr := transcript(call.Addr, "any", call.Key, lines)
			if err := errors.Join(wantErr, gotErr); err != nil {
				t.Error(err)
				return
			}
			for i := 1; i < len(lines); i++ {
				if got[i] != want[i] && !strings.HasPrefix(want[i], "-NOSCRIPT") {
					t.Errorf("RESP%s, %s: %q, want %q", protocol, lines[i], got[i], want[i])
				}
			}
		})
		if !errors.Is(err, errEnough) {
			t.Error(err)
		}
	}
}

func TestALibraryKeepsToTheRulesOfARecipe(t *testing.T) {
	t.Parallel()
	const library = "#!lua name=l\nredis.register_function('f', function() return redis.pcall('SET', 'other', 1) end)"
	for cause, commands := range map[string][][]string{
		`the key "other" is outside $key`:         {split("MSET|$key|1|other|2")},
		"FLUSHALL is not allowed":                 {split("MULTI"), split("FLUSHALL")},
		"SELECT is not allowed":                   {split("SELECT|1")},
		"CLIENT is not allowed":                   {split("CLIENT|PAUSE|1")},
		`SET: the key "other" is outside $key`:    {split("EVAL|return redis.call('SET', ARGV[1], 1)|1|$key|other")},
		`INCR: the key "other" is outside $key`:   {split("MULTI"), split("EVAL|return redis.pcall('INCR', 'other')|0"), split("EXEC")},
		`it sent a script, which breaks the rule`: {{"FUNCTION", "LOAD", library}, split("FCALL|f|0")},
		"larger than the limit":                   {{"SET", "$key", strings.Repeat("x", 5<<20)}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			if commands[0][0] == "FUNCTION" && strings.HasPrefix(redistest.Start(t).Version, "6.") {
				t.Skip("the server has no functions")
			}
			if err := firstOperation(t, private(t), 0, sending(commands...)); !strings.Contains(err.Error(), cause) {
				t.Error(err)
			}
		})
	}
}

func TestALibraryLeavesTheUsersServerUnharmed(t *testing.T) {
	t.Parallel()
	const endless = "EVAL|while true do redis.call('GET', KEYS[1]) end|1|$key"
	for _, c := range []struct {
		line, cause string
	}{
		{line: "SET|mutex:$key|1", cause: `its key "mutex:$key" does not start with`},
		{line: "EVAL|return redis.call('SET', 'mutex:' .. KEYS[1], 1)|1|$key", cause: "does not start with $key"},
		{line: "FCALL|f|0", cause: "run it on a private server"},
		{line: endless, cause: "could loop"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			own := redistest.Start(t)
			err := firstOperation(t, harness.Server{Address: &own.Address, Binary: "no-such-server"}, 0, sending(split(c.line)))
			if keys, _ := own.KeyCount(); !strings.Contains(err.Error(), c.cause) || keys > 0 {
				t.Errorf("%v, with %d keys left", err, keys)
			}
		})
	}
	t.Run("a script that loops is met in the rehearsal", func(t *testing.T) {
		t.Parallel()
		own := redistest.Start(t)
		p := proxy.New(proxy.Options{Strategy: strategies.Strategy{Workload: "counter", Name: "mine"}, Ops: proxy.Ops{
			"add": func(call proxy.Call) (strategies.Reply, error) {
				sending(split(endless))(call) // whose error it swallows
				return strategies.Reply{}, nil
			},
		}})
		defer p.Close()
		config := harnesstest.Config(p.Strategy())
		config.Server.Address, config.Server.Binary = &own.Address, redistest.Binary(t)
		_, err := harness.Run(t.Context(), config)
		calls, _ := redis.String(redistest.Do(t, redistest.Dial(t, own), "INFO", "commandstats"), nil)
		if err == nil || !strings.Contains(err.Error(), "the script loops") || strings.Contains(calls, "cmdstat_eval") {
			t.Errorf("%v, after %s", err, calls)
		}
	})
}

func TestALibraryThatHangsIsNamed(t *testing.T) {
	t.Parallel()
	err := firstOperation(t, private(t), 100*time.Millisecond, func(proxy.Call) { <-t.Context().Done() })
	if !strings.Contains(err.Error(), "counter/mine: it hangs") {
		t.Error(err)
	}
}
