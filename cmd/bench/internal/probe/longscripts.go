package probe

import (
	"fmt"
	"regexp"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/internal/words"
)

const blocksServer = "blocks the server"

var longScriptProbes = []Probe{
	{name: "stall", question: "What happens to other clients while a script runs?", disturbs: blocksServer, experiment: stall},
	{name: "busy", question: "What happens once a script goes over the time limit?", disturbs: blocksServer, experiment: busy},
	{name: "kill", question: "Can a script that has not written be stopped?", disturbs: blocksServer, experiment: kill},
	{name: "unkillable", question: "Can a script that has written be stopped?", disturbs: blocksServer, experiment: unkillable},
}

const (
	endlessLoop = "while true do end"
	// timeLimit is the older name of busy-reply-threshold, which every version knows.
	timeLimit = "--lua-time-limit"
)

// pending is a command whose reply has yet to be read.
type pending struct {
	client  *client
	done    chan struct{}
	replies []any
	err     error
}

// begin sends a command without waiting for its reply.
func (c *client) begin(command wire.Command) *pending {
	c.summarise(c.lab.spell(command), "(no reply yet)")
	p := &pending{client: c, done: make(chan struct{})}
	c.lab.background.Go(func() {
		defer close(p.done)
		p.replies, p.err = c.exchange(command)
	})
	return p
}

func (p *pending) answered() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *pending) await() reply {
	<-p.done
	p.client.lab.must(p.err)
	answer := render(p.replies[0])
	p.client.summarise("(the reply arrives)", string(answer))
	return answer
}

func stall(l *lab) Outcome {
	l.startServer(timeLimit, "60000")
	a, b, phase := l.client("A"), l.client("B"), l.key("phase")
	b.do("SET", phase, "before")
	lastReply := time.Now()
	script := a.begin(cmd("EVAL", "redis.call('SET', KEYS[1], 'during') for i = 1, 2e7 do end "+
		"return redis.call('SET', KEYS[1], 'after')", 1, phase))

	var (
		seen    reply
		longest time.Duration
	)
	for over := false; !over && seen != `"during"`; lastReply = time.Now() {
		over = script.answered()
		seen = render(b.quietly(cmd("GET", phase))[0])
		longest = max(longest, time.Since(lastReply))
	}
	b.summarise("GET phase, over and over", fmt.Sprintf("%s, with no reply for %s", seen, words.Duration(longest)))
	script.await()
	ran := b.timeInScripts()
	l.note("The server says that the script took %s.", words.Duration(ran))
	return observedIf(seen == `"after"` && ran > 0 && longest > ran/2, "blocks",
		"Other clients wait for the whole script, and never see a state from the middle of it. "+
			"That is what makes it atomic, and it adds the script's time to everybody's latency.")
}

var evalMicroseconds = regexp.MustCompile(`cmdstat_eval:calls=\d+,usec=(\d+)`)

func (c *client) timeInScripts() time.Duration {
	statistics, err := redis.String(c.quietly(cmd("INFO", "commandstats"))[0], nil)
	c.lab.must(err)
	match := evalMicroseconds.FindStringSubmatch(statistics)
	if match == nil {
		return 0
	}
	microseconds, _ := reply(match[1]).integer()
	return time.Duration(microseconds) * time.Microsecond
}

// hang starts a server, and has client A hang it with a script. It returns once
// client B is turned away, or A has its reply after all.
func (l *lab) hang(script string) (b *client, running *pending) {
	l.startServer(timeLimit, "50")
	l.note("The time limit, busy-reply-threshold, is set to 50 ms.")
	a, b := l.client("A"), l.client("B")
	b.quietly(cmd("PING")) // logs in while the server still listens
	running = a.begin(cmd("EVAL", script, 1, l.key("count")))
	for !running.answered() && !render(b.quietly(cmd("PING"))[0]).failed() {
		time.Sleep(time.Millisecond)
	}
	return b, running
}

func busy(l *lab) Outcome {
	b, script := l.hang(endlessLoop)
	read, ping := b.do("GET", l.key("other")), b.do("PING")
	return observedIf(read.failedWith("BUSY") && ping.failedWith("BUSY") && !script.answered(), "refuses-others",
		"The limit does not stop the script. From then on other clients get BUSY instead of waiting, "+
			"even for PING, so health checks fail too.")
}

func kill(l *lab) Outcome {
	b, script := l.hang(endlessLoop)
	killed := b.do("SCRIPT", "KILL") == "OK" && script.await().failed()
	return observedIf(killed && b.do("PING") == "PONG", "killable",
		"SCRIPT KILL stops a script that has not written. Its caller gets an error, and the server is back.")
}

func unkillable(l *lab) Outcome {
	b, _ := l.hang("redis.call('INCR', KEYS[1]) " + endlessLoop)
	refused := b.do("SCRIPT", "KILL").failedWith("UNKILLABLE")
	return observedIf(refused && b.do("PING").failedWith("BUSY"), "unkillable",
		"After its first write a script cannot be stopped short of ending the server, "+
			"which loses whatever was not saved. Bound every loop.")
}
