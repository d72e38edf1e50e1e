package wire_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gomodule/redigo/redis"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func TestSharedKeepsFlushesWhole(t *testing.T) {
	srv := redistest.Start(t)
	shared := srv.Shared(3)
	defer shared.Close()
	var clients errgroup.Group
	connections := make([]any, 30)
	for client := range connections {
		conn := over(t, shared.Transport(nil), nil)
		clients.Go(func() error {
			for i := range 100 {
				// Another client's command inside this flush would land in the transaction.
				word := fmt.Sprint(client, "/", i, strings.Repeat("x", i*i))
				replies, err := flush(conn, "MULTI", "ECHO "+word, "EXEC", "CLIENT ID")
				if err != nil || show(replies[:3]) != "[OK QUEUED ["+word+"]]" {
					return fmt.Errorf("client %d, flush %d: %.80s, %w", client, i, show(replies), err)
				}
				connections[client] = replies[3]
				_ = conn.Close() // must not disturb the others
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		t.Fatal(err)
	}
	users := map[any]int{}
	for _, id := range connections {
		users[id]++
	}
	if len(users) != 3 || users[connections[0]] != 10 {
		t.Errorf("clients by connection: %v", users)
	}
}

func TestSharedSurvivesBrokenConnections(t *testing.T) {
	srv := redistest.Start(t)
	shared := srv.Shared(2)
	defer shared.Close()
	var (
		clients  errgroup.Group
		stop     atomic.Bool
		failures atomic.Int64
	)
	for client := range int64(16) {
		conn := over(t, shared.Transport(nil), nil)
		clients.Go(func() error {
			// A client's counter steps by one from a base of its own, so any reply shows whose it is.
			key, last, doubtful := fmt.Sprint(client), client<<32, int64(0)
			for _, err := conn.Do("SET", key, last); err != nil; {
				_, err = conn.Do("SET", key, last)
			}
			for !stop.Load() || doubtful > 0 {
				n, err := redis.Int64(conn.Do("INCR", key))
				switch {
				case errors.Is(err, wire.ErrNotSent):
				case err != nil:
					doubtful++
					failures.Add(1)
				case n <= last || n > last+1+doubtful:
					return fmt.Errorf("client %d got %d after %d and %d unknown outcomes", client, n, last, doubtful)
				default:
					last, doubtful = n, 0
				}
			}
			return nil
		})
	}
	for admin := redistest.Dial(t, srv); failures.Load() < 200; {
		expect(t, admin, "PONG", "PING")
		redistest.Do(t, admin, "CLIENT", "KILL", "TYPE", "normal")
	}
	stop.Store(true)
	if err := clients.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestSharedFailsOnlyTheBrokenConnection(t *testing.T) {
	srv := redistest.Start(t)
	shared := srv.Shared(2)
	defer shared.Close()
	unlucky, other, neighbour := over(t, shared.Transport(nil), nil), over(t, shared.Transport(nil), nil), over(t, shared.Transport(nil), nil)
	before := redistest.Do(t, other, "CLIENT", "ID")
	if _, err := flush(unlucky, "QUIT", "PING"); err == nil {
		t.Error("a command after QUIT was answered")
	}
	expect(t, neighbour, "PONG", "PING")
	expect(t, other, show(before), "CLIENT ID")

	_ = shared.Close()
	if _, err := other.Do("PING"); !errors.Is(err, wire.ErrNotSent) {
		t.Errorf("after Close: %v", err)
	}
}
