//go:build unix && !linux

package process

import "syscall"

// attributes keep Ctrl-C from reaching the child before the run has drained.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
