package process

import (
	"os"
	"os/exec"
	"syscall"
)

// attributes keep Ctrl-C from reaching the child before the run has drained.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }

// Shell is a command line as the system's shell runs it.
func Shell(line string) *exec.Cmd { return exec.Command("cmd", "/C", line) }
