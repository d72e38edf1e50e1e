package server_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/internal/wire"
)

func running(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !bytes.Contains(status, []byte("zombie"))
}

func TestServerDiesWithItsParent(t *testing.T) {
	for _, death := range []string{"SIGKILL", "panic"} {
		parent := exec.Command(os.Args[0])
		parent.Env = append(os.Environ(), parentVariable+"="+redistest.Binary(t))
		stdin, stdout := must(parent.StdinPipe()), must(parent.StdoutPipe())
		check(t, parent.Start())
		var (
			pid int
			dir string
		)
		must(fmt.Fscan(stdout, &pid, &dir))
		if !running(pid) || must(syscall.Getpgid(pid)) == must(syscall.Getpgid(parent.Process.Pid)) {
			t.Error("the server is not running in a process group of its own")
		}

		if death == "SIGKILL" {
			check(t, parent.Process.Kill())
		}
		check(t, stdin.Close())
		_ = parent.Wait()
		for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(5 * time.Millisecond) {
			if _, err := os.Stat(dir); err != nil && !running(pid) {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("after %s, process %d or %s is still there", death, pid, dir)
			}
		}
	}
}

func TestServerOutlivesTheThreadThatAskedForIt(t *testing.T) {
	binary, started := redistest.Binary(t), make(chan *server.Server)
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread ends with the goroutine
		started <- must(server.Start(t.Context(), server.Options{Binary: binary}))
	}()
	srv := <-started
	defer srv.Close()
	time.Sleep(50 * time.Millisecond)
	check(t, srv.Ping())
}

func TestPasswordIsNotInTheProcessList(t *testing.T) {
	srv := redistest.Start(t, "--set-proc-title", "no")
	if line := must(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", srv.Pid()))); bytes.Contains(line, []byte(srv.Password)) {
		t.Errorf("its command line is %q", line)
	}
}

func TestFrozenServer(t *testing.T) {
	t.Parallel()
	srv := redistest.Start(t)
	check(t, syscall.Kill(srv.Pid(), syscall.SIGSTOP))
	if err := srv.Ping(); wire.ErrorKind(err) != "timeout" {
		t.Errorf("Ping: %v", err)
	}
	check(t, srv.Close())
	if running(srv.Pid()) {
		t.Error("it survived Close")
	}
}

func TestStartTriesAnotherPort(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	// The first launch in a folder is pointed at the port that is taken.
	wrapper := filepath.Join(t.TempDir(), "server")
	script := fmt.Sprintf("#!/bin/sh\nmkdir tried && exec '%[1]s' \"$@\" --port %[2]d\nexec '%[1]s' \"$@\"\n", redistest.Binary(t), taken.Addr().(*net.TCPAddr).Port)
	check(t, os.WriteFile(wrapper, []byte(script), 0o700))
	srv := must(server.Start(t.Context(), server.Options{Binary: wrapper}))
	defer srv.Close()
	check(t, srv.Ping())
}
