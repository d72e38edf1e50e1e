// Command libraries explores the drivers in examples/, and writes their table into docs/libraries.md. Run it by make libraries.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
)

const (
	page = "docs/libraries.md"
	// marker stands before and after the table.
	marker = "<!-- make libraries -->\n"
	node   = "node examples/drivers/node/"
)

// libraries have the versions of package.json, go.mod and the Makefile.
var libraries = []struct{ title, command string }{
	{title: "ioredis 6.2.0, INCRBY", command: node + "ioredis.js incr"},
	{title: "ioredis 6.2.0, WATCH", command: node + "ioredis.js watch"},
	{title: "node-redis 6.4.0, INCRBY", command: node + "node-redis.js incr"},
	{title: "node-redis 6.4.0, WATCH", command: node + "node-redis.js watch"},
	{title: "rate-limiter-flexible 11.7.1, on ioredis", command: node + "rate-limiter-flexible.js"},
	{title: "redlock 4.2.0, on ioredis", command: node + "redlock.js"},
	{title: "redis-semaphore 5.8.0, Mutex, on ioredis", command: node + "redis-semaphore.js"},
	{title: "redis-py 7.4.0, Lock", command: "python3 examples/drivers/python/redis_py_lock.py"},
	{title: "bsm/redislock 0.10.0, on go-redis 9.24.1", command: "goredis redislock"},
	{title: "redsync 4.18.1, on go-redis 9.24.1", command: "goredis redsync"},
}

// cuts say where confirm.js cuts the connection, for the hazards that it can stage.
var cuts = map[history.Hazard]string{history.LostReply: "reply", history.Resend: "reply", history.Reconnect: "watch"}

func main() {
	if err := writeTable(); err != nil {
		log.Fatal(err)
	}
}

func writeTable() error {
	dir, err := os.MkdirTemp("", "atombench-libraries-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	rows := make([]string, len(libraries))
	var group errgroup.Group
	group.SetLimit(4) // They wait for much of the time.
	for i, library := range slices.Backward(libraries) {
		group.Go(func() error {
			cells, err := explore(library.command, filepath.Join(dir, fmt.Sprint(i)))
			rows[i] = "| " + library.title + " | " + strings.Join(cells, " | ") + " |\n"
			log.Print("explored ", library.title)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	text, err := os.ReadFile(page)
	parts := strings.Split(string(text), marker)
	if err != nil || len(parts) != 3 {
		return errors.Join(err, fmt.Errorf("%s needs two lines of %s", page, marker))
	}
	parts[1] = "\n| Library | Survives | Does not survive | Without atombench |\n|---|---|---|---|\n" + strings.Join(rows, "") + "\n"
	return os.WriteFile(page, []byte(strings.Join(parts, marker)), 0o644)
}

// explore gives a library's cells. A violation that cannot be staged without atombench is an error, so that none is published.
func explore(command, dir string) (cells []string, err error) {
	if out, err := exec.Command("bin/bench", "explore", "--driver", command, "--out", dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	run, err := results.Load(dir)
	if err != nil {
		return nil, err
	}
	var survived, failed, seen []string
	for _, f := range run.Findings() {
		switch {
		case f.NotApplicable() || f.Verdict == checker.Skipped:
		case f.Verdict == checker.Pass:
			survived = append(survived, string(f.Hazard))
		case f.Verdict != checker.Violation || cuts[f.Hazard] == "":
			return nil, fmt.Errorf("%s under %s cannot be confirmed: %s", command, f.Hazard, f.Explanation)
		default:
			out, err := exec.Command("node", "examples/drivers/confirm.js", cuts[f.Hazard], command).Output()
			if err != nil {
				return nil, fmt.Errorf("confirming %s under %s: %w", command, f.Hazard, err)
			}
			failed = append(failed, string(f.Hazard))
			seen = append(seen, "`"+cuts[f.Hazard]+"`: "+strings.TrimSpace(string(out)))
		}
	}
	return []string{strings.Join(survived, ", "), strings.Join(failed, ", "), strings.Join(slices.Compact(seen), ". ")}, nil
}
