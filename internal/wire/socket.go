package wire

import (
	"errors"
	"net"
	"os"
	"time"
)

// Timeout is about how long a dial or a round trip waits for a silent server.
const Timeout = 3 * time.Second

// ticks is how many deadlines make up Timeout.
const ticks = 8

// socket times out without touching a timer on each call. Its deadlines are left
// to pass and renewed when they do; only a call that sees a whole Timeout of them
// pass fails. Counting them also means that suspending this process times nothing out.
type socket struct{ net.Conn }

func newSocket(conn net.Conn) (socket, error) {
	return socket{conn}, conn.SetDeadline(nextTick())
}

func nextTick() time.Time { return time.Now().Add(Timeout / ticks) }

func (s socket) Read(p []byte) (int, error) {
	for passed := 0; ; passed++ {
		n, err := s.Conn.Read(p)
		if err == nil || passed == ticks || !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if err := s.SetReadDeadline(nextTick()); err != nil {
			return 0, err
		}
	}
}

func (s socket) Write(p []byte) (int, error) {
	for written, passed := 0, 0; ; passed++ {
		n, err := s.Conn.Write(p[written:])
		written += n
		if err == nil || passed == ticks || !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if err := s.SetWriteDeadline(nextTick()); err != nil {
			return written, err
		}
	}
}
