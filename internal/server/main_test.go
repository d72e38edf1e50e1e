package server_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atombench/atombench/internal/server"
)

// parentVariable makes this test binary start the named server, say where, and wait to be killed.
const parentVariable = "ATOMBENCH_TEST_PARENT_OF"

func TestMain(m *testing.M) {
	binary := os.Getenv(parentVariable)
	if binary == "" {
		goleak.VerifyTestMain(m)
		return
	}
	srv := must(server.Start(context.Background(), server.Options{Binary: binary}))
	fmt.Println(srv.Pid(), srv.Dir())
	_, _ = io.Copy(io.Discard, os.Stdin)
	panic("told to")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, address server.Address) *server.Server {
	t.Helper()
	srv, err := server.Connect(t.Context(), address)
	check(t, err)
	t.Cleanup(func() { check(t, srv.Close()) })
	return srv
}

// wantError expects one line that names the cause and holds no secret.
func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %q, want one line with %q and no password", fmt.Sprint(err), cause)
	}
}
