package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
)

func TestCleanRemovesOnlyDeadRuns(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	guest, conn := redistest.Guest(t, srv, "app:"), redistest.Dial(t, srv)
	dead, going, elsewhere := server.NewRunID(), server.NewRunID(), server.NewRunID()
	redistest.Do(t, conn, "MSET", "app:user:1", 1, "app:"+dead+":{a}", 1, "app:"+dead+":{b}", 1)
	for _, library := range []string{"theirs", server.Namespace(dead) + "_x", server.Namespace(elsewhere) + "_x"} {
		redistest.LoadLibrary(t, srv, library)
	}
	theirs, err := server.Connect(t.Context(), guest)
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	stop := theirs.Heartbeat("app:", going)
	defer stop()

	clean := func(flag string, lines ...string) {
		t.Helper()
		var out strings.Builder
		status := execute(t.Context(), slices.Concat([]string{"clean", "--prefix", "app:", flag}, loginFlags(guest)), &out, &out)
		for _, line := range lines {
			if status != exitHeld || !strings.Contains(out.String(), line) {
				t.Errorf("exit %d, without %q:\n%s", status, line, &out)
			}
		}
	}
	clean("--force=false", dead+": removed 2 keys and 1 function library", going+": still going", elsewhere+": has functions but no keys")
	stop()
	clean("--force", going+": removed 1 key and 0", elsewhere+": removed 0 keys and 1")
	clean("--force", "Nothing to remove")
	redistest.Do(t, conn, "FCALL", "theirs", 0)
	if keys, err := srv.Keys(""); !slices.Equal(keys, []string{"app:user:1"}) {
		t.Errorf("left %q, %v", keys, err)
	}
}

func TestCleanNeedsAnAddress(t *testing.T) {
	var out strings.Builder
	if status := execute(t.Context(), []string{"clean"}, &out, &out); status != exitUsage || !strings.Contains(out.String(), "name the server") {
		t.Errorf("exit %d: %s", status, &out)
	}
}
