package process

import "syscall"

// attributes keep Ctrl-C from reaching the child before the run has
// drained, and have the kernel kill it when this process dies.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
