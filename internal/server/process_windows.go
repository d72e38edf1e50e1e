package server

import (
	"os"
	"syscall"
)

const usualInstallCommand = "wsl sudo apt-get install redis-server"

// serverAttributes keep Ctrl-C from reaching the server before the run has drained.
func serverAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }

// startJanitor does nothing here: a killed process leaves its folder behind.
func startJanitor(string) (dismiss func()) { return func() {} }
