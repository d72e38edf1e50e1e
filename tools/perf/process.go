//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/atombench/atombench/results"
)

// peakMode makes this program a small go-between. Linux counts a parent's peak
// memory towards its child's, and the lab's own is large.
const peakMode = "-peak"

// usage is what a whole process took.
type usage struct {
	Time  time.Duration
	Bytes int64
}

func reportPeak(args []string) error {
	cmd := exec.CommandContext(context.Background(), args[1], args[2:]...)
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	used := usage{time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		used.Bytes *= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(used)
}

// execute runs bench, which must exit with 0.
func (l *lab) execute(args ...string) (used usage, err error) {
	self, err := os.Executable()
	if err != nil {
		return used, err
	}
	cmd := exec.CommandContext(l.ctx, self, append([]string{peakMode, l.bench}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return used, err
	}
	return used, json.Unmarshal(out, &used)
}

// run is execute for a command that saves a run.
func (l *lab) run(args ...string) (*results.Run, usage, error) {
	dir := l.newFolder()
	used, err := l.execute(append(args, "--out", dir)...)
	if err != nil {
		return nil, used, err
	}
	run, err := results.Load(dir)
	return run, used, err
}

func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", bytes/1e6) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }
