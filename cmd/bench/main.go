// Command bench compares ways of doing atomic work on Redis: which are correct, and what they cost.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/atombench/atombench/results"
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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first interrupt drains and saves; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute is the whole program as a function of its arguments and writers.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand(args)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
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
	return exitUsage
}

// oneSafeLine words an error. Flag parsing quotes arguments, which may hold a password.
func oneSafeLine(err error, args []string) string {
	message := err.Error()
	for _, arg := range args {
		if _, value, isPair := strings.Cut(arg, "="); isPair && strings.HasPrefix(arg, "--") {
			arg = value
		}
		if safe := redactedURL(arg); safe != arg {
			message = strings.NewReplacer(strconv.Quote(arg), strconv.Quote(safe), arg, safe).Replace(message)
		}
	}
	return results.Printable(strings.Join(strings.Fields(message), " "))
}
