package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/atombench/atombench/harness/driver"
	"github.com/atombench/atombench/internal/words"
)

// drivers are the programs that --driver has started.
type drivers []*driver.Driver

func (ds *drivers) start(ctx context.Context, commands []string) error {
	for _, command := range commands {
		d, err := driver.Start(ctx, driver.Options{Command: command})
		if err != nil {
			return err
		}
		*ds = append(*ds, d)
	}
	return nil
}

// stop ends them all. To an error of the run it adds the log of the driver that the error is about.
func (ds *drivers) stop(runErr error) error {
	var own, blamed error
	for _, d := range *ds {
		own = cmp.Or(own, d.Close())
		s := d.Strategy()
		if runErr != nil && strings.Contains(runErr.Error(), s.Workload+"/"+s.Name) {
			blamed = &driver.Error{Cause: runErr, Log: d.Log()}
		}
	}
	*ds = nil
	if _, concluded := errors.AsType[exitStatus](runErr); concluded {
		return cmp.Or(own, runErr)
	}
	return cmp.Or(blamed, runErr, own)
}

// saveLogs puts what they printed into the run's folder.
func (ds drivers) saveLogs(dir string) (err error) {
	for i, d := range ds {
		if log := d.Log(); log != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("driver-%d.log", i+1)), []byte(log), 0o644))
		}
	}
	return err
}

// printLog shows the end of the log of a driver that failed.
func printLog(w io.Writer, err error) {
	const mostLines, longest = 25, 300
	failure, is := errors.AsType[*driver.Error](err)
	if !is {
		return
	}
	if strings.TrimSpace(failure.Log) == "" {
		fmt.Fprintln(w, "Its log is empty.")
		return
	}
	fmt.Fprintln(w, "The end of its log:")
	lines := strings.Split(strings.TrimRight(failure.Log, "\r\n"), "\n")
	for _, line := range lines[max(len(lines)-mostLines, 0):] {
		fmt.Fprintf(w, "  %.*s\n", longest, words.Printable(strings.TrimRight(line, "\r")))
	}
}
