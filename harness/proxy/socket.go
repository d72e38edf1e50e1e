package proxy

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/redcon"

	"github.com/atombench/atombench/internal/command"
)

// mostCommandBytes bounds what a library may send before a command is complete.
const mostCommandBytes = 4 << 20

// socket is one of the library's connections.
type socket struct {
	*endpoint
	node int
	conn net.Conn
	// served is the client whose commands it last carried.
	served *tenant
	late   link
	// inTransaction is set from MULTI until its end has been answered, and queued has the commands since.
	inTransaction bool
	queued        []words
	subscription  *subscription

	// writing guards resp3 and the connection, to which messages are pushed too.
	writing sync.Mutex
	resp3   bool
}

func (s *socket) serve() {
	defer s.hangUp()
	// Each read has room for a whole pipeline, so that the same one is not split in one run and whole in the next.
	const room = 8 << 10
	var received []byte
	for {
		received = slices.Grow(received, room)
		n, err := s.conn.Read(received[len(received):cap(received)])
		if err != nil {
			return
		}
		commands, rest, err := splitCommands(received[:len(received)+n])
		if err != nil {
			s.proxy.fail(err)
			return
		}
		received = append(received[:0], rest...)
		if s.answer(commands) != nil {
			return
		}
	}
}

// splitCommands reads the commands that are complete.
func splitCommands(received []byte) (commands []words, rest []byte, err error) {
	for {
		complete, args, _, leftover, err := redcon.ReadNextCommand(received, nil)
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("what it sent is not RESP: %w", err)
		case !complete && len(received) > mostCommandBytes:
			return nil, nil, fmt.Errorf("it sent a command larger than the limit of %d MiB", mostCommandBytes>>20)
		case !complete:
			return commands, received, nil
		}
		received = leftover
		if len(args) == 0 {
			continue
		}
		c := words{strings.ToUpper(string(args[0]))}
		for _, arg := range args[1:] {
			c = append(c, string(arg))
		}
		commands = append(commands, c)
	}
}

func (s *socket) hangUp() {
	_ = s.conn.Close()
	s.remove(s)
	s.late.close()
	if s.subscription != nil {
		s.subscription.close()
	}
	if s.served != nil {
		s.served.hangUp(s)
	}
}

// answer replies to commands that arrived together. Those for the server go there together, where they can.
func (s *socket) answer(commands []words) error {
	var out []byte
	for len(commands) > 0 {
		size := s.batch(commands)
		var err error
		switch first := commands[0]; {
		case size > 0:
			out, err = s.forward(out, commands[:size])
		case s.isForSubscription(first):
			err = errors.Join(s.write(out), s.subscribe(first))
			out = nil
		case first[0] == "QUIT":
			return errors.Join(s.write(redcon.AppendOK(out)), io.EOF)
		default:
			reply := s.local(first)()
			out = s.encoding().appendReply(out, first, reply)
		}
		if err != nil {
			return err
		}
		commands = commands[max(size, 1):]
	}
	return s.write(out)
}

// batch counts the first commands that make one round trip to the server. One that blocks goes alone, as does a watchdog's.
func (s *socket) batch(commands []words) int {
	inTransaction := s.inTransaction
	for i, c := range commands {
		_, blocks := blockingTime(c)
		switch {
		case !inTransaction && s.isUnrelated(commands[:i], c):
			return i
		case inTransaction:
			inTransaction = !command.EndsTransaction(c[0])
		case blocks, s.proxy.options.Strategy.ServerClock && s.proxy.habits.renews(signature(commands[i:i+1])):
			return max(i, 1)
		case c[0] == "QUIT" || s.isForSubscription(c) || s.local(c) != nil:
			return i
		default:
			inTransaction = c[0] == "MULTI"
		}
	}
	return len(commands)
}

// isUnrelated reports whether a command is about another request's key than those before it, and only happened to arrive with them.
func (s *socket) isUnrelated(before []words, next words) bool {
	if len(before) == 0 {
		return false
	}
	earlier, key := s.remembered(before), s.remembered([]words{next})
	return earlier != "" && key != "" && key != earlier
}

func (s *socket) forward(out []byte, commands []words) ([]byte, error) {
	s.served = s.tenant.Load()
	replies, err := s.served.forward(s, commands)
	if err != nil {
		return nil, err
	}
	if replies[0] == any(clientGone) && s.served.hasLeft.Load() {
		time.Sleep(quiet) // A library may try again for ever.
	}
	encoding := s.encoding()
	for i, c := range commands {
		results, committed := replies[i].([]any)
		if c[0] == "EXEC" && committed && len(results) == len(s.queued) {
			out = redcon.AppendArray(out, len(results))
			for j, result := range results {
				out = encoding.appendReply(out, s.queued[j], result)
			}
		} else {
			out = encoding.appendReply(out, c, replies[i])
		}
		switch {
		case command.EndsTransaction(c[0]):
			s.inTransaction, s.queued = false, nil
		case c[0] == "MULTI" && replies[i] == "OK":
			s.inTransaction = true
		case s.inTransaction && replies[i] == "QUEUED":
			s.queued = append(s.queued, c)
		}
	}
	return out, nil
}

func (s *socket) encoding() encoding {
	s.writing.Lock()
	defer s.writing.Unlock()
	return encoding{resp3: s.resp3}
}

func (s *socket) write(out []byte) error {
	if len(out) == 0 {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.conn.Write(out)
	return err
}
