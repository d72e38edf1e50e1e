package wire

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/gomodule/redigo/redis"
)

// Endpoint is one server and how to log in to it.
type Endpoint struct {
	Network, Addr  string
	User, Password string
	DB             int
	TLS            *tls.Config
	// seedName is the name by which a cluster was reached, for a node that is only known by its IP address.
	seedName string
}

// dial connects and logs in. Its errors wrap ErrNotSent.
func (e Endpoint) dial() (*link, error) {
	l, err := e.open()
	// The node's certificate may be for its own address instead.
	if _, misnamed := errors.AsType[x509.HostnameError](err); misnamed && e.seedName != "" {
		e.seedName = ""
		l, err = e.open()
	}
	if err != nil {
		return nil, notSentError{fmt.Errorf("cannot connect to %s: %w", e.Addr, err)}
	}
	return l, nil
}

func (e Endpoint) open() (*link, error) {
	raw, err := net.DialTimeout(e.Network, e.Addr, Timeout)
	if errors.Is(err, syscall.EMFILE) {
		return nil, fmt.Errorf("%w: raise the limit with ulimit -n, or use fewer connections", syscall.EMFILE)
	} else if err != nil {
		return nil, plain(err)
	}
	l, err := e.greet(raw)
	if err != nil {
		_ = raw.Close()
	}
	return l, err
}

func (e Endpoint) greet(raw net.Conn) (*link, error) {
	var conn net.Conn
	conn, err := newSocket(raw)
	if err == nil && e.TLS != nil {
		conn, err = e.secure(conn)
	}
	if err != nil {
		return nil, err
	}
	l := newLink(e.Addr, raw, conn)
	return l, e.logIn(l)
}

func (e Endpoint) secure(conn net.Conn) (net.Conn, error) {
	config := e.TLS.Clone()
	host, _, _ := net.SplitHostPort(e.Addr)
	config.ServerName = cmp.Or(config.ServerName, e.seedName, host)
	secured := tls.Client(conn, config)
	err := secured.Handshake()
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("TLS handshake: %w (see TLS.RootCAs and TLS.ServerName)", err)
	} else if err != nil {
		return nil, fmt.Errorf("TLS handshake: %w (is this a TLS port?)", plain(err))
	}
	return secured, nil
}

// logIn always makes a round trip, because a server that turns a connection away
// says so in place of the first reply, and that must not pass for a command's.
func (e Endpoint) logIn(l *link) error {
	commands := []Command{{Name: "PING"}}
	if e.User != "" {
		commands[0] = Command{"AUTH", []any{e.User, e.Password}}
	} else if e.Password != "" {
		commands[0] = Command{"AUTH", []any{e.Password}}
	}
	if e.DB != 0 {
		commands = append(commands, Command{"SELECT", []any{e.DB}})
	}
	replies := make([]any, len(commands))
	_, err := l.exchange(commands, replies)
	for i, reply := range replies {
		if refusal, ok := reply.(redis.Error); ok {
			if err := e.explain(commands[i].Name, refusal); err != nil {
				return err
			}
		}
	}
	switch {
	case err == nil:
		return nil
	case ErrorKind(err) == "timeout":
		return plain(err)
	case e.TLS == nil:
		return fmt.Errorf("%w (is this a Redis port, and does it need Address.TLS?)", plain(err))
	}
	return fmt.Errorf("%w (does it need a TLS client certificate: TLS.Certificates?)", plain(err))
}

// explain words a refusal to log in, or returns nil if the connection is usable all the same.
// The result is not a redis.Error, which callers take for the reply to their own command.
func (e Endpoint) explain(command string, refusal redis.Error) error {
	// A server that does not know AUTH quotes its arguments.
	text, _, _ := strings.Cut(string(refusal), ", with args")
	switch kind := ErrorKind(refusal); {
	case strings.HasPrefix(text, "ERR max number of clients"):
		return errors.New("the server has reached its maxclients limit, which its limit of open files (ulimit -n) also caps: raise it, or use fewer connections")
	case kind == "NOAUTH":
		return errors.New("authentication required: give a password with Address.Password or the URL")
	case kind == "WRONGPASS":
		return errors.New("authentication failed: wrong password or user name (WRONGPASS)")
	case kind == "DENIED":
		return errors.New("the server is in protected mode and only accepts loopback connections")
	case command == "AUTH":
		return fmt.Errorf("authentication failed: %s", text)
	case command == "SELECT":
		return fmt.Errorf("database %d: %s", e.DB, text)
	}
	return nil
}

// Listen opens a connection on which one goroutine may wait for messages, for any length of time, while another subscribes.
func (e Endpoint) Listen() (redis.Conn, error) {
	l, err := e.dial()
	if err != nil {
		return nil, err
	}
	return redis.NewConn(l.stream.Conn, 0, 0), nil
}
