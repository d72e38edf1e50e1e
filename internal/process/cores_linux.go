package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// mostCores is the most with which KeepApart acts. With more, the kernel always has an idle one to wake a thread on.
const mostCores = 4

// KeepApart gives a process's main thread the core on which it last ran, and keeps this process off that
// core, until the returned function is called. Whatever the kernel refuses is left as it was.
func KeepApart(pid int) (restore func()) {
	var ours, theirs, alone unix.CPUSet
	core, err := lastCore(pid)
	if err != nil || unix.SchedGetaffinity(0, &ours) != nil || unix.SchedGetaffinity(pid, &theirs) != nil {
		return func() {}
	}
	if ours.Count() < 2 || ours.Count() > mostCores {
		return func() {}
	}
	rest := ours
	rest.Clear(core)
	alone.Set(core)
	_ = unix.SchedSetaffinity(pid, &alone)
	confineThreads(&rest)
	return func() {
		_ = unix.SchedSetaffinity(pid, &theirs)
		confineThreads(&ours)
	}
}

// lastCore reads field 39 of the process's stat. The second, its name, is in brackets and may hold spaces.
func lastCore(pid int) (int, error) {
	const afterName = 39 - 3
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= afterName {
		return 0, fmt.Errorf("process %d does not say where it runs", pid)
	}
	return strconv.Atoi(string(fields[afterName]))
}

// confineThreads sets the cores of every thread of this process. A new thread gets those of the one that starts it.
func confineThreads(cores *unix.CPUSet) {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = unix.SchedSetaffinity(id, cores)
		}
	}
}
