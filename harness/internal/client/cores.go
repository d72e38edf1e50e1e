package client

import (
	"net"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/atombench/atombench/internal/process"
)

// sparing counts the callers that leave a core to their server.
var sparing struct {
	sync.Mutex
	callers, procs int
}

// CollectLess trades memory for speed in work that makes much garbage and keeps little, until the returned function is called.
func (s *Site) CollectLess() (restore func()) {
	if !s.OwnsProcess {
		return func() {}
	}
	percent := debug.SetGCPercent(600)
	return func() { debug.SetGCPercent(percent) }
}

// KeepApart keeps a single private server and this process on different cores, until the returned function is called.
// With few cores the kernel now and then puts both on one, which halves the speed of a slice for no fault of its strategy.
func (s *Site) KeepApart() (restore func()) {
	if !s.OwnsProcess || !s.Server.Private || s.Server.Cluster || s.Server.Nodes() > 1 {
		return func() {}
	}
	return process.KeepApart(s.Server.Pid())
}

// SpareACore keeps Go's scheduler off one core, if the server is on this machine,
// until the returned function is called. Its idle threads spin, and would otherwise
// take turns with the server, which costs throughput and adds milliseconds to the tail.
func (s *Site) SpareACore() (restore func()) {
	host, _, _ := net.SplitHostPort(s.Server.Addr)
	if !s.OwnsProcess || s.Server.Network != "unix" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return func() {}
	}
	sparing.Lock()
	defer sparing.Unlock()
	sparing.callers++
	if sparing.callers == 1 {
		sparing.procs = runtime.GOMAXPROCS(0)
		runtime.GOMAXPROCS(min(sparing.procs, max(runtime.NumCPU()-1, 1)))
	}
	return func() {
		sparing.Lock()
		defer sparing.Unlock()
		sparing.callers--
		if sparing.callers == 0 {
			runtime.GOMAXPROCS(sparing.procs)
		}
	}
}
