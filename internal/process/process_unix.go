//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// killGroup also reaches a program's forks, and a program that a wrapper script started.
func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// Shell is a command line as the system's shell runs it, with as many open files allowed as this process has.
func Shell(line string) *exec.Cmd {
	// Go raises its own limit, and lowers it again for children unless the program has set it.
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	}
	return exec.Command("/bin/sh", "-c", line)
}
