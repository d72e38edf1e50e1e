package wire

import (
	"fmt"
	"net"
	"time"

	"github.com/gomodule/redigo/redis"
)

// link is one open connection. One goroutine may encode and write while another reads.
type link struct {
	addr   string
	stream stream
	codec  redis.Conn // redigo, over stream
	// raw is the socket below any TLS.
	raw net.Conn
	// lastUsed belongs to the goroutine that writes.
	lastUsed time.Duration
}

// stream is the connection as redigo sees it. It holds back what redigo writes,
// 4 KB at a time, so that a flush of any size leaves in one piece.
type stream struct {
	net.Conn
	unwritten []byte
	received  int64
	// limit is the value of received at which the reply being read is too large.
	limit int64
}

func (s *stream) Write(p []byte) (int, error) {
	s.unwritten = append(s.unwritten, p...)
	return len(p), nil
}

func (s *stream) Read(p []byte) (int, error) {
	if s.received >= s.limit {
		return 0, ErrReplyTooLarge
	}
	n, err := s.Conn.Read(p[:min(int64(len(p)), s.limit-s.received)])
	s.received += int64(n)
	return n, err
}

// SetReadDeadline stops redigo from clearing the socket's deadline before every reply.
func (*stream) SetReadDeadline(time.Time) error { return nil }

func newLink(addr string, raw, conn net.Conn) *link {
	l := &link{addr: addr, stream: stream{Conn: conn}, raw: raw, lastUsed: time.Since(epoch)}
	l.codec = redis.NewConn(&l.stream, 0, 0)
	return l
}

// encode prepares commands for the next write and returns their size in bytes.
func (l *link) encode(commands []Command) int64 {
	before := len(l.stream.unwritten)
	for _, command := range commands {
		var plain bool
		l.stream.unwritten, plain = appendPlain(l.stream.unwritten, command)
		if !plain {
			// Neither call can fail: both only append to stream.unwritten.
			_ = l.codec.Send(command.Name, command.Args...)
			_ = l.codec.Flush()
		}
	}
	return int64(len(l.stream.unwritten) - before)
}

func (l *link) write() error {
	_, err := l.stream.Conn.Write(l.stream.unwritten)
	l.stream.unwritten = l.stream.unwritten[:0]
	return err
}

// read fills replies and returns how many bytes arrived meanwhile.
func (l *link) read(replies []any) (int64, error) {
	l.stream.received = 0
	for i := range replies {
		l.stream.limit = l.stream.received + maxReplyBytes
		reply, err := l.codec.Receive()
		if refusal, ok := err.(redis.Error); ok { //nolint:errorlint // redigo never wraps it
			reply = refusal
		} else if err != nil {
			return l.stream.received, err
		}
		replies[i] = reply
	}
	return l.stream.received, nil
}

// exchange is a whole round trip. It returns the bytes sent and received.
func (l *link) exchange(commands []Command, replies []any) (int64, error) {
	sent := l.encode(commands)
	if err := l.write(); err != nil {
		return 0, err
	}
	received, err := l.read(replies)
	return sent + received, err
}

// fail closes the link and describes why.
func (l *link) fail(cause error) error {
	_ = l.close()
	return fmt.Errorf("lost the connection to %s: %w", l.addr, plain(cause))
}

func (l *link) close() error { return l.codec.Close() }

func (l *link) broken() bool { return l.codec.Err() != nil }
