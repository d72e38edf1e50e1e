//go:build unix && !linux

package server

import "syscall"

const usualInstallCommand = "brew install redis"

// serverAttributes keep Ctrl-C from reaching the server before the run has drained.
func serverAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
