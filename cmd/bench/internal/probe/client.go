package probe

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
)

// client is one connection of an experiment.
type client struct {
	lab       *lab
	name      string
	transport wire.Transport
}

func cmd(name string, args ...any) wire.Command { return wire.Command{Name: name, Args: args} }

// exchange is a bare round trip. Unlike the other methods, it may be called on any goroutine.
func (c *client) exchange(commands ...wire.Command) ([]any, error) {
	if err := c.lab.ctx.Err(); err != nil {
		return nil, err
	}
	replies := make([]any, len(commands))
	return replies, c.transport.RoundTrip(commands, replies)
}

// do sends one command, and puts it in the transcript.
func (c *client) do(name string, args ...any) reply { return c.pipeline(cmd(name, args...))[0] }

// eval always names a key, since some hosted services refuse a script without one.
func (c *client) eval(script string, keys ...string) reply {
	if len(keys) == 0 {
		keys = []string{c.lab.key("unused")}
	}
	return c.do("EVAL", redis.Args{script, len(keys)}.AddFlat(keys)...)
}

// pipeline sends the commands in one write, and puts them in the transcript.
func (c *client) pipeline(commands ...wire.Command) []reply {
	replies := make([]reply, len(commands))
	for i, raw := range c.quietly(commands...) {
		replies[i] = c.record(commands[i], raw)
	}
	return replies
}

// quietly is a round trip that stays out of the transcript, unless it is refused.
func (c *client) quietly(commands ...wire.Command) []any {
	replies, err := c.exchange(commands...)
	c.lab.must(err)
	c.skipIfRefused(commands, replies)
	return replies
}

// refusal matches the errors that say nothing about the behaviour under test, only
// that this user may not try it here and now.
var refusal = regexp.MustCompile(`\b(NOPERM|READONLY|OOM|MISCONF|NOREPLICAS|LOADING|MASTERDOWN|` +
	`CLUSTERDOWN|MOVED|ASK|TRYAGAIN)\b|(?i:unknown (sub)?command|ACL failure|user executing the script)`)

func (c *client) skipIfRefused(commands []wire.Command, replies []any) {
	for i, raw := range replies {
		if answer := render(raw); answer.has(errorMarker) && refusal.MatchString(c.lab.withoutPrefix(string(answer))) {
			c.record(commands[i], raw)
			panic(halt{outcome: skipped("The server refused a command that this probe needs.")})
		}
	}
}

func (c *client) record(command wire.Command, raw any) reply {
	answer := reply(c.lab.withoutPrefix(string(render(raw))))
	c.summarise(c.lab.spell(command), string(answer))
	return answer
}

// summarise adds a step that stands for commands too many to list.
func (c *client) summarise(sent, answer string) {
	c.lab.steps = append(c.lab.steps, Step{Client: c.name, Sent: sent, Reply: answer})
}

const maxShownArguments = 10

// spell writes a command as one would type it into redis-cli.
func (l *lab) spell(command wire.Command) string {
	words := []string{command.Name}
	for i, arg := range command.Args {
		if i == maxShownArguments {
			words = append(words, fmt.Sprintf("(and %d more)", len(command.Args)-i))
			break
		}
		word := l.withoutPrefix(fmt.Sprint(arg))
		if strings.ContainsAny(word, " \n\"'") {
			word = strconv.Quote(word)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
