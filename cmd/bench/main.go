// Command bench compares ways of doing atomic work on Redis: which are correct, and what they cost.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// The exit statuses that users' scripts rely on.
const (
	exitHeld        = 0
	exitBroken      = 1
	exitUsage       = 2
	exitUndecided   = 3
	exitInterrupted = 130
)

// exitStatus ends a command that has already said all it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first interrupt drains and saves, and a later one ends the process at once.
	// One that comes right after is the same request, as timeout and make pass it on.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute is the whole program as a function of its arguments and writers.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := newRootCommand(args, stdout, stderr).ExecuteContext(ctx)
	status, silent := errors.AsType[exitStatus](err)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err == nil:
		return exitHeld
	case silent:
		return int(status)
	}
	fmt.Fprintln(stderr, "bench:", oneSafeLine(err, args))
	printLog(stderr, err)
	return exitUsage
}
