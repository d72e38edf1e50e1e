package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/atombench/atombench/internal/process"
	"github.com/atombench/atombench/internal/wire"
)

const (
	// startTimeout allows for a machine under heavy load.
	startTimeout = 15 * time.Second
	pollInterval = 2 * time.Millisecond
	portAttempts = 10
)

// baseConfig goes to the server's standard input, which keeps the password out of
// the process list and off the disk. lua-time-limit is busy-reply-threshold by the
// name that every version knows; it is below wire.Timeout, so that a script that
// never ends shows as BUSY rather than as silence.
const baseConfig = `bind 127.0.0.1
port %[1]d
requirepass %[2]s
masterauth %[2]s
save ""
appendonly no
maxclients 32000
tcp-backlog 4096
lua-time-limit 1000
repl-diskless-sync no
`

// busOffset is how far above its port a cluster node talks to the others. Redis 6.2 has no setting for it.
const busOffset = 10000

var errPortTaken = errors.New("its port is taken")

// child is a private server: a folder, a port, and the process now using them.
type child struct {
	options  Options
	password string
	dir      string
	port     int
	dismiss  func() // the folder's janitor

	mu      sync.Mutex
	process *process.Process
	closed  bool
}

func startChild(ctx context.Context, options Options, password string) (*child, error) {
	dir, err := os.MkdirTemp("", "atombench-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the private server: %w", err)
	}
	c := &child{options: options, password: password, dir: dir, dismiss: startJanitor(dir)}
	// A port is only known to have been free a moment ago.
	for range portAttempts {
		if c.port, err = freePort(options.Cluster); err == nil {
			err = c.launch(ctx)
		}
		if !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		_ = c.close()
		return nil, err
	}
	return c, nil
}

// freePort finds a port, and for a cluster's node one whose bus port is free too.
func freePort(cluster bool) (port int, err error) {
	port, err = tryPort(0)
	if err != nil {
		return 0, fmt.Errorf("cannot find a port for the private server: %w", err)
	}
	if !cluster {
		return port, nil
	}
	// Going up instead might pass the last port.
	if port, err = tryPort(port - busOffset); err != nil {
		return 0, errPortTaken
	}
	return port, nil
}

func tryPort(port int) (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(DefaultHost), Port: port})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func (c *child) address() Address {
	addr := net.JoinHostPort(DefaultHost, strconv.Itoa(c.port))
	return Address{Network: "tcp", Addr: addr, Password: c.password, Cluster: c.options.Cluster}
}

// do runs one command on a connection of its own.
func (c *child) do(name string, args ...any) error {
	conn := c.dial()
	defer conn.Close()
	_, err := conn.Do(name, args...)
	return err
}

func (c *child) dial() *wire.Conn {
	address := c.address()
	return wire.NewConn(wire.Direct(address.endpoint(address.Addr), nil), nil)
}

// launch starts the program and waits until it answers. The password proves that
// the answer is its own, and not that of whatever else has taken the port.
func (c *child) launch(ctx context.Context) error {
	config := fmt.Sprintf(baseConfig, c.port, c.password)
	if c.options.Cluster {
		config += "cluster-enabled yes\n"
	}
	cmd := exec.Command(c.options.Binary, append([]string{"-"}, c.options.Args...)...)
	cmd.Dir, cmd.Stdin = c.dir, strings.NewReader(config)
	// Redis 7.2 and later exit if the locale is not installed. This also makes Lua compare text alike everywhere.
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	log := &process.Tail{Keep: 4096}
	cmd.Stdout, cmd.Stderr = log, log
	p, err := process.Start(cmd)
	if err == nil {
		c.process = p
		err = await(ctx, "an answer", func() (bool, error) { return c.answers(p, log) })
	}
	if err != nil {
		p.Kill()
		return fmt.Errorf("cannot start %s: %w", c.options.Binary, err)
	}
	return nil
}

func (c *child) answers(p *process.Process, log *process.Tail) (bool, error) {
	select {
	case <-p.Exited:
		if strings.Contains(log.String(), "in use") {
			return false, errPortTaken
		}
		words := strings.ReplaceAll(lastWords(log.String()), c.password, "***")
		if words == "" {
			return false, fmt.Errorf("it ended with %v and said nothing: is it a Redis or Valkey server?", p.Cmd.ProcessState)
		}
		return false, fmt.Errorf("it ended with %v, saying %q", p.Cmd.ProcessState, words)
	default:
		return c.do("PING") == nil, nil
	}
}

// lastWords is the last two lines of a log, as one: a configuration error takes two.
func lastWords(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-2):], " ")), " ")
}

// await polls until done reports true or an error.
func await(ctx context.Context, what string, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("waited %v for %s", startTimeout, what))
	defer cancel()
	for pause := pollInterval; ; pause = min(pause+pause/4, 25*pollInterval) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// ended is how the process ended, or nil while it runs.
func (c *child) ended() *os.ProcessState {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.process.Exited:
		return c.process.Cmd.ProcessState
	default:
		return nil
	}
}

func (c *child) kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.process.Kill()
}

func (c *child) restart(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errors.New("the server is closed")
	}
	c.process.Kill()
	// An outgoing connection may have borrowed the port meanwhile.
	return await(ctx, "its port", func() (bool, error) {
		if err := c.launch(ctx); !errors.Is(err, errPortTaken) {
			return true, err
		}
		return false, nil
	})
}

func (c *child) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	c.closed = true
	if c.process != nil {
		c.process.Kill()
	}
	defer c.dismiss()
	return os.RemoveAll(c.dir)
}
