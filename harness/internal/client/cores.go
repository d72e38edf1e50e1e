package client

import (
	"net"
	"runtime"
	"runtime/debug"
	"sync"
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
