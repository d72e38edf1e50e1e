package server

import "syscall"

const usualInstallCommand = "sudo apt-get install redis-server"

// serverAttributes keep Ctrl-C from reaching the server before the run has
// drained, and have the kernel kill it when this process dies.
func serverAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
