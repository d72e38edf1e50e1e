package server

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// process is one life of a server program.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	log    logTail // only to be read once exited is closed
}

func spawn(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.log, &p.log
	cmd.SysProcAttr = serverAttributes()
	cmd.WaitDelay = time.Second // a fork may outlive it and hold the log open
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the thread that forked ends, so
		// this goroutine keeps its thread from any other that might end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
		}
	}()
	return p, <-started
}

// kill returns once the process is gone. There is nothing to save, and only
// SIGKILL works on a server that is frozen or stuck in a script.
func (p *process) kill() {
	select {
	case <-p.exited:
	default:
		killGroup(p.cmd.Process)
		<-p.exited
	}
}

// logTail keeps the end of a log.
type logTail []byte

func (t *logTail) Write(p []byte) (int, error) {
	const keep = 4096
	*t = append(*t, p...)
	*t = slices.Delete(*t, 0, max(0, len(*t)-keep))
	return len(p), nil
}

// lastWords is the last two lines, as one: a configuration error takes two.
func (t *logTail) lastWords() string {
	lines := strings.Split(strings.TrimSpace(string(*t)), "\n")
	return strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-2):], " ")), " ")
}
