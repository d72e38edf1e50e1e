//go:build unix

package server

import (
	"os"
	"os/exec"
	"syscall"
)

// startJanitor has dir removed even if this process is killed: a shell waits for
// the end of a pipe that only this process holds. Without a shell there is no janitor.
func startJanitor(dir string) (dismiss func()) {
	janitor := exec.Command("/bin/sh", "-c", `read -r _ || rm -rf -- "$1"`, "atombench-janitor", dir)
	janitor.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := janitor.StdinPipe()
	if err != nil || janitor.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = pipe.Write([]byte("\n"))
		_ = janitor.Wait()
	}
}
