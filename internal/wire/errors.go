package wire

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/gomodule/redigo/redis"
)

// ErrNotSent is wrapped by the error of a round trip that certainly sent nothing.
var ErrNotSent = errors.New("not sent")

// maxReplyBytes bounds a reply, since the server and the client each hold one for every connection.
const maxReplyBytes = 4 << 20

// ErrReplyTooLarge is wrapped by the error of a round trip that was given up for that reason.
var ErrReplyTooLarge = fmt.Errorf("a reply is larger than the limit of %d MiB", maxReplyBytes>>20)

// notSentError adds ErrNotSent to an error without adding to its text.
type notSentError struct{ error }

func (e notSentError) Unwrap() []error { return []error{e.error, ErrNotSent} }

// ErrorKind names an error for counting: the first word of an error reply,
// "timeout", or else "connection".
func ErrorKind(err error) string {
	if reply, ok := errors.AsType[redis.Error](err); ok {
		word, _, _ := strings.Cut(string(reply), " ")
		return word
	}
	if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() {
		return "timeout"
	}
	return "connection"
}

// silenceError ends a wait of Timeout.
type silenceError struct{}

func (silenceError) Error() string { return fmt.Sprintf("no answer within %v", Timeout) }
func (silenceError) Unwrap() error { return os.ErrDeadlineExceeded }

// plain drops the addresses and system call names that package net puts around a cause.
func plain(err error) error {
	switch {
	case ErrorKind(err) == "timeout":
		return silenceError{}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("closed by the server (%w)", err)
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err
	}
	return err
}
