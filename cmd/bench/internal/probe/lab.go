package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/mna/redisc"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
)

// lab gives one experiment its server, keys and clients, and keeps its transcript.
//
// So that an experiment reads as a plain list of commands, whatever stops it
// panics with a halt, which conduct recovers. Only the experiment's own
// goroutine may therefore use a lab.
type lab struct {
	ctx    context.Context
	server *server.Server
	binary string
	// runPrefix starts all keys of the run; keyPrefix adds a hash tag and the probe's name.
	runPrefix, keyPrefix string
	steps                []Step

	started     []io.Closer
	background  sync.WaitGroup
	connections []wire.Transport
}

// halt ends an experiment early, with an outcome or else an error.
type halt struct {
	outcome Outcome
	err     error
}

func newLab(ctx context.Context, target Target, runPrefix, probeName string) *lab {
	return &lab{
		ctx: ctx, server: target.Server, binary: target.Binary,
		runPrefix: runPrefix, keyPrefix: runPrefix + "{" + probeName + "}:",
	}
}

func (l *lab) conduct(experiment func(*lab) Outcome) (outcome Outcome, err error) {
	defer func() { err = errors.Join(err, l.close()) }()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case halt:
			outcome, err = cause.outcome, cause.err
		default:
			panic(cause)
		}
	}()
	return experiment(l), nil
}

// close ends the servers first, which frees any client that waits on an endless script.
func (l *lab) close() (err error) {
	for _, started := range l.started {
		err = errors.Join(err, started.Close())
	}
	l.background.Wait()
	l.hangUp()
	return err
}

// hangUp drops every connection. A client that is used again redials.
func (l *lab) hangUp() {
	for _, connection := range l.connections {
		_ = connection.Close()
	}
}

func (l *lab) must(err error) {
	if err != nil {
		panic(halt{err: err})
	}
}

func (l *lab) note(format string, args ...any) {
	l.steps = append(l.steps, Step{Note: fmt.Sprintf(format, args...)})
}

// key names a key of this experiment. All of them share a cluster slot.
func (l *lab) key(name string) string { return l.keyPrefix + name }

func (l *lab) withoutPrefix(text string) string {
	return strings.NewReplacer(l.keyPrefix, "", l.runPrefix, "").Replace(text)
}

// startServer moves the experiment to a new private server with these settings.
func (l *lab) startServer(settings ...string) {
	l.start(server.Options{Args: settings})
}

func (l *lab) start(options server.Options) {
	options.Binary = l.binary
	started, err := server.Start(l.ctx, options)
	l.must(err)
	l.server = started
	l.started = append(l.started, started)
}

// startPair moves the experiment to a new private primary, and returns a client of its replica.
func (l *lab) startPair(settings ...string) *client {
	pair, err := server.StartReplicated(l.ctx, server.Options{Binary: l.binary, Args: settings})
	l.must(err)
	l.server = pair.Primary
	l.started = append(l.started, pair)
	return l.clientOf("R", endpoint(pair.Replica.Address))
}

func (l *lab) restartServer() {
	l.hangUp()
	l.must(l.server.Restart(l.ctx))
	l.note("The server is restarted.")
}

func (l *lab) client(name string) *client { return l.clientFor(name, l.key("")) }

// clientFor connects straight to the node that serves key. A cluster's routing
// transport would not do: it holds a transaction back and answers QUEUED itself.
func (l *lab) clientFor(name, key string) *client {
	node := endpoint(l.server.Address)
	if !l.server.Cluster {
		return l.clientOf(name, node)
	}
	cluster, err := wire.Discover(node)
	l.must(err)
	var c *client
	for _, addr := range cluster.Primaries() {
		c = l.clientOf(name, cluster.Node(addr))
		replies, err := c.exchange(cmd("EXISTS", key))
		l.must(err)
		if refusal, _ := replies[0].(error); redisc.ParseRedir(refusal) == nil {
			break
		}
	}
	return c
}

func (l *lab) clientOf(name string, node wire.Endpoint) *client {
	c := &client{lab: l, name: name, transport: wire.Direct(node, nil)}
	l.connections = append(l.connections, c.transport)
	return c
}

func endpoint(a server.Address) wire.Endpoint {
	return wire.Endpoint{Network: a.Network, Addr: a.Addr, User: a.User, Password: a.Password, DB: a.DB, TLS: a.TLS}
}
