package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/gomodule/redigo/redis"
)

// Pair is a private primary and its replica.
type Pair struct {
	Primary, Replica *Server
}

// StartReplicated starts a pair and returns once the replica acknowledges writes.
func StartReplicated(ctx context.Context, options Options) (*Pair, error) {
	if options.Cluster {
		return nil, errors.New("a primary with a replica cannot also be a cluster")
	}
	password := rand.Text()
	primary, err := start(ctx, options, password)
	if err != nil {
		return nil, err
	}
	replica, err := start(ctx, options, password)
	if err != nil {
		return nil, errors.Join(err, primary.Close())
	}
	p := &Pair{primary, replica}
	if err = replica.children[0].do("REPLICAOF", DefaultHost, primary.children[0].port); err == nil {
		err = p.catchUp(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start a replica: %w", err), p.Close())
	}
	return p, nil
}

// catchUp waits until the replica has acknowledged every write so far.
func (p *Pair) catchUp(ctx context.Context) error {
	conn := p.Primary.children[0].dial()
	defer conn.Close()
	return await(ctx, "the replica to catch up", func() (bool, error) {
		// WAIT only covers its own connection's writes. PUBLISH is one that leaves no key.
		_ = conn.Send("PUBLISH", "atombench", "")
		replicas, err := redis.Int(conn.Do("WAIT", 1, 20))
		return replicas == 1, err
	})
}

// Lag cuts the replica off. It has every write made before the call, and will
// neither get nor acknowledge any made after it.
func (p *Pair) Lag() error {
	if err := p.catchUp(context.Background()); err != nil {
		return err
	}
	// Freezing it would not do: the writes would wait in its socket.
	conn := p.Replica.children[0].dial()
	defer conn.Close()
	_ = conn.Send("CONFIG", "SET", "masterauth", "wrong")
	_, err := conn.Do("CLIENT", "KILL", "TYPE", "master")
	return err
}

// FailOver kills the primary and promotes the replica. The fields keep their
// values, so clients must turn to Replica.
func (p *Pair) FailOver() error {
	if err := p.Primary.Kill(); err != nil {
		return err
	}
	return p.Replica.children[0].do("REPLICAOF", "NO", "ONE")
}

// Close ends both servers.
func (p *Pair) Close() error { return errors.Join(p.Replica.Close(), p.Primary.Close()) }
