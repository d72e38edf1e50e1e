// Package process starts child programs so that none outlives this one.
package process

import (
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Process is one life of a program, in a process group of its own.
type Process struct {
	Cmd *exec.Cmd
	// Exited is closed once it has ended and its output has been read.
	Exited chan struct{}
}

// Start starts the command. The process can be killed also after an error.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, Exited: make(chan struct{})}
	cmd.SysProcAttr = attributes()
	cmd.WaitDelay = time.Second // a fork may outlive it and hold its output open
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the thread that forked ends, so
		// this goroutine keeps its thread from any other that might end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.Exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
			killGroup(cmd.Process) // whatever it has left behind
		}
	}()
	return p, <-started
}

// Kill returns once the process is gone. Only SIGKILL works on one that is frozen or stuck.
func (p *Process) Kill() {
	select {
	case <-p.Exited:
	default:
		killGroup(p.Cmd.Process)
		<-p.Exited
	}
}

// Tail keeps the end of a log.
type Tail struct {
	// Keep is how many bytes.
	Keep int

	mutex sync.Mutex
	text  []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, p...)
	if len(t.text) > 2*t.Keep {
		t.text = slices.Delete(t.text, 0, len(t.text)-t.Keep)
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.text[max(len(t.text)-t.Keep, 0):])
}
