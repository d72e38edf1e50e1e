package server_test

import (
	"maps"
	"testing"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
)

func TestRuns(t *testing.T) {
	t.Parallel()
	private := redistest.Start(t)
	srv, conn := connect(t, redistest.Guest(t, private, "app:")), redistest.Dial(t, private)
	going, killed, silent, elsewhere := server.NewRunID(), server.NewRunID(), server.NewRunID(), server.NewRunID()
	defer srv.Heartbeat("app:", going)()
	srv.Heartbeat("app:", killed)()
	for _, id := range []string{going, killed, elsewhere} {
		redistest.LoadLibrary(t, srv, server.Namespace(id)+"_lock")
	}
	redistest.Do(t, conn, "MSET", "app:"+killed+":{k}", 1, "app:"+silent+":{k}", 1, "other:"+elsewhere+":{k}", 1)

	// The user's own, though they have a run's shape, or even hold a real id.
	redistest.LoadLibrary(t, srv, "atombench_r0123456789abcdef_lock")
	redistest.Do(t, conn, "MSET", "app:r0123456789abcdef:k", 1, "app:"+server.NewRunID(), 1, "app:"+server.NewRunID()+"0:k", 1, "app:", 1)

	got := map[string]server.RunState{}
	for _, run := range must(srv.Runs("app:")) {
		got[run.ID] = run.State
	}
	want := map[string]server.RunState{going: server.Going, killed: server.Dead, silent: server.Dead, elsewhere: server.Elsewhere}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if keys, libraries, err := srv.DeleteRun("app:", killed); keys != 2 || libraries != 1 || err != nil {
		t.Errorf("deleted %d keys and %d libraries: %v", keys, libraries, err)
	}
}
