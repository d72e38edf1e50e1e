package load

import (
	"time"

	"golang.org/x/sys/windows"
)

// processCPU is the processor time that this process has used, plus a constant.
func processCPU() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // fails only for a bad handle
	return time.Duration(kernel.Nanoseconds() + user.Nanoseconds())
}
