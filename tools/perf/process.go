//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/atombench/atombench/results"
)

// peakMode makes this program a small go-between. Linux counts a parent's peak
// memory towards its child's, and the lab's own is large.
const peakMode = "-peak"

// usage is what a whole process took.
type usage struct {
	// CPU includes that of a private server.
	Time, CPU time.Duration
	Bytes     int64
	Output    string
}

func reportPeak(args []string) error {
	cmd := exec.CommandContext(context.Background(), args[1], args[2:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	out, err := cmd.Output()
	// A violation or an undecided claim is an answer too.
	if status := cmd.ProcessState.ExitCode(); err != nil && status != 1 && status != 3 {
		return fmt.Errorf("%w: %s", err, &stderr)
	}
	state := cmd.ProcessState
	used := usage{Time: time.Since(start), CPU: state.UserTime() + state.SystemTime(), Bytes: state.SysUsage().(*syscall.Rusage).Maxrss, Output: string(out)}
	if runtime.GOOS != "darwin" {
		used.Bytes *= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(used)
}

// execute runs bench, which must come to an answer.
func (l *lab) execute(b binary, args ...string) (used usage, err error) {
	self, err := os.Executable()
	if err != nil {
		return used, err
	}
	cmd := exec.CommandContext(l.ctx, self, append([]string{peakMode, string(b)}, args...)...)
	out, err := cmd.Output()
	if failed, exited := errors.AsType[*exec.ExitError](err); exited {
		return used, fmt.Errorf("bench %s: %s", args[0], failed.Stderr)
	} else if err != nil {
		return used, err
	}
	return used, json.Unmarshal(out, &used)
}

// run is execute for a command that saves a run.
func (l *lab) run(b binary, args ...string) (*results.Run, usage, error) {
	dir := l.newFolder()
	used, err := l.execute(b, append(args, "--out", dir)...)
	if err != nil {
		return nil, used, err
	}
	run, err := results.Load(dir)
	return run, used, err
}

func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", bytes/1e6) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }
